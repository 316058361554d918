"""The load driver counts what the cluster did. How fast either is, is for the benchmark to say."""

import asyncio
import json
import subprocess
from collections import Counter
from time import perf_counter
from types import SimpleNamespace

import aiohttp
import pytest
from sqlalchemy import func, select
from yarl import URL

from cluster.audit import audit
from cluster.store.schema import accounts, ledger, rooms
from deploy.drills.load import sizing
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.room import LoadStats, RoomDriver, _Seat
from deploy.drills.load.socket import BareSocket
from deploy.errors import CommandError
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.operating import get, post
from tests.support.real_cluster import PAIZHUO, environment_with, eventually, refusal_of


@pytest.mark.parametrize("every_s", [None, 0.01])
async def test_it_counts_the_moves_that_the_cluster_made_and_leaves_no_room_behind(tmp_path, every_s):
    plan = LoadPlan(list(GAMES.values()), 5, 2, 0, every_s, reconnect=True, leaves_rooms=True)
    async with LocalCluster(tmp_path) as cluster:
        driver = LoadDriver(plan, cluster.url, cluster.admin_token)
        report = await driver.run()

        made = sum(actor._shard.moves for actor in cluster.fleet.running.values() if actor._shard)
        assert (report["errors"], report["shards_handed_over"]) == ({}, 0)
        assert 0 < report["moves"] <= driver.stats.moves == made
        assert 0 < report["p50_ms"] <= report["p99_ms"] <= report["max_ms"]
        assert report["reconnect_s"] is not None
        assert await cluster.database.read(lambda db: db.scalar(select(func.sum(accounts.c.held)))) == 0
        assert await cluster.database.read(audit) == []


async def test_several_processes_add_up_their_moves_and_each_clears_up(tmp_path):
    plan = LoadPlan([GAMES["laomazi"]], 3, 1, 0, 0.05, leaves_rooms=True, processes=2)
    async with LocalCluster(tmp_path) as cluster:
        addresses = set()

        def note(_):
            addresses.update(cluster.gateways[0].acceptor.wires.values())

        report = await LoadDriver(plan, cluster.url, cluster.admin_token, show=note).run()

        made = sum(actor._shard.moves for actor in cluster.fleet.running.values() if actor._shard)
        assert (report["errors"], addresses) == ({}, {"127.0.0.1", "127.0.0.2"})
        assert 0 < report["moves"] <= made
        assert await cluster.database.read(lambda db: db.scalars(select(rooms.c.reason)).all()) == ["operator"] * 3


def test_a_large_run_gets_what_it_needs_or_is_told_what_to_set(monkeypatch):
    monkeypatch.setattr(sizing, "open_file_limit", lambda: 20_000)
    plan, given = (
        LoadPlan([GAMES["laomazi"]], 10_000),
        {"gateways": None, "rooms_per_actor": None, "actors_per_node": 4},
    )

    assert (plan.sockets, sizing.driver_processes(plan, None)) == (30_000, 3)
    assert sizing.cluster_for(plan, given) == given | {"gateways": 2, "rooms_per_actor": 3125}
    with pytest.raises(CommandError, match="--processes 2 or more"):
        sizing.driver_processes(plan, 1)
    with pytest.raises(CommandError, match="--gateways 2 or more"):
        sizing.cluster_for(plan, given | {"gateways": 1})
    with pytest.raises(CommandError, match="8,000 rooms, not 10,000: raise --rooms-per-actor"):
        sizing.cluster_for(plan, given | {"rooms_per_actor": 2000})


async def test_it_leaves_no_cards_on_a_running_cluster_and_nothing_in_the_days_figures(tmp_path, database_url):
    plan = LoadPlan([GAMES["laomazi"]], 2, hands=1, leaves_rooms=True)
    owned = select(func.sum(accounts.c.cards))
    async with LocalCluster(tmp_path, database=database_url) as cluster:
        await post(cluster, "/settings", games={"laomazi": {"cards_per_seat": 2}})
        await post(cluster, "/players", name="阿强", cards=5)
        async with LoadDriver(plan, cluster.url, cluster.admin_token).playing() as load:
            await eventually(lambda: load.stats.rooms_closed >= 3)
            assert await cluster.database.read(lambda db: db.scalar(owned)) <= 5 + 2 * 6

        assert not load.stats.errors
        assert await cluster.database.read(lambda db: db.scalar(owned)) == 5
        days = (await get(cluster, "/usage?days=2"))["days"]
        totals = {name: sum(day[name] for day in days) for name in days[0] if name != "day"}
        assert {name: total for name, total in totals.items() if total} == {"new_players": 1, "cards_granted": 5}


async def test_a_grant_that_is_on_its_way_as_the_driver_stops_is_taken_back(tmp_path):
    async with LocalCluster(tmp_path) as cluster, aiohttp.ClientSession() as session:
        http = HttpClient(session, cluster.url, cluster.admin_token, Counter(), clears_up=True)
        host = (await http.new_player(0))["id"]
        grant = http.post(f"/admin/players/{host}/cards", cluster.admin_token, {"amount": 6, "reason": "a room"})
        granting = asyncio.create_task(grant)
        asyncio.get_running_loop().call_soon(granting.cancel)
        await asyncio.wait([granting])

        await http.clear_up_after(host)
        assert await cluster.database.read(lambda db: db.scalars(select(ledger.c.amount)).all()) == [6, 6]
        assert (await get(cluster, f"/players/{host}"))["cards"] == 0


