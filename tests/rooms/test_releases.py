"""Rooms and commands meet a release that lacks what they need."""

import orjson
import pytest
from sqlalchemy import update

from cluster.bus import subjects
from cluster.messages.shard import ApplyCommand, CreateRoom
from cluster.store import schema
from cluster.store.db.idempotency import RequestKey
from engine.registry import GAMES
from engine.room.commands import Command, Unknown
from engine.room.kinds import KINDS
from engine.words import Refusal
from tests.rooms.rig import all_see, closed, http, play_into_hand, purse, refused
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import eventually
from tests.support.setups import read_setup

WITHOUT_BAIFEN = {name: game for name, game in GAMES.items() if name != "baifen"}


async def restart_actors(cluster, games=GAMES, meanwhile=None):
    cluster.stop_supervisor("shards")
    for actor in cluster.fleet.running:
        cluster.fleet.kill(actor)
    # Behind any commit that was under way.
    await cluster.database.write(lambda db: None)
    if meanwhile is not None:
        await meanwhile()
    cluster.games = games
    cluster.start_supervisor("shards")


async def flags(cluster):
    return [room.flag for room in await cluster.rows(schema.rooms, schema.rooms.c.flag.is_not(None))]


async def epochs(cluster):
    return [shard.epoch for shard in await cluster.rows(schema.shards)]


async def offered(cluster):
    return [game["id"] for game in (await http("GET", cluster.url, "/games"))[1]["games"]]


async def test_the_rooms_of_a_missing_game_are_set_aside_and_return_with_it(start_cluster, database_url):
    cluster = await start_cluster(actors_per_node=1, database=database_url)
    async with table(cluster.urls, "baifen") as waiting, table(cluster.urls) as neighbours:
        made = await play(waiting, moves=1)
        await waiting[0].send({"t": "dissolve"})
        await restart_actors(cluster, WITHOUT_BAIFEN)

        assert await refused(waiting[1].send({"t": "hint"})) == "room_fault"
        await play(neighbours)
        await closed(neighbours, "finished")
        assert (await flags(cluster), await epochs(cluster)) == (["Set aside: this release lacks game:baifen"], [2])

        cluster.skip(3600)
        await restart_actors(cluster)
        await all_see(waiting, lambda state: max(filter(None, state["vote"]["deadlines"])) > cluster.now())
        made += await play(waiting)
        assert (waiting[0].state["reason"], await stored_moves(waiting[0])) == ("finished", made)
        assert await flags(cluster) == []


async def test_an_operator_can_end_and_charge_a_room_without_its_game(cluster):
    async with table(cluster.urls, "baifen", hands=8) as clients:
        await play_into_hand(clients, 2)
        await restart_actors(cluster, WITHOUT_BAIFEN)

        await cluster.admin.request("POST", f"/admin/rooms/{clients[0].state['match']}/end", {"charge": True})
        assert (await closed(clients, "operator"))["paid"] == [4, 0, 0, 0]
        assert await purse(clients[0]) == (16, 0)


async def test_an_actor_refuses_to_create_a_game_that_it_lacks_and_serves_on(start_cluster):
    cluster = await start_cluster(actors_per_node=1)
    await restart_actors(cluster, WITHOUT_BAIFEN)
    async with table(cluster.urls) as neighbours:
        host, before = await cluster.player(), await epochs(cluster)
        create = CreateRoom("new", host.player_id, read_setup({"game": "baifen"}), RequestKey("key", ""))

        with pytest.raises(Refusal, match="Not every server has this game"):
            await cluster.call(subjects.SHARD_SUPERVISOR, create)
        await play(neighbours)
        assert (await epochs(cluster), await purse(host)) == (before, (20, 0))


@pytest.mark.parametrize("lacking", ["an actor", "a supervisor", "another gateway"])
async def test_a_game_is_offered_only_while_every_process_has_it(cluster, lacking, monkeypatch):
    host = await cluster.player()
    assert await offered(cluster) == list(GAMES)
    cluster.games = WITHOUT_BAIFEN
    if lacking == "an actor":
        cluster.fleet.kill(next(iter(cluster.fleet.running)))
    elif lacking == "a supervisor":
        cluster.start_supervisor("votes")
    else:
        await cluster.start_gateway()

    await eventually(lambda: not cluster.gateways[0].offers("game:baifen"))
    assert await offered(cluster) == list(WITHOUT_BAIFEN)
    status, body = await http("POST", cluster.url, "/rooms", host.token, json={"game": "baifen"})
    assert (status, body["error"]["code"]) == (409, "unsupported")

    await restart_actors(cluster)
    cluster.start_supervisor("votes")
    if lacking == "another gateway":
        await cluster.runners.pop().cleanup()
    monkeypatch.setattr("gateway.heartbeats.LIVE_S", 1)
    await eventually(lambda: cluster.gateways[0].offers("game:baifen"))
    monkeypatch.setattr("gateway.heartbeats.LIVE_S", 0)
    assert await host.create_room("baifen")


async def test_a_command_is_offered_only_while_every_process_has_it(cluster, monkeypatch):
    async with table(cluster.url, people=1) as [host]:
        with monkeypatch.context() as older:
            older.delitem(KINDS, "add_bot")
            cluster.start_supervisor("presence")
            await eventually(lambda: not cluster.gateways[0].offers("command:add_bot"))

        assert await refused(host.send({"t": "add_bot"})) == "unsupported"
        assert (await host.ready())["seats"][1:] == [None, None]


async def test_a_command_of_an_unknown_kind_is_refused_and_flags_nothing(cluster):
    async with table(cluster.url) as clients:
        with pytest.raises(Refusal) as caught:
            await cluster.call_room(clients[0].state["room"], ApplyCommand, Command(t="juggle"))
        assert caught.value.code == "unsupported"

        # As the gateway of a later release would forward it.
        socket, hub = await cluster.socket(clients[0].token), cluster.gateways[0].hub
        await socket.state()
        hub.router.submit(hub.sessions[clients[0].player_id], Unknown(t="juggle", id="j"))
        assert (await socket.answer("j"))["code"] == "unsupported"
        assert (await socket.ask({"t": "ready", "id": "r"}))["t"] == "state"
        assert await flags(cluster) == []


async def test_an_entry_of_an_unknown_kind_is_kept_whole_until_a_release_can_replay_it(cluster, monkeypatch):
    async def rename_the_move():
        [row] = [row for row in await cluster.rows(schema.journal) if b'"t":"move"' in row.entries]
        renamed = row.entries.replace(b'"t":"move"', b'"t":"juggle","balls":3')
        its_row = (schema.journal.c.shard_id == row.shard_id, schema.journal.c.batch == row.batch)
        await cluster.change(update(schema.journal).where(*its_row).values(entries=renamed))

    async with table(cluster.urls) as clients:
        made = await play(clients, moves=1)
        await restart_actors(cluster, meanwhile=rename_the_move)
        [snapshot] = await eventually(lambda: cluster.rows(schema.snapshots, schema.snapshots.c.stranded.is_not(None)))

        assert "needs command:juggle" in (await flags(cluster))[0]
        assert [entry[5]["balls"] for entry in orjson.loads(snapshot.stranded) if entry[5]["t"] == "juggle"] == [3]
        monkeypatch.setitem(KINDS, "juggle", KINDS["move"])
        await restart_actors(cluster)
        made += await play(clients)
        assert await stored_moves(clients[0]) == made
