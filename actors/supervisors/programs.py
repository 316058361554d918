"""The three supervisors, as a candidate runs them."""

from collections.abc import Callable, Iterable

from actors.fleet import Fleet
from actors.supervisors.candidate import Program, Supervisor
from actors.supervisors.lease import Lease
from cluster.bus.listening import ListeningSpan
from cluster.wiring import Wiring


def programs(fleet: Fleet, names: Iterable[str]) -> dict[str, Program]:
    return {name: _program(fleet, name) for name in names}


def _program(fleet: Fleet, name: str) -> Program:
    # A process imports only the supervisors that it may run.
    if name == "shards":
        from actors.supervisors.shards.standby import ShardStandby

        return ShardStandby(fleet)
    if name == "votes":
        from actors.supervisors.votes import VoteSupervisor

        return _FromTheStore(VoteSupervisor)
    from actors.supervisors.presence import PresenceSupervisor

    return _FromTheStore(PresenceSupervisor)


class _FromTheStore:
    """A supervisor that finds all it needs once it has started."""

    def __init__(self, supervisor: Callable[[Wiring], Supervisor]) -> None:
        self._supervisor = supervisor

    def stand_by(self, wiring: Wiring) -> None:
        pass

    def build(self, lease: Lease, listening: ListeningSpan) -> Supervisor:
        return self._supervisor(lease.wiring)

    def stop(self) -> None:
        pass