@pytest.mark.parametrize(("newer_ask", "errors", "asks"), [(8, {}, [7, 8]), (7, {"stale": 1}, [7])])
def test_a_stale_move_is_an_error_unless_its_question_was_settled_meanwhile(newer_ask, errors, asks):
    stats, sent = LoadStats(), []
    room = RoomDriver(0, LoadPlan([GAMES["paohuzi"]], 1, 1, 0, 1), None, None, stats, None)
    room._seats = [seat := _Seat("token", SimpleNamespace(send=sent.append))]
    state = {"t": "state", "phase": "playing", "hand": 1, "legal": [{"do": "pass"}], "view": {}}

    room._take(seat, json.dumps(state | {"seq": 1, "ask": 7}).encode())
    room.move_is_due(0)
    room._take(seat, json.dumps(state | {"seq": 2, "ask": newer_ask}).encode())
    room._take(seat, b'{"t":"error","code":"stale","ack":"1"}')

    assert (stats.errors, [json.loads(command)["ask"] for command in sent]) == (errors, asks)


@pytest.mark.parametrize(("catches_up", "asks"), [(True, [7, 8]), (False, [7])])
def test_a_wait_runs_from_when_the_move_was_due_until_its_acknowledgement(monkeypatch, catches_up, asks):
    stats, sent = LoadStats(), []
    room = RoomDriver(0, LoadPlan([GAMES["paohuzi"]], 1, every_s=1, catches_up=catches_up), None, None, stats, None)
    room._seats = [seat := _Seat("token", SimpleNamespace(send=sent.append))]
    state = {"t": "state", "phase": "playing", "hand": 1, "legal": [{"do": "pass"}], "view": {}, "events": []}
    monkeypatch.setattr("deploy.drills.load.room.perf_counter", lambda: 12.5)

    # The first move is due before the seat has the frame that lets it move.
    room.move_is_due(10)
    room.move_is_due(11)
    room._take(seat, json.dumps(state | {"seq": 1, "ask": 7}).encode())
    assert room.served_until == 0
    room._take(seat, json.dumps(state | {"seq": 2, "ask": 8, "ack": "1"}).encode())

    assert (stats.longest_ack_wait_s, room.served_until) == (2.5, 10)
    assert [json.loads(command)["ask"] for command in sent] == asks


def test_a_move_never_overtakes_the_hello():
    written, socket = [], BareSocket(URL("http://127.0.0.1:1"), b"hello", None, None)
    socket.connection_made(SimpleNamespace(write=written.append, is_closing=lambda: False))
    socket.send(b"too early")
    socket.data_received(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
    socket.send(b"move")
    assert [frame[6:] for frame in written[1:]] == [b"hello", b"move"]


async def test_it_plays_through_a_gateways_restart_and_counts_the_lost_sockets(tmp_path):
    plan = LoadPlan([GAMES["laomazi"]], 2, every_s=0.02, catches_up=False)
    async with LocalCluster(tmp_path) as cluster, LoadDriver(plan, cluster.url, cluster.admin_token).playing() as load:
        await eventually(lambda: load.all_moved_since(0))
        assert load.stats.sockets_lost == 0

        port = cluster.runners[0].addresses[0][1]
        await cluster.runners.pop().cleanup()
        stopped_at = perf_counter()
        assert not load.all_moved_since(stopped_at)
        await cluster.start_gateway(port)

        await eventually(lambda: load.all_moved_since(stopped_at) and load.stats.sockets_lost == 6)


async def test_players_open_another_room_when_their_match_ends(tmp_path):
    plan = LoadPlan([GAMES["laomazi"]], 2, 3600, 0, None, hands=1, new_sockets=True)
    finished = select(func.count()).where(rooms.c.reason == "finished")
    async with LocalCluster(tmp_path) as cluster:
        driver = LoadDriver(plan, cluster.url, cluster.admin_token)
        playing = asyncio.create_task(driver.run())

        await eventually(lambda: driver.stats.rooms_closed >= 6)
        assert await cluster.database.read(lambda db: db.scalar(finished)) >= 6
        assert not driver.stats.errors
        playing.cancel()
        await asyncio.wait([playing])


def test_it_starts_a_cluster_of_its_own_and_measures_each_role():
    arguments = "load --rooms 2 --game laomazi --seconds 2 --warm-up 0 --actors-per-node 1 --reconnect --json"
    arguments += " --processes 2 --deflate"
    ended = subprocess.run([*PAIZHUO, *arguments.split()], env=environment_with(), capture_output=True, text=True)

    assert ended.returncode == 0, ended.stderr
    report = json.loads(ended.stdout.splitlines()[-1])
    assert report["moves"] > 0 and report["driver_processes"] == 2
    assert report["reconnect_s"] is not None
    assert all(min(report["roles"][role].values()) > 0 for role in ("actor", "gateway"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--game", "chess"], "There is no game 'chess'"),
        (["--url", "127.0.0.1:1"], "must begin with http"),
        (["--url", "http://127.0.0.1:1"], "PAIZHUO_ADMIN_TOKEN"),
        (["--url", "http://127.0.0.1:1", "--gateways", "2"], "--gateways is for a cluster of its own"),
        (["--data", "nowhere"], "No cluster runs on nowhere"),
    ],
)
def test_bad_arguments_get_one_line(arguments, cause):
    assert cause in refusal_of("load", *arguments)
