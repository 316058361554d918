"""Votes, deadlines and presence on one real cluster with two gateways, while its processes die."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, contextmanager, suppress

import psutil
import pytest
from sqlalchemy import select

from cluster.audit import audit
from cluster.store.db.read_only import reading_only
from cluster.store.schema import connections, rooms
from deploy.client import Client
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from tests.rooms.rig import all_see, closed, match_of, move_of, online, play_into_hand, purse, raw_socket, statement
from tests.support.playing import NAMES, first_of, play, stored_moves, table
from tests.support.real_cluster import eventually, still_running

USUAL_CLOCKS = {"vote_timeout_s": 300, "lobby_expiry_s": 3600}
SHORT_CLOCKS = {"vote_timeout_s": 3, "lobby_expiry_s": 6}


@pytest.fixture(scope="module")
def shared_cluster():
    cluster = TemporaryCluster(gateways=2, actors_per_node=1, gateway_drain_s=0, **NO_LIMITS, **USUAL_CLOCKS)
    asyncio.run(cluster.__aenter__())
    yield cluster
    asyncio.run(cluster.__aexit__())


@pytest.fixture
async def cluster(shared_cluster):
    await shared_cluster.wait_ready()
    yield shared_cluster
    with store_of(shared_cluster) as db:
        assert audit(db) == []


def store_of(cluster):
    return reading_only(f"sqlite:///{cluster.data}/paizhuo.db")


async def pid_of(cluster, kind, **fields):
    """Of the running part in /admin/cluster that has these fields."""

    async def find():
        pids = [part["pid"] for part in (await cluster.cluster())[kind] if fields.items() <= part.items()]
        return next((pid for pid in pids if pid and psutil.pid_exists(pid)), None)

    return await eventually(find)


async def actor_of(cluster, client):
    with store_of(cluster) as db:
        shard_id = db.scalar(select(rooms.c.shard_id).where(rooms.c.id == client.state["match"]))
    return await pid_of(cluster, "shards", id=shard_id)


def gateway_holding(cluster, client):
    with store_of(cluster) as db:
        return db.scalar(select(connections.c.gateway_id).where(connections.c.player_id == client.player_id))


async def move_apart(cluster, alone, others):
    """Returns the pid of the gateway that `alone` then has to itself. The kernel picks a gateway by chance."""
    theirs = gateway_holding(cluster, alone)
    for client in others:
        while gateway_holding(cluster, client) == theirs:
            await client.close()
            await client.__aenter__()
    await all_see(others, lambda state: all(online(state)))
    return await pid_of(cluster, "gateways", id=theirs)


async def run_with(cluster, clocks):
    """A room keeps the clocks that it was created with."""
    if not clocks.items() <= cluster.settings.items():
        await cluster.stop()
        cluster.settings.update(clocks)
        await cluster.start()


@contextmanager
def frozen(pid):
    process = psutil.Process(pid)
    process.suspend()
    try:
        yield
    finally:
        if still_running([process]):
            process.resume()


async def end(pid, how):
    process = psutil.Process(pid)
    process.send_signal(how)
    await eventually(lambda: not still_running([process]))


async def test_the_players_of_a_killed_gateway_go_offline_and_come_back(cluster):
    await run_with(cluster, USUAL_CLOCKS)
    async with table(cluster.url) as clients:
        made = await play(clients, moves=2)
        *others, lost = clients
        await lost.close()
        async with raw_socket(cluster.url, lost.token) as socket:
            await socket.state()
            await end(await move_apart(cluster, lost, others), signal.SIGKILL)
            await all_see(others, lambda state: online(state) == [True, True, False])

        async with lost:
            await all_see(others, lambda state: all(online(state)))
            made += await play(clients)
            assert await stored_moves(lost) == made


async def test_old_socket_on_a_frozen_gateway_cannot_move_once_it_thaws(cluster):
    await run_with(cluster, USUAL_CLOCKS)
    async with table(cluster.url) as clients, AsyncExitStack() as sockets:
        await play_into_hand(clients, 1)
        mover = await first_of(clients, lambda state: state["legal"])
        others = [client for client in clients if client is not mover]
        await mover.close()
        old = await sockets.enter_async_context(raw_socket(cluster.url, mover.token))
        before, new = await old.state(), None

        with frozen(pid := await move_apart(cluster, mover, others)):
            await old.send(move_of(before, "old"))
            await all_see(others, lambda state: not online(state)[before["you"]])
            while new is None:
                # Half the attempts wait in the frozen gateway's queue.
                with suppress(TimeoutError):
                    new = await sockets.enter_async_context(raw_socket(cluster.url, mover.token, upgrade_s=0.5))
            assert (await new.ask({"t": "hint", "id": "frozen"}))["ask"] == before["ask"]
            await all_see(others, lambda state: all(online(state)))

        # The launcher kills a gateway that happens to be frozen while it writes.
        assert await old.ending() == ("replaced", 4002) or not psutil.pid_exists(pid)
        assert (await new.ask(move_of(before, "new")))["t"] == "state"


async def test_deploy_every_process_is_restarted_in_hand_five_of_eight_with_a_vote_open(cluster):
    ready = {"t": "ready", "id": "for hand 5"}

    def kept(state):
        scores, vote = [seat["score"] for seat in state["seats"]], {**state["vote"], "deadlines": None}
        return [scores, vote, *(state[key] for key in ("phase", "hand", "deal", "view", "legal", "ask"))]

    async def caught_up():
        await cluster.wait_ready()
        # A repeat of a command is answered with the seat's whole state.
        return [kept(await client.send(ready)) for client in clients]

    async def restart_supervisors():
        for name in ("votes", "presence", "shards"):
            await end(await pid_of(cluster, "supervisors", name=name), signal.SIGKILL)

    async def restart_actor():
        await end(await actor_of(cluster, clients[0]), signal.SIGKILL)

    await run_with(cluster, USUAL_CLOCKS)
    async with table(cluster.url, hands=8) as clients:
        made = await play(clients, until=lambda state: state["hand"] == 5)
        for client in clients:
            await client.send(ready)
        await clients[1].send({"t": "dissolve"})
        await clients[0].send({"t": "vote", "vote": 1, "agree": True})
        hands = (await match_of(clients[0]))["hands"]

        for restart in (
            lambda: end(cluster.run["gateways"][0], signal.SIGTERM),
            lambda: end(cluster.run["gateways"][1], signal.SIGTERM),
            lambda: end(cluster.run["nats"], signal.SIGTERM),
            restart_supervisors,
            restart_actor,
            # The launcher takes Ray's own processes with it, and comes back with other settings.
            lambda: run_with(cluster, SHORT_CLOCKS),
        ):
            made += await play(clients, moves=1, until=lambda state: state["phase"] != "playing")
            before = await caught_up()
            await restart()
            assert await caught_up() == before

        assert (clients[2].state["vote"]["answers"], len(hands)) == ([True, True, None], 4)
        await clients[2].send({"t": "vote", "vote": 1, "agree": False})
        await clients[0].until(lambda state: state["vote"] is None)
        made += await play(clients)
        await closed(clients, "finished")
        assert ((await match_of(clients[0]))["hands"][:4], await stored_moves(clients[0])) == (hands, made)
        assert await purse(clients[0]) == (17, 0)


async def test_a_vote_and_a_lobby_reach_their_deadlines_though_their_actor_and_supervisors_are_killed(cluster):
    await run_with(cluster, SHORT_CLOCKS)
    supervisors = [await pid_of(cluster, "supervisors", name=name) for name in ("votes", "presence")]
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(await Client.sign_up(cluster.url, name)) for name in NAMES[:3]]
        voting, waiting = clients[:2], clients[2:]
        # Stopped, the vote supervisor decides nothing before it dies.
        with frozen(supervisors[0]):
            await voting[1].join(await voting[0].create_room("paohuzi", options={"seats": 2}, pay="split"))
            await play_into_hand(voting, 1)
            actor = await actor_of(cluster, voting[0])
            await waiting[0].create_room("laomazi", pay="split")
            await voting[0].send({"t": "dissolve"})
            for pid in (actor, *supervisors):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

        await closed(voting, "dissolved")
        await closed(waiting, "expired")
        for client in clients:
            assert await statement(client) == [("grant", 20), ("hold", 1), ("release", 1)]
