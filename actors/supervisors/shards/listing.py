"""The fleet's last word on its nodes, and how long it has owed the next."""

import asyncio
from contextlib import suppress

from actors.fleet import Fleet, FleetError, Node

FLEET_TIMEOUT_S = 10
LIST_NODES_S = 1


class NodeListing:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._now = fleet, asyncio.get_running_loop().time
        self._asked_at: float | None = None
        self.nodes: list[Node] | None = None
        self.as_of = float("-inf")
        """When `nodes` was asked for."""

    @property
    def unanswered_s(self) -> float:
        return 0 if self._asked_at is None else self._now() - self._asked_at

    async def refresh(self) -> None:
        began_at = self._now()
        if self._asked_at is None:
            self._asked_at = began_at
        with suppress(FleetError, TimeoutError):
            async with asyncio.timeout(FLEET_TIMEOUT_S):
                self.nodes = await self._fleet.nodes()
            self._asked_at, self.as_of = None, began_at
