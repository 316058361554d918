"""Whole matches through the sockets of a cluster in one process."""

import pytest

from engine.judge import judge
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, stored_moves, table


@pytest.fixture
async def cluster(tmp_path):
    async with LocalCluster(tmp_path, gateways=2) as cluster:
        yield cluster


@pytest.mark.parametrize("game", GAMES)
async def test_a_match_is_stored_as_it_was_acknowledged(cluster, game):
    async with table(cluster.urls, game, hands=2) as clients:
        made = await play(clients, until=lambda state: state["hand"] == 3)

        match = await clients[0].request("GET", f"/matches/{clients[0].state['match']}")
        assert len(match["hands"]) == 2
        assert await stored_moves(clients[0]) == made
        assert [judge(hand)["result"] for hand in match["hands"]] == [hand["result"] for hand in match["hands"]]
        assert sum(match["totals"]) == 0
        last = await clients[0].until(lambda state: state["phase"] != "playing")
        assert [seat["score"] for seat in last["seats"]] == match["totals"]


@pytest.mark.parametrize("game", GAMES)
async def test_bots_play_a_hand_with_one_person(cluster, game):
    async with table(cluster.url, game, people=1) as [owner]:
        while None in owner.state["seats"]:
            await owner.send({"t": "add_bot"})
        made = await play([owner], until=lambda state: state["hand"] == 2)

        stored = await stored_moves(owner)
        assert [move for move in stored if move["seat"] == 0] == made
        assert any(move["seat"] != 0 for move in stored)


async def test_a_hand_goes_on_with_the_same_cards_when_its_actor_dies(cluster):
    async with table(cluster.urls) as clients:
        made = await play(clients, moves=3)
        mover = clients[made[-1]["seat"]]
        before = mover.state

        cluster.fleet.kill(await cluster.actor_of(before["room"]))
        after = await mover.until(lambda state: state is not before)

        assert {**after, "events": None, "ack": None} == {**before, "events": None, "ack": None}
        made += await play(clients)
        assert await stored_moves(mover) == made
        assert mover.state["reason"] == "finished"
        assert (await clients[0].request("GET", "/me")) | {"id": 0} == {
            "id": 0,
            "name": "阿强",
            "cards": 17,
            "held": 0,
            "room": None,
        }
