"""With PostgreSQL milliseconds away: how long expiring lobbies hold up live tables, and how fast full rooms open.

All rooms share one shard.
"""

import argparse
import asyncio
import secrets
import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing

import aiohttp
from sqlalchemy import Connection, func, select, update

from cluster.store.accounts import players
from cluster.store.db.database import Database
from cluster.store.rooms.transfers import has_arrivals
from cluster.store.schema import rooms
from deploy.benchmarks.harness import run_and_print
from deploy.drills.fixtures.far_postgres import FarPostgres
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.usage import Roles, read_cpu
from deploy.errors import CommandError
from engine.game import Json
from engine.registry import GAMES

_GAME, _SEATS = "laomazi", 3
_ROOMS_PER_S, _LONGEST_WAIT_S = 50, 0.5
_LIVE_TABLES, _MOVE_EVERY_S = 10, 0.2
_OPENING_AT_ONCE = 50
_LOBBY_EXPIRY_S = 10
_LOBBIES_AT_ONCE = 100
_TIMEOUT_S = 120


class _Site:
    def __init__(self, url: str, http: aiohttp.ClientSession, store: Database) -> None:
        self._api, self._http, self.store = f"{url}/api/v1", http, store
        self._sockets: list[aiohttp.ClientWebSocketResponse] = []
        """They stay open until the session ends."""

    async def new_tokens(self, count: int) -> list[str]:
        """Of new players, who are written straight to the store."""

        def add(db: Connection) -> str:
            player_id = players.create(db, time.time(), secrets.token_hex(8), "客人", 20, "welcome")
            players.add_token(db, time.time(), player_id, players.hash_secret(token := secrets.token_hex(16)))
            return token

        return await self.store.write(lambda db: [add(db) for _ in range(count)])

    async def post(self, token: str, path: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(8)}
        async with self._http.post(self._api + path, json=body, headers=headers) as response:
            if not response.ok:
                raise CommandError(f"{path} was answered with {await response.text()}")
            answer: Json = await response.json()
            return answer

    async def open_full_room(self, tokens: list[str]) -> None:
        """From the host's hello until each player in turn has been shown the room."""
        code = None
        for token in tokens:
            socket = await self._http.ws_connect(f"{self._api}/socket")
            await socket.send_json({"t": "hello", "token": token})
            await _until_frame(socket, "welcome")
            if code is None:
                code = (await self.post(token, "/rooms", {"game": _GAME}))["code"]
            else:
                await self.post(token, f"/rooms/{code}/join", {})
            await _until_frame(socket, "state")
            self._sockets.append(socket)


async def _until_frame(socket: aiohttp.ClientWebSocketResponse, kind: str) -> None:
    while (await socket.receive_json(timeout=_TIMEOUT_S))["t"] != kind:
        pass


async def _until(is_so: Callable[[], Awaitable[object]]) -> None:
    async with asyncio.timeout(_TIMEOUT_S):
        while not await is_so():  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def _expire_together(site: _Site, load: LoadDriver, lobbies: int) -> Json:
    """The lobbies are hidden from the vote supervisor until the last is overdue, as they would be by its absence."""
    waiting = ~rooms.c.started, rooms.c.closed_at.is_(None)
    tokens = await site.new_tokens(lobbies)
    for start in range(0, lobbies, _LOBBIES_AT_ONCE):
        hosts = tokens[start : start + _LOBBIES_AT_ONCE]
        await asyncio.gather(*(site.post(token, "/rooms", {"game": _GAME}) for token in hosts))
        await site.store.write(lambda db: db.execute(update(rooms).where(*waiting).values(due_at=None)))
    await asyncio.sleep(_LOBBY_EXPIRY_S / 2)
    load.stats.longest_ack_wait_s = 0
    await asyncio.sleep(_LOBBY_EXPIRY_S / 2)
    before_s, load.stats.longest_ack_wait_s = load.stats.longest_ack_wait_s, 0
    began_at = time.perf_counter()
    due = await site.store.write(lambda db: db.execute(update(rooms).where(*waiting).values(due_at=1)).rowcount)
    await _until(lambda: site.store.read(lambda db: not db.scalar(select(func.count()).where(*waiting))))
    ended_at = time.perf_counter()
    await _until(lambda: asyncio.sleep(0, load.all_moved_since(ended_at)))
    return {
        "lobbies": due,
        "closed_in_s": round(ended_at - began_at, 1),
        "longest_wait_before_s": round(before_s, 3),
        "longest_wait_s": round(load.stats.longest_ack_wait_s, 3),
    }


