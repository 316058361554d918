"""Every kind of fault. Each is a context manager: entering injects the fault, and leaving undoes what it can."""

import asyncio
import fcntl
import signal
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from functools import partial
from random import Random
from typing import NamedTuple, get_args

import aiohttp
import psutil

from cluster.store.db.database import parse_url, writer_lock_path
from deploy.drills.chaos.bad_client import Abuse, abusing
from deploy.drills.chaos.relay import CutMode
from deploy.drills.chaos.testbed import Group, Testbed
from deploy.drills.fixtures.postgres import Postgres
from deploy.drills.fixtures.postgres_pair import PostgresPair
from deploy.errors import CommandError

_PARTS = ("actor", "shards supervisor", "votes supervisor", "presence supervisor", "gateway", "node", "head")
_ON_THE_BUS = ("actor", "shards supervisor", "presence supervisor", "gateway", "node")
_MOST_STARTS = 30
_POLL_S = 0.005
_ADMIN_TIMEOUT_S = 5


class NoTarget(Exception):
    """What the fault would hit is down already."""


class FaultKind(NamedTuple):
    name: str
    inject: Callable[[Testbed, Random], AbstractAsyncContextManager[str]]
    """The context manager yields a few words on its target."""
    lasts: bool = True
    """False for a fault that is not undone, from which the cluster must recover by itself."""


def kinds(on_postgres: bool) -> list[FaultKind]:
    found = [
        *(FaultKind(f"kill {part}", partial(_kill, part), lasts=False) for part in _PARTS),
        *(FaultKind(f"freeze {part}", partial(_freeze, part)) for part in (*_PARTS, "NATS")),
        *(FaultKind(f"stop {part}", partial(_stop, part), lasts=False) for part in ("gateway", "node")),
        FaultKind("kill NATS", _kill_nats),
        FaultKind("kill cluster", _kill_cluster, lasts=False),
        FaultKind("lose head", _lose_head),
        FaultKind("drain node", _drain),
        FaultKind("rebalance", _rebalance, lasts=False),
        FaultKind("cut players", _cut_players),
        FaultKind("cut bus", partial(_cut, "bus")),
        FaultKind("bad client", _bad_client),
    ]
    if not on_postgres:
        return [*found, FaultKind("lock SQLite", _lock_sqlite)]
    return [
        *found,
        FaultKind("kill PostgreSQL", _kill_postgres),
        FaultKind("freeze PostgreSQL", partial(_freeze, "PostgreSQL")),
        FaultKind("cut PostgreSQL", partial(_cut, "database")),
        FaultKind("switch PostgreSQL over", partial(_change_primary, True)),
        FaultKind("fail PostgreSQL over", partial(_change_primary, False)),
    ]


async def _pick(testbed: Testbed, part: str, rng: Random) -> Group:
    if not (groups := await testbed.groups(part)):
        raise NoTarget
    return rng.choice(groups)


def _signal(group: Group, number: signal.Signals) -> str:
    """psutil refuses a pid that has passed to another process."""
    reached = []
    for process in group:
        with suppress(psutil.Error):
            process.send_signal(number)
            reached.append(process.pid)
    return f"pid {reached[0]}" if len(reached) == 1 else f"{len(reached)} processes" if reached else ""


def _hit(group: Group, number: signal.Signals) -> str:
    if not (what := _signal(group, number)):
        raise NoTarget
    return what


