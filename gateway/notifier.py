"""Word to a supervisor of what has changed. The supervisor does not look at everything, so this is said until heard."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import islice

from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.messages.base import Message
from engine.words import Refusal

_IDS_A_MESSAGE = 500
_ANSWER_S = 0.5
_MOST_WAITING = 100_000
"""So many wait only for a supervisor that is gone, and the next one looks at everything as it starts."""


class Notifier:
    def __init__(self, mailbox: Mailbox, subject: str, message: Callable[[list[str]], Message[None]]) -> None:
        self._mailbox, self._subject, self._message = mailbox, subject, message
        self._waiting: dict[str, None] = {}
        self._added = asyncio.Event()

    def add(self, ids: Iterable[str]) -> None:
        """Call it once the change is in the store."""
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.update(dict.fromkeys(ids))
            self._added.set()

    async def send_some(self) -> None:
        while not self._waiting:
            self._added.clear()
            await self._added.wait()
        # One that changes again during the call has to be named again.
        for each in (some := list(islice(self._waiting, _IDS_A_MESSAGE))):
            del self._waiting[each]
        try:
            await self._mailbox.call(self._subject, self._message(some), _ANSWER_S)
        except (NoAnswer, Refusal):
            self._waiting.update(dict.fromkeys(some))
            await asyncio.sleep(_ANSWER_S / 5)
