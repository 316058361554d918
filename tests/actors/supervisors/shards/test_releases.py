"""Placement among nodes of different releases, and the limits on work that keeps failing."""

import asyncio

import pytest

from actors.room import actor as room_actor
from actors.room.loading import Loading
from actors.supervisors.shards.retries import MOST_FAILURES
from cluster.messages.supervisors import Drain, MoveShard, Rebalance, Undrain
from cluster.recovery import Recovery
from engine.registry import GAMES
from engine.words import Refusal
from tests.actors.supervisors.shards.rig import Rig
from tests.support.virtual_time import on_virtual_time

OLDER = {name: game for name, game in GAMES.items() if name != "baifen"}


def shard_with_rooms(rig):
    [shard] = [shard for shard in rig.shards() if shard["rooms"]]
    return shard


@on_virtual_time
async def test_new_rooms_failovers_and_moves_keep_to_nodes_that_have_the_game(tmp_path):
    async with Rig(tmp_path, nodes=3, games_on={"node-1": OLDER, "node-2": OLDER}, actors_per_node=1) as rig:
        for _ in range(3):
            await rig.create()
            await asyncio.sleep(5)
        assert len(rig.layout()) == 3
        for _ in range(5):
            await rig.create(game="baifen")
        [shard] = [shard for shard in rig.shards() if shard["rooms"] == 6]
        assert shard["node"] == "node-3"

        await asyncio.sleep(1)
        rig.fleet.kill(shard["actor"])
        await asyncio.sleep(10)
        with pytest.raises(Refusal) as caught:
            await rig.ask(MoveShard(shard["id"], "node-1"))
        assert caught.value.code == "unsupported"
        await rig.ask(MoveShard(shard["id"]))
        await asyncio.sleep(10)
        assert [(event.kind, event.to_node) for event in rig.timeline("failover", "move")] == [
            ("failover", "node-3"),
            ("move", "node-3"),
        ]


@on_virtual_time
async def test_a_drain_sets_rooms_aside_if_it_must_and_they_move_on_when_a_node_has_their_game(tmp_path):
    async with Rig(tmp_path, nodes=2, games_on={"node-2": OLDER}) as rig:
        await rig.create(game="baifen")
        await rig.ask(Drain("node-1"))
        await rig.until(lambda: rig.layout() == {"node-2": 1} and rig.all_served())
        [error], rig.errors = rig.errors, []
        assert "lacks game:baifen" in error

        await rig.ask(Undrain("node-1"))
        await rig.until(lambda: rig.layout() == {"node-1": 1})
        await asyncio.sleep(120)
        assert [event.cause for event in rig.timeline("move")] == ["drain", "upgrade"]


def throw(*_, **__):
    raise KeyError("a bug")


async def gives_up_and_is_started_again(rig, patch, given_up, mended):
    await rig.until(lambda: rig.beat["given_up"] == [given_up], within_s=120)
    await asyncio.sleep(30)
    effort = len(rig.fleet.started), len(rig.errors), rig.stored()
    await asyncio.sleep(300)
    assert (len(rig.fleet.started), len(rig.errors), rig.stored()) == effort

    patch.undo()
    await rig.ask(Rebalance())
    await rig.until(lambda: mended() and not rig.beat["given_up"])
    rig.errors.clear()


@on_virtual_time
async def test_a_shard_that_cannot_be_loaded_is_tried_a_limited_number_of_times(tmp_path, monkeypatch):
    async with Rig(tmp_path) as rig:
        await rig.create()
        shard = shard_with_rooms(rig)
        monkeypatch.setattr(Recovery, "feed", throw)
        rig.fleet.kill(shard["actor"])

        given_up = {"work": "recover", "shard": shard["id"], "node": None}
        await gives_up_and_is_started_again(rig, monkeypatch, given_up, rig.all_served)
        assert shard_with_rooms(rig)["epoch"] == shard["epoch"] + MOST_FAILURES + 1


@on_virtual_time
async def test_a_room_that_kills_each_new_owner_after_its_take_is_tried_a_limited_number_of_times(
    tmp_path, monkeypatch
):
    async def die(*_):
        await asyncio.sleep(1)
        rig.fleet.kill(shard_with_rooms(rig)["actor"])

    async with Rig(tmp_path) as rig:
        await rig.create()
        shard = shard_with_rooms(rig)
        monkeypatch.setattr(Loading, "load_some", lambda _: None)
        monkeypatch.setattr(Loading, "load_the_rest", die)
        rig.fleet.kill(shard["actor"])

        given_up = {"work": "recover", "shard": shard["id"], "node": None}
        await gives_up_and_is_started_again(rig, monkeypatch, given_up, rig.all_served)
        assert shard_with_rooms(rig)["epoch"] == shard["epoch"] + MOST_FAILURES + 1


@on_virtual_time
async def test_a_move_that_cannot_be_prepared_is_tried_a_limited_number_of_times(tmp_path, monkeypatch):
    async with Rig(tmp_path, nodes=2) as rig:
        await rig.create()
        shard = shard_with_rooms(rig)
        monkeypatch.setattr(Recovery, "feed", throw)
        await rig.ask(Drain(shard["node"]))

        given_up = {"work": "move", "shard": shard["id"], "node": shard["node"]}
        await gives_up_and_is_started_again(rig, monkeypatch, given_up, lambda: shard["node"] not in rig.layout())


@on_virtual_time
async def test_a_node_whose_actors_die_as_they_start_gets_two_a_minute_until_one_lives(tmp_path, monkeypatch):
    async with Rig(tmp_path) as rig:
        monkeypatch.setattr(room_actor.RoomActor, "start", lambda actor: actor.finished.set())
        rig.fleet.kill(rig.beat["warm"][0]["id"])

        given_up = {"work": "start_actor", "shard": None, "node": "node-1"}
        await rig.until(lambda: rig.beat["given_up"] == [given_up])
        before = len(rig.fleet.started)
        await asyncio.sleep(300)
        assert 8 <= len(rig.fleet.started) - before <= 10

        monkeypatch.undo()
        await rig.until(lambda: len(rig.beat["warm"]) == 3 and not rig.beat["given_up"])