async def _open_rooms(site: _Site, count: int, roles: Roles) -> Json:
    tokens = await site.new_tokens(count * _SEATS)

    async def open_some() -> None:
        while tokens:
            await site.open_full_room([tokens.pop() for _ in range(_SEATS)])

    began = read_cpu(roles())
    await asyncio.gather(*(open_some() for _ in range(_OPENING_AT_ONCE)))
    ended = read_cpu(roles())
    used_s = ended.since(began) | {"driver and relay": ended.driver_s - began.driver_s}
    cpu_ms = {role: round(1000 * each / count, 1) for role, each in used_s.items()}
    return {"rooms": count, "rooms_per_s": round(count / (ended.at - began.at), 1), "cpu_ms_per_room": cpu_ms}


async def _round_trip_ms(url: str) -> float:
    times_s = []
    with closing(Database(url)) as store:
        for _ in range(20):
            began_at = time.perf_counter()
            await store.read(has_arrivals, 1)
            times_s.append(time.perf_counter() - began_at)
    return round(1000 * statistics.median(times_s), 1)


async def measure(round_trip_s: float, full_rooms: int, lobbies: int) -> Json:
    async with AsyncExitStack() as stack:
        server = stack.enter_context(Postgres())
        url = server.fresh_database()
        far = await stack.enter_async_context(FarPostgres(url, round_trip_s))
        one_shard: Json = {"actors_per_node": 1, "rooms_per_actor": full_rooms + lobbies + 2 * _LIVE_TABLES}
        cluster = await stack.enter_async_context(
            TemporaryCluster(database=far.url, lobby_expiry_s=_LOBBY_EXPIRY_S, **one_shard, **NO_LIMITS)
        )
        http = await stack.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
        site = _Site(cluster.url, http, stack.enter_context(closing(Database(url))))
        report: Json = {"round_trip_ms": await _round_trip_ms(far.url)}
        plan = LoadPlan([GAMES[_GAME]], _LIVE_TABLES, every_s=_MOVE_EVERY_S, catches_up=False)
        async with LoadDriver(plan, cluster.url, cluster.admin_token).playing() as load:
            report |= await _expire_together(site, load, lobbies)
        return report | await _open_rooms(
            site, full_rooms, lambda: cluster.processes() | {"postgres": server.processes()}
        )


def show(report: Json) -> None:
    print(
        "A round trip took {round_trip_ms} ms.\n"
        "{lobbies} lobbies expired together, and were closed in {closed_in_s} s. The longest wait for a move was "
        "{longest_wait_s} s (target {most_s}), and {longest_wait_before_s} s before.\n"
        "{rooms} full rooms opened at {rooms_per_s} a second (target {least}).".format(
            **report, most_s=_LONGEST_WAIT_S, least=_ROOMS_PER_S
        )
    )
    print("CPU ms for each:", ", ".join(f"{role} {used}" for role, used in report["cpu_ms_per_room"].items()))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.far_database", description=__doc__)
    parser.add_argument("--ms", type=float, default=10, help="what the relay adds to a round trip (10)")
    parser.add_argument("--rooms", type=int, default=400, help="full rooms to open (400)")
    parser.add_argument("--lobbies", type=int, default=1400, help="lobbies that expire together (1400)")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the text")
    chosen = parser.parse_args(arguments)
    if chosen.rooms < 1 or chosen.lobbies < 1 or not chosen.ms >= 0:
        parser.error("--rooms and --lobbies must be 1 or more, and --ms 0 or more")
    run_and_print(measure(chosen.ms / 1000, chosen.rooms, chosen.lobbies), show, chosen.json)


if __name__ == "__main__":
    main()
