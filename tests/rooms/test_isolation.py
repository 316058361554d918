"""No one room can stop its shard, and the shard does not repeat what keeps failing."""

import pytest
from sqlalchemy import delete, insert, update

from actors.room import runner
from actors.room.actor import State
from actors.room.faults import MOST_CRASHES
from cluster.store import schema
from cluster.store.rooms import admission, commit
from engine.registry import GAMES
from tests.rooms.rig import closed, dissolve, http, play_into_hand, purse, refused
from tests.rooms.test_releases import epochs, flags, restart_actors
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import eventually


@pytest.fixture
async def one_shard(start_cluster, database_url):
    return await start_cluster(actors_per_node=1, database=database_url)


async def plays_to_the_end(clients):
    made = await play(clients)
    assert (clients[0].state["reason"], await stored_moves(clients[0])) == ("finished", made)


async def test_a_room_whose_rows_the_store_rejects_is_set_aside_alone(one_shard):
    async with table(one_shard.urls) as broken, table(one_shard.urls) as neighbours:
        await broken[0].ready()
        # The hand's own record will collide with this one.
        await one_shard.change(insert(schema.hands).values(room_id=broken[0].state["match"], number=1, record=b"{}"))

        assert await refused(play(broken)) == "room_fault"
        await plays_to_the_end(neighbours)
        assert await flags(one_shard) == ["Set aside: the store rejected its rows: IntegrityError"]
        assert await epochs(one_shard) == [2]

        await one_shard.change(delete(schema.hands).where(schema.hands.c.record == b"{}"))
        await restart_actors(one_shard)
        await eventually(lambda: one_shard.rows(schema.snapshots, schema.snapshots.c.stranded.is_(None)))
        await play(broken)
        assert await purse(broken[0]) == (17, 0)


async def test_a_room_that_cannot_even_be_ended_interrupts_its_shard_twice_and_no_more(one_shard):
    async with table(one_shard.urls, people=1) as [host], table(one_shard.urls) as neighbours:
        accounts, end = schema.accounts, f"/admin/rooms/{host.state['match']}/end"
        # Releasing the room's cards would take `held` below zero.
        await one_shard.change(update(accounts).where(accounts.c.id == host.player_id).values(held=0))

        assert await refused(host.send({"t": "leave"})) == "room_fault"
        for _ in range(2):
            assert await refused(one_shard.admin.request("POST", end, {"charge": False})) == "room_fault"
        assert await refused(host.ready()) == "room_fault"
        await plays_to_the_end(neighbours)
        assert await epochs(one_shard) == [3]

        await one_shard.change(update(accounts).where(accounts.c.id == host.player_id).values(held=3))
        await restart_actors(one_shard)
        await one_shard.admin.request("POST", end, {"charge": False})
        assert await purse(host) == (20, 0)


async def test_a_join_that_throws_in_the_commit_fails_alone(one_shard, monkeypatch):
    async with table(one_shard.urls, people=1) as [host], table(one_shard.urls) as neighbours:
        guest = await one_shard.player()
        with monkeypatch.context() as patch:
            patch.setattr(admission, "seat_columns", lambda *_: 1 / 0)
            status, body = await http("POST", one_shard.url, f"/rooms/{host.state['room']}/join", guest.token)

        assert (status, body["error"]["code"], await flags(one_shard)) == (500, "internal", [])
        assert await guest.join(host.state["room"]) == 1
        await plays_to_the_end(neighbours)


async def test_a_room_whose_snapshot_and_row_are_both_damaged_fails_alone(one_shard):
    async with table(one_shard.urls, people=1) as [host], table(one_shard.urls) as neighbours:
        rooms, snapshots, room_id = schema.rooms, schema.snapshots, host.state["match"]
        [sound] = await one_shard.rows(snapshots, snapshots.c.room_id == room_id)

        async def store(state, totals):
            await one_shard.change(update(snapshots).where(snapshots.c.room_id == room_id).values(state=state))
            await one_shard.change(update(rooms).where(rooms.c.id == room_id).values(totals=totals))

        await restart_actors(one_shard, meanwhile=lambda: store(b"{", 7))
        assert await refused(host.ready()) == "room_fault"
        await plays_to_the_end(neighbours)

        await restart_actors(one_shard, meanwhile=lambda: store(sound.state, [0, 0, 0]))
        await host.send({"t": "leave"})
        await closed([host], "disbanded")


def throw(*_):
    raise KeyError("a hidden card")


@pytest.mark.parametrize("bot", [throw, lambda *_: {"do": "fly"}], ids=["it throws", "its move is illegal"])
async def test_a_broken_bot_is_tried_three_times_and_its_table_can_still_dissolve(cluster, monkeypatch, caplog, bot):
    monkeypatch.setattr(runner, "_RETRY_AFTER_FAULT_S", 0.01)
    async with table(cluster.urls, "baifen", people=3) as clients:
        await clients[0].send({"t": "add_bot"})
        sound = type(GAMES["baifen"]).bot
        monkeypatch.setattr(runner.play, "suggest", bot)
        for client in clients:
            await client.ready()

        async def has_given_up():
            for client in clients:
                if client.state["legal"]:
                    await client.move(sound(GAMES["baifen"], client.state["view"], client.state["legal"]))
            return caplog.text.count("The rules threw") >= MOST_CRASHES

        await eventually(has_given_up)
        await dissolve(clients)
        assert caplog.text.count("The rules threw") == MOST_CRASHES
        assert len(await flags(cluster)) == 1


async def test_an_actor_whose_every_commit_fails_stops_reloading_and_raises_the_alarm(start_cluster, monkeypatch):
    cluster = await start_cluster(actors_per_node=1)
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        actor = cluster.fleet.running[await cluster.actor_of(clients[0].state["room"])]
        monkeypatch.setattr(commit.journal, "append", throw)
        socket = await cluster.socket(clients[0].token)

        await eventually(lambda: actor.state is State.STALLED and len(actor._tasks) == 1)
        await socket.next(lambda frame: frame.get("code") == "paused")
        assert await epochs(cluster) == [5]

        async def problems():
            return [
                each["code"] for each in (await cluster.admin.request("GET", "/admin/status"))["health"]["problems"]
            ]

        async def is_reported():
            return "shard_stalled" in await problems()

        await eventually(is_reported)
