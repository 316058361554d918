"""A bus inside one process."""

import asyncio
from collections import defaultdict

from cluster.bus import MOST_MESSAGE_BYTES


class MemoryNetwork:
    """`loses(sender, receiver, subject, payload)` may be replaced, to lose messages."""

    def __init__(self):
        self.listeners = defaultdict(list)
        self.loses = lambda sender, receiver, subject, payload: False

    def connect(self, name):
        return MemoryBus(self, name)

    def carry(self, sender, subject, payload):
        for listener in self.listeners.get(subject, ()):
            if not self.loses(sender.name, listener.bus.name, subject, payload):
                asyncio.get_running_loop().call_soon(listener.deliver, payload)


class _Listener:
    def __init__(self, bus, receive):
        self.bus, self.receive, self.wanted = bus, receive, True

    def deliver(self, payload):
        if self.wanted and self.bus.connected:
            self.receive(payload)


class MemoryBus:
    def __init__(self, network, name):
        self._network, self.name = network, name
        self._on_reconnect = []
        self.connected = True

    def publish(self, subject, payload):
        assert len(payload) <= MOST_MESSAGE_BYTES + 100_000, "NATS would refuse it"
        if self.connected:
            self._network.carry(self, subject, payload)

    def subscribe(self, subject, receive):
        listener, listeners = _Listener(self, receive), self._network.listeners
        listeners[subject].append(listener)

        def unsubscribe():
            if listener.wanted:
                listener.wanted = False
                listeners[subject].remove(listener)
                if not listeners[subject]:
                    del listeners[subject]

        return unsubscribe

    def on_reconnect(self, callback):
        self._on_reconnect.append(callback)

    def disconnect(self):
        self.connected = False

    def reconnect(self):
        self.connected = True
        for callback in self._on_reconnect:
            callback()
