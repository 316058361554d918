"""The latest heartbeat of every process, as this gateway heard it, and what all of those processes can do."""

import asyncio
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import (
    ActorHeartbeat,
    CandidateHeartbeat,
    ClusterMap,
    GatewayHeartbeat,
    SupervisorHeartbeat,
)

H = TypeVar("H", ActorHeartbeat, GatewayHeartbeat, SupervisorHeartbeat, CandidateHeartbeat)
_Able = TypeVar("_Able", ActorHeartbeat, GatewayHeartbeat, SupervisorHeartbeat)

FRESH_S = 2.5
LIVE_S = 10
"""A process that has been silent for less than this may only be slow, so what it lacks is not offered."""
_FORGOTTEN_AFTER_S = 60


class Received(NamedTuple, Generic[H]):
    at: float
    said: H


class HeartbeatTracker:
    def __init__(self, mailbox: Mailbox, supports: frozenset[str], on_actor: Callable[[ActorHeartbeat], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._supports = supports
        self._lacked_at: dict[str, float] = {}
        """For each of this release's capabilities, when a heartbeat last came without it."""
        self.actors: dict[str, Received[ActorHeartbeat]] = {}
        self.gateways: dict[str, Received[GatewayHeartbeat]] = {}
        self.supervisors: dict[str, Received[SupervisorHeartbeat]] = {}
        self.candidates: dict[str, Received[CandidateHeartbeat]] = {}
        mailbox.listen(subjects.CANDIDATES, CandidateHeartbeat, self._keep_candidate)
        mailbox.listen(subjects.ACTOR_HEARTBEATS, ActorHeartbeat, self._keep_actor, on_actor)
        mailbox.listen(subjects.GATEWAY_HEARTBEATS, GatewayHeartbeat, self._keep_gateway)
        mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, SupervisorHeartbeat, self._keep_supervisor)

    def offers(self, capability: str) -> bool:
        """Whether every live process has it. Until then, one that lacks it might have to take over the room."""
        lacked_at = self._lacked_at.get(capability)
        return capability in self._supports and (lacked_at is None or self._loop.time() - lacked_at > LIVE_S)

    def cluster_map(self, within_s: float = float("inf")) -> ClusterMap | None:
        """The shard supervisor's latest, unless that is older."""
        beat = self.supervisors.get("shards")
        return beat.said["map"] if beat is not None and self.age_s(beat) < within_s else None

    def age_s(self, beat: Received[H]) -> float:
        return self._loop.time() - beat.at

    def fresh(self, beats: dict[str, Received[H]]) -> dict[str, H]:
        return {key: beat.said for key, beat in beats.items() if self.age_s(beat) < FRESH_S}

    def forget_old(self) -> None:
        self.actors = {key: beat for key, beat in self.actors.items() if self.age_s(beat) <= _FORGOTTEN_AFTER_S}
        self.gateways = {key: beat for key, beat in self.gateways.items() if self.age_s(beat) <= _FORGOTTEN_AFTER_S}
        self.candidates = {key: beat for key, beat in self.candidates.items() if self.age_s(beat) < FRESH_S}

    def _keep_candidate(self, said: CandidateHeartbeat) -> None:
        self.candidates[said["id"]] = Received(self._loop.time(), said)

    def _keep_actor(self, said: ActorHeartbeat) -> None:
        self.actors[said["id"]] = self._received(said)

    def _keep_gateway(self, said: GatewayHeartbeat) -> None:
        self.gateways[said["id"]] = self._received(said)

    def _keep_supervisor(self, said: SupervisorHeartbeat) -> None:
        self.supervisors[said["name"]] = self._received(said)

    def _received(self, said: _Able) -> Received[_Able]:
        now = self._loop.time()
        self._lacked_at.update(dict.fromkeys(self._supports - said["supports"], now))
        return Received(now, said)
