"""A bus that drops, delays, reorders and repeats messages, and whose links break."""

import asyncio
from collections import defaultdict

_LATENCY_S = 0.001


class Network:
    def __init__(self, rng, trace):
        self.rng, self.trace, self.loop = rng, trace, asyncio.get_running_loop()
        self.listeners = defaultdict(list)
        self.fault_rate = 0
        self.cuts = []
        """Functions of a sender and a receiver. What one matches is lost, and neither side is told."""

    def carry(self, sender, subject, payload):
        # Heartbeats hold this process's id.
        is_heartbeat = ".heartbeat." in subject or subject.endswith(".candidates")
        self.trace.note(f"{sender.name} > {subject}", b"" if is_heartbeat else payload)
        for _ in range(2 if self._strikes("repeated") else 1):
            if self._strikes("delayed"):
                # It reaches whoever listens by then, such as a shard's next owner.
                self.loop.outside(self._delay_s(), self._route, sender, subject, payload)
            else:
                self._route(sender, subject, payload)

    def _route(self, sender, subject, payload):
        for listener in self.listeners.get(subject, ()):
            bus, receiver = listener.bus, listener.bus.process
            if not (receiver.alive and bus.connected) or any(cut(sender, receiver) for cut in self.cuts):
                continue
            if not self._strikes("dropped"):
                receiver.later(self._delay_s() if self._strikes("delayed") else _LATENCY_S, listener.deliver, payload)

    def _strikes(self, how):
        if self.fault_rate and self.rng.random() < self.fault_rate:
            self.trace.count(f"messages {how}")
            return True
        return False

    def _delay_s(self):
        return self.rng.uniform(0, self.rng.choice((0.02, 0.5, 4)))


class _Listener:
    def __init__(self, bus, receive):
        self.bus, self.receive, self.wanted = bus, receive, True

    def deliver(self, payload):
        if self.wanted:
            self.receive(payload)


class Bus:
    def __init__(self, network, process):
        self._network, self.process = network, process
        self._on_reconnect = []
        self._breaks = 0

    @property
    def connected(self):
        return not self._breaks

    def publish(self, subject, payload):
        if self.connected and self.process.alive:
            self._network.carry(self.process, subject, payload)

    def subscribe(self, subject, receive):
        listener, listeners = _Listener(self, receive), self._network.listeners[subject]
        listeners.append(listener)

        def unsubscribe():
            if listener.wanted:
                listener.wanted = False
                listeners.remove(listener)

        return unsubscribe

    def on_reconnect(self, callback):
        self._on_reconnect.append(callback)

    def disconnect(self):
        self._breaks += 1

    def reconnect(self):
        self._breaks -= 1
        if self.connected:
            for callback in self._on_reconnect:
                self.process.later(0, callback)
