"""Notes and calls between processes: JSON objects whose `t` picks a handler. Any of them may be lost or repeated."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

import orjson

from cluster import refusals
from cluster.bus import Unsubscribe, subjects
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal, Text

Handler = Callable[[Json], Awaitable[Json | None] | Json | None]

_MOST_OPEN_CALLS = 5000


class NoAnswer(Exception):
    """The call or its answer was lost or is late. It may yet take effect."""


class Mailbox:
    def __init__(self, wiring: Wiring) -> None:
        self._bus = wiring.bus
        self._reply_subject = subjects.replies(wiring.random_hex(16))
        self._calls: dict[int, asyncio.Future[Json]] = {}
        self._last_call = 0
        self._answering = Tasks()
        self._subscriptions = [self._bus.subscribe(self._reply_subject, self._take_reply)]

    def send(self, subject: str, message: Mapping[str, object]) -> None:
        self._bus.publish(subject, orjson.dumps(message))

    async def call(self, subject: str, message: Json, timeout_s: float) -> Json:
        """The handler's answer. Raises its `Refusal`, or `NoAnswer`."""
        self._last_call = number = self._last_call + 1
        self._calls[number] = future = asyncio.get_running_loop().create_future()
        self.send(subject, {**message, "reply": self._reply_subject, "call": number})
        try:
            async with asyncio.timeout(timeout_s):
                reply = await future
        except TimeoutError:
            raise NoAnswer(f"{message['t']} on {subject}") from None
        finally:
            del self._calls[number]
        if refused := reply.get("refused"):
            raise Refusal(refused["code"], Text(refused["message"], refused["message_en"]))
        answer: Json = reply["answer"]
        return answer

    def listen(self, subject: str, receive: Callable[[Json], None]) -> None:
        """Every message on a subject, such as heartbeats, until the mailbox closes."""
        self._subscriptions.append(self._bus.subscribe(subject, lambda payload: receive(orjson.loads(payload))))

    def serve(self, subject: str, handlers: Mapping[str, Handler]) -> None:
        """Handlers start in the order of arrival. An unknown `t`, as from a newer release, is ignored."""

        def receive(message: Json) -> None:
            handler = handlers.get(message["t"])
            if handler is not None and len(self._answering) < _MOST_OPEN_CALLS:
                self._answering.spawn(self._answer(handler, message))

        self.listen(subject, receive)

    def close(self) -> None:
        subscriptions: list[Unsubscribe] = self._subscriptions
        self._subscriptions = []
        for unsubscribe in subscriptions:
            unsubscribe()
        self._answering.cancel()

    async def _answer(self, handler: Handler, message: Json) -> None:
        reply: Json
        try:
            answer = handler(message)
            reply = {"answer": (await answer if isinstance(answer, Awaitable) else answer) or {}}
        except Refusal as refusal:
            reply = {"refused": refusal.json()}
        except (StoreUnavailable, NoAnswer):
            reply = {"refused": refusals.unavailable().json()}
        if "reply" in message:
            self.send(message["reply"], {**reply, "call": message["call"]})

    def _take_reply(self, payload: bytes) -> None:
        reply = orjson.loads(payload)
        future = self._calls.get(reply["call"])
        if future is not None and not future.done():
            future.set_result(reply)
