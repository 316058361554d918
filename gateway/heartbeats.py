"""The latest heartbeat of every process, as this gateway heard it."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from engine.game import Json

FRESH_S = 2.5
_FORGOTTEN_AFTER_S = 60


class Beat(NamedTuple):
    at: float
    said: Json


class HeartbeatTracker:
    def __init__(self, mailbox: Mailbox, on_actor: Callable[[Json], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_actor = on_actor
        self.actors: dict[str, Beat] = {}
        self.gateways: dict[str, Beat] = {}
        self.supervisors: dict[str, Beat] = {}
        mailbox.listen(subjects.ACTOR_HEARTBEATS, self._actor)
        mailbox.listen(subjects.GATEWAY_HEARTBEATS, lambda said: self._keep(self.gateways, said["id"], said))
        mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, lambda said: self._keep(self.supervisors, said["name"], said))

    def age_s(self, beat: Beat) -> float:
        return self._loop.time() - beat.at

    def fresh(self, beats: dict[str, Beat]) -> dict[str, Json]:
        return {key: beat.said for key, beat in beats.items() if self.age_s(beat) < FRESH_S}

    def forget_old(self) -> None:
        for beats in (self.actors, self.gateways):
            for key in [key for key, beat in beats.items() if self.age_s(beat) > _FORGOTTEN_AFTER_S]:
                del beats[key]

    def _actor(self, said: Json) -> None:
        self._keep(self.actors, said["id"], said)
        self._on_actor(said)

    def _keep(self, beats: dict[str, Beat], key: str, said: Json) -> None:
        beats[key] = Beat(self._loop.time(), said)
