"""Rooms of real sockets that each make one move a second, and how long their players wait."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable
from contextlib import AsyncExitStack

from deploy.client import Client, Refused
from engine.game import Game
from engine.room.terms import MOST_HANDS

_MOVE_EVERY_S = 1
_SEATING_AT_ONCE = 10
_LOOK_AGAIN_S = 0.01


class PacedRooms:
    """A wait runs from when a move was due until it is acknowledged, so a frame that comes late counts too."""

    def __init__(self, url: str, game: Game) -> None:
        self._url, self._game = url, game
        self._now = asyncio.get_running_loop().time
        self._tables: list[list[Client]] = []
        self._served_until: list[float] = []
        """For each room, when its latest acknowledged move was due."""
        self._playing: list[asyncio.Task[None]] = []
        self.longest_wait_s = 0.0
        self.refusals: Counter[str] = Counter()

    @property
    def connections(self) -> int:
        return sum(client.connections for table in self._tables for client in table)

    async def start(self, rooms: int, cleanup: AsyncExitStack) -> None:
        cleanup.push_async_callback(self._stop)
        turn = asyncio.Semaphore(_SEATING_AT_ONCE)
        async with asyncio.TaskGroup() as seating:
            for _ in range(rooms):
                seating.create_task(self._seat_table(turn))
        self._served_until = [0.0] * rooms
        self._playing = [asyncio.create_task(self._play(index)) for index in range(rooms)]

    def all_moved_since(self, since: float) -> bool:
        for task in self._playing:
            if task.done():
                task.result()
        return min(self._served_until) > since

    async def _stop(self) -> None:
        for task in self._playing:
            task.cancel()
        await asyncio.gather(*(client.close() for table in self._tables for client in table))

    async def _seat_table(self, turn: asyncio.Semaphore) -> None:
        table: list[Client] = []
        self._tables.append(table)

        async def arrive() -> Client:
            table.append(client := await Client.sign_up(self._url, f"Player {len(table) + 1}"))
            return await client.__aenter__()

        async with turn:
            owner = await arrive()
            code = await owner.create_room(self._game.id, hands=MOST_HANDS)
            for _ in (await owner.until(bool))["seats"][1:]:
                await (await arrive()).join(code)
            await asyncio.gather(*(client.ready() for client in table))

    async def _play(self, index: int) -> None:
        due_at = self._now() + random.uniform(0, _MOVE_EVERY_S)
        while True:
            await asyncio.sleep(due_at - self._now())
            while (command := self._next_command(self._tables[index])) is None:  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_AGAIN_S)
            try:
                await command
            except Refused as refusal:
                self.refusals[refusal.code] += 1
                await asyncio.sleep(_LOOK_AGAIN_S)
                continue
            self.longest_wait_s = max(self.longest_wait_s, self._now() - due_at)
            self._served_until[index] = due_at
            # Keeping each room's place in the second stops a pause from bunching them up for good.
            due_at += _MOVE_EVERY_S * (1 + (self._now() - due_at) // _MOVE_EVERY_S)

    def _next_command(self, table: list[Client]) -> Awaitable[object] | None:
        for client in table:
            if (state := client.state) is None or state["phase"] == "closed":
                raise RuntimeError("A match ended before the benchmark did: choose another game or fewer rounds")
            if state["legal"]:
                return client.move(self._game.bot(state["view"], state["legal"]))
            if state["phase"] == "between" and not state["seats"][state["you"]]["ready"]:
                return client.ready()
        return None