@asynccontextmanager
async def _kill(part: str, testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    yield _hit(await _pick(testbed, part, rng), signal.SIGKILL)


@asynccontextmanager
async def _freeze(part: str, testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    group = await _pick(testbed, part, rng)
    try:
        yield _hit(group, signal.SIGSTOP)
    finally:
        _signal(group, signal.SIGCONT)


@asynccontextmanager
async def _lose_head(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    """As `kill head`, but the launcher is frozen meanwhile, so that no new head starts."""
    head, launcher = await _pick(testbed, "head", rng), await _pick(testbed, "launcher", rng)
    try:
        _hit(launcher, signal.SIGSTOP)
        yield _hit(head, signal.SIGKILL)
    finally:
        _signal(launcher, signal.SIGCONT)


@asynccontextmanager
async def _stop(part: str, testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    """SIGTERM, as in a rolling restart."""
    # A node's first process is the one that the launcher started.
    with suppress(psutil.Error):
        leader = min(await _pick(testbed, part, rng), key=lambda process: (process.create_time(), process.pid))
        yield _hit([leader], signal.SIGTERM)
        while leader.is_running():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return
    raise NoTarget


@asynccontextmanager
async def _kill_nats(testbed: Testbed, _: Random) -> AsyncIterator[str]:
    if not (pids := testbed.nats.pids):
        raise NoTarget
    testbed.nats.kill(0)
    try:
        yield f"pid {pids[0]}"
    finally:
        testbed.nats.start(0)


@asynccontextmanager
async def _database_to_oneself(testbed: Testbed, rng: Random) -> AsyncIterator[PostgresPair]:
    assert testbed.postgres is not None
    await _pick(testbed, "PostgreSQL", rng)
    if testbed.changing_database.locked():
        raise NoTarget
    async with testbed.changing_database:
        yield testbed.postgres


async def _kill_server(server: Postgres) -> str:
    # Frozen first, so that it starts no process which the list lacks.
    _hit(server.processes()[:1], signal.SIGSTOP)
    what = _hit(server.processes(), signal.SIGKILL)
    await asyncio.to_thread(server.stop, crash=True)
    return what


@asynccontextmanager
async def _kill_postgres(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    async with _database_to_oneself(testbed, rng) as pair:
        yield await _kill_server(pair.primary)
        await asyncio.to_thread(pair.primary.start)


@asynccontextmanager
async def _change_primary(is_planned: bool, testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    """While the fault lasts, the database's name still leads to the old primary, which is back as a standby."""
    async with _database_to_oneself(testbed, rng) as pair:
        if is_planned:
            await asyncio.to_thread(pair.switch_over)
        else:
            await _kill_server(pair.primary)
            await asyncio.to_thread(pair.fail_over)
        yield "the name lags"
        testbed.relays["database"].to_port = pair.primary.port


@asynccontextmanager
async def _bad_client(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    how = rng.choice(get_args(Abuse))
    async with abusing(testbed.cluster.url, how) as has_begun:
        if not has_begun:
            raise NoTarget
        yield how


@asynccontextmanager
async def _kill_cluster(testbed: Testbed, _: Random) -> AsyncIterator[str]:
    """The drill stands in for a service manager: `paizhuo up` exits if it cannot use its store."""
    if testbed.restarting.locked():
        raise NoTarget
    async with testbed.restarting:
        await testbed.cluster.kill_all()
        yield "the launcher, nodes and gateways"
        for _attempt in range(_MOST_STARTS):
            try:
                await testbed.cluster.start()
                return
            except CommandError as error:
                if "Cannot use the store" not in str(error):
                    return


@asynccontextmanager
async def _lock_sqlite(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    url = parse_url(testbed.database_url)
    with writer_lock_path(url).open("rb") as turn, closing(sqlite3.connect(str(url.database), timeout=0)) as db:
        # Writers wait without limit for their own lock file. For another program's lock they time out and fail.
        take: Callable[[], object]
        if rng.random() < 0.5:
            what, take = "the writers' queue", partial(fcntl.flock, turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        else:
            what, take = "another program's transaction", partial(db.executescript, "BEGIN IMMEDIATE")
        for _ in range(int(_ADMIN_TIMEOUT_S / _POLL_S)):
            try:
                take()
                break
            except (BlockingIOError, sqlite3.OperationalError):
                await asyncio.sleep(_POLL_S)
        else:
            raise NoTarget
        yield what


@asynccontextmanager
async def _drain(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    if not (busy := [node["id"] for node in testbed.status["nodes"] if node["rooms"] and not node["draining"]]):
        raise NoTarget
    node_id = rng.choice(busy)
    accepted = await send_node_action(testbed, node_id, "drain")
    if accepted:
        yield node_id
    await send_node_action(testbed, node_id, "undrain")
    if not accepted:
        raise NoTarget


@asynccontextmanager
async def _rebalance(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    """A node is emptied first, so that there is something to even out."""
    async with _drain(testbed, rng) as node_id:
        with suppress(TimeoutError):
            async with asyncio.timeout(_ADMIN_TIMEOUT_S):
                while any(node["id"] == node_id and node["rooms"] for node in testbed.status["nodes"]):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
    if not await _post(testbed, "/admin/rebalance"):
        raise NoTarget
    yield f"after emptying {node_id}"


async def send_node_action(testbed: Testbed, node_id: str, verb: str) -> bool:
    return await _post(testbed, f"/admin/nodes/{node_id}/{verb}")


async def _post(testbed: Testbed, path: str) -> bool:
    with suppress(aiohttp.ClientError, OSError):
        async with asyncio.timeout(_ADMIN_TIMEOUT_S):
            await testbed.cluster.admin("POST", path)
            return True
    return False


@asynccontextmanager
async def _cut_players(testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    how, salt = rng.choice(get_args(CutMode)), rng.random()

    def about_half(ports: Collection[int]) -> list[int]:
        return [port for port in ports if Random(port + salt).random() < 0.5]

    async with testbed.relays["players"].cut(how, about_half) as links:
        if not links:
            raise NoTarget
        yield f"{how}, {links} connections"


@asynccontextmanager
async def _cut(relay: str, testbed: Testbed, rng: Random) -> AsyncIterator[str]:
    how, part = rng.choice(get_args(CutMode)), rng.choice(_ON_THE_BUS)
    group = await _pick(testbed, part, rng)

    def theirs(ports: Collection[int]) -> set[int]:
        found: set[int] = set()
        for process in group:
            with suppress(psutil.Error):
                found.update(each.laddr.port for each in process.net_connections("tcp4"))
        return found.intersection(ports)

    async with testbed.relays[relay].cut(how, theirs) as links:
        if not links:
            raise NoTarget
        yield f"{how}, from one {part}"
