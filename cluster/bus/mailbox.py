"""Typed messages between processes, with and without an answer. Any of them may be lost or repeated."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from cluster import refusals
from cluster.bus import Unsubscribe, subjects
from cluster.messages.base import Message, Reply, Request
from cluster.messages.codec import decode, encode, parse
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.room.refusals import refusal
from engine.words import Refusal

log = logging.getLogger(__name__)

T = TypeVar("T")

Handlers = Mapping[type[Message[Any]], Callable[[Any], object]]
"""A handler returns its message's answer, or an awaitable of it."""

_MOST_OPEN_CALLS = 5000


class NoAnswer(Exception):
    """The call or its answer was lost or is late. It may yet take effect."""


class Mailbox:
    def __init__(self, wiring: Wiring) -> None:
        self._bus = wiring.bus
        self._reply_subject = subjects.replies(wiring.random_hex(16))
        self._calls: dict[int | None, asyncio.Future[Reply]] = {}
        self._last_call = 0
        self._answering = Tasks()
        self._subscriptions: dict[str, Unsubscribe] = {}
        self._handlers: dict[str, dict[str, tuple[type[Message[Any]], Callable[[Any], object]]]] = {}
        self.listen(self._reply_subject, Reply, self._take_reply)

    def publish(self, subject: str, value: object) -> None:
        """For those who `listen`."""
        self._bus.publish(subject, encode(value))

    def send(self, subject: str, message: Message[Any]) -> None:
        self.publish(subject, Request(message.kind, message))

    async def call(self, subject: str, message: Message[T], timeout_s: float) -> T:
        """The handler's answer. Raises its `Refusal`, or `NoAnswer`."""
        self._last_call = number = self._last_call + 1
        self._calls[number] = future = asyncio.get_running_loop().create_future()
        self.publish(subject, Request(message.kind, message, self._reply_subject, number))
        try:
            async with asyncio.timeout(timeout_s):
                reply = await future
        except TimeoutError:
            raise NoAnswer(f"{message.kind} on {subject}") from None
        finally:
            del self._calls[number]
        if reply.refused is not None:
            raise refusals.from_json(reply.refused)
        answer: T = parse(message.answer_type, reply.answer)
        return answer

    def listen(self, subject: str, cls: type[T], *receivers: Callable[[T], None]) -> None:
        """Each value that is published on the subject, such as a heartbeat, goes to all of the receivers."""

        def receive(payload: bytes) -> None:
            try:
                value = decode(cls, payload)
            except ValueError:
                log.warning("A message on %s is not a %s, and is ignored", subject, cls.__name__)
                return
            for receiver in receivers:
                receiver(value)

        assert subject not in self._subscriptions
        self._subscriptions[subject] = self._bus.subscribe(subject, receive)

    def serve(self, subject: str, handlers: Handlers) -> None:
        """Handlers start in the order of arrival. A message that none of them can read is refused as `unsupported`."""

        def receive(request: Request) -> None:
            if len(self._answering) < _MOST_OPEN_CALLS:
                self._answering.spawn(self._answer(subject, request))

        if subject not in self._handlers:
            self.listen(subject, Request, receive)
        self._handlers.setdefault(subject, {}).update({cls.kind: (cls, handle) for cls, handle in handlers.items()})

    def stop_listening(self, subject: str) -> None:
        """Handlers that have started still answer."""
        self._handlers.pop(subject, None)
        if (unsubscribe := self._subscriptions.pop(subject, None)) is not None:
            unsubscribe()

    def close(self) -> None:
        for subject in list(self._subscriptions):
            self.stop_listening(subject)
        self._answering.cancel()

    async def _answer(self, subject: str, request: Request) -> None:
        if subject not in self._handlers:
            return
        answer = refused = None
        try:
            answer = self._handle(subject, request)
            if isinstance(answer, Awaitable):
                answer = await answer
        except Refusal as error:
            refused = error
        except (StoreUnavailable, NoAnswer):
            refused = refusals.unavailable()
        except Exception:
            # Silence would make the caller repeat a call that can only fail again.
            log.exception("The handler of %s failed", request.t)
            refused = refusals.internal()
        if request.reply_to is not None:
            reply = Reply(request.call, answer) if refused is None else Reply(request.call, refused=refused.json())
            self.publish(request.reply_to, reply)

    def _handle(self, subject: str, request: Request) -> object:
        try:
            cls, handle = self._handlers[subject][request.t]
            message = parse(cls, request.body)
        except (KeyError, ValueError):
            raise refusal("unsupported") from None
        return handle(message)

    def _take_reply(self, reply: Reply) -> None:
        future = self._calls.get(reply.call)
        if future is not None and not future.done():
            future.set_result(reply)
