"""What the vote and presence supervisors share: a heartbeat, and rounds of comparing the store with the time."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from cluster import subjects
from cluster.beats import SupervisorBeat
from cluster.mailbox import Mailbox
from engine.game import Json

_COMMANDS_A_MESSAGE = 200


class Nudge:
    """Lets a message bring the next round forward. A lost one only costs the wait."""

    def __init__(self) -> None:
        self._nudged = asyncio.Event()

    def give(self) -> None:
        self._nudged.set()

    async def wait(self, most_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(most_s):
                await self._nudged.wait()
        self._nudged.clear()


def send_beat(mailbox: Mailbox, name: Literal["votes", "presence"], detail: dict[str, object]) -> None:
    beat: SupervisorBeat = {"name": name, "pid": os.getpid(), "detail": detail}
    mailbox.send(subjects.SUPERVISOR_BEATS, beat)


def send_commands(mailbox: Mailbox, commands: Iterable[tuple[int, str, Json]]) -> None:
    """Each is a shard, a room and a command. Nobody answers: the next round sees what took effect."""
    by_shard = defaultdict(list)
    for shard_id, room_id, command in commands:
        by_shard[shard_id].append((room_id, command))
    for shard_id, listed in by_shard.items():
        for start in range(0, len(listed), _COMMANDS_A_MESSAGE):
            some = listed[start : start + _COMMANDS_A_MESSAGE]
            mailbox.send(subjects.shard(shard_id), {"t": "commands", "commands": some})
