"""What the vote and presence supervisors share: a heartbeat, and rounds of comparing the store with the time."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import SupervisorHeartbeat, SupervisorName
from cluster.messages.shard import OfferCommands
from cluster.wiring import Wiring
from engine.room.commands import Command

T = TypeVar("T")

_COMMANDS_A_MESSAGE = 200


def send_heartbeat(wiring: Wiring, mailbox: Mailbox, name: SupervisorName) -> None:
    heartbeat = SupervisorHeartbeat(name=name, pid=os.getpid(), supports=wiring.supports, map=None, leased=True)
    mailbox.publish(subjects.SUPERVISOR_HEARTBEATS, heartbeat)


def send_commands(mailbox: Mailbox, commands: Iterable[tuple[int, str, Command]]) -> None:
    """Each is a shard, a room and a command. Nobody answers: the next round sees what took effect."""
    addressed = ((subjects.shard(shard_id), (room_id, command)) for shard_id, room_id, command in commands)
    for subject, some in in_messages(addressed, _COMMANDS_A_MESSAGE):
        mailbox.send(subject, OfferCommands(some))


def in_messages(addressed: Iterable[tuple[str, T]], most: int) -> Iterator[tuple[str, list[T]]]:
    """Items gathered by their subject, up to `most` a message."""
    by_subject = defaultdict(list)
    for subject, item in addressed:
        by_subject[subject].append(item)
    for subject, items in by_subject.items():
        for start in range(0, len(items), most):
            yield subject, items[start : start + most]
