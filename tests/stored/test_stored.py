"""Every release must open the stores of earlier ones. If this fails, write a migration; do not remake a dump."""

import asyncio
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from cluster.audit import audit
from cluster.recovery import Recovery
from cluster.store import schema
from cluster.store.db.database import Database
from cluster.store.rooms.journal import read_shard
from cluster.store.rooms.shards import list_shards
from deploy.client import Client
from engine.verify import verify
from tests.operations.rig import use_link
from tests.rooms.rig import Cluster, all_see, closed, match_of, purse
from tests.stored.make_store import known
from tests.stored.stores import NAMES, facts_of, restore
from tests.support.operating import get
from tests.support.playing import play, stored_moves


@pytest.mark.parametrize("name", NAMES)
def test_it_migrates_to_todays_schema_and_passes_the_audit_with_entries_to_replay(tmp_path, name):
    with closing(Database(restore(name, tmp_path))) as store, store.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []
        assert audit(db) == []
        replayed = set()
        for shard in list_shards(db):
            recovery = Recovery(shard.id)
            recovery.advance(read_shard(db, shard.id))
            replayed |= {room for room, rebuilt in recovery.rooms.items() if "'move'" in str(rebuilt.entries)}
    assert replayed == {room["seats"][0]["match"] for room in facts_of(name)["rooms"].values() if room["moves"]}


async def play_on(cluster, name, room):
    clients = [await cluster.keep(Client(cluster.url, seat["token"])) for seat in room["seats"]]
    for state, seat in zip(await all_see(clients, lambda _: True), room["seats"], strict=True):
        assert state["seq"] >= seat["seq"]
        assert {**known(state), "seq": seat["seq"], "token": seat["token"]} == seat
    if name == "vote":
        assert clients[0].state["vote"]["answers"] == [None, True, True]
    if name == "lobby":
        clients.append(await cluster.player())
        await clients[-1].join(clients[0].state["room"])

    hand = clients[0].state["hand"]
    made = await play(clients, until=lambda state: state["hand"] > hand)
    assert await stored_moves(clients[0]) == room["moves"] + made
    assert not [finding for finding in verify(await match_of(clients[0])) if finding.mismatches]
    if clients[0].state["hands"] is not None:
        paid = (await closed(clients, "finished"))["paid"]
        had = 0 if name == "club" else 20
        assert [await purse(client) for client in clients] == [(had - cards, 0) for cards in paid]


async def check_club(cluster, stored):
    """Its second match has been played out since."""
    club, before = Client(cluster.url, stored["token"]).club(stored["id"]), stored["report"]
    report, shown = await club.report(before["from"]), await club.get()
    assert (report["matches"], report["cards_used"]) == (2 * before["matches"], 2 * before["cards_used"])
    assert {each["player"] for each in report["members"]} == {each["player"] for each in before["members"]}
    assert (shown["cards"], shown["held"], shown["members"]) == (24, 0, 4)
    assert len((await club.get("/apart"))["groups"]) == 1


def holds(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


async def check_business(cluster, stored):
    for path, shown in stored["shown"].items():
        assert holds(await get(cluster, path), shown), path
    assert (await (await use_link(cluster, stored["link"])).request("GET", "/me"))["name"] == "小芳"


@pytest.mark.parametrize("name", NAMES)
async def test_every_room_plays_on_and_accounts_and_history_stand(tmp_path, empty_url, name):
    facts = facts_of(name)
    cluster = Cluster(tmp_path, database=restore(name, tmp_path, empty_url), gateway_drain_s=0)
    cluster.skip(facts["made_at"] - cluster.now())
    async with cluster:
        await asyncio.gather(*(play_on(cluster, name, room) for name, room in facts["rooms"].items()))
        if "club" in facts:
            await check_club(cluster, facts["club"])
        if "business" in facts:
            await check_business(cluster, facts["business"])

        anyone, finished = Client(cluster.url), facts["finished"]
        assert (await anyone.request("POST", "/players/recover", facts["account"]))["id"] == facts["account"]["id"]
        [listed] = (await Client(cluster.url, finished["token"]).request("GET", "/matches"))["matches"]
        shared = await anyone.request("GET", f"/shared/{finished['share_code']}")
        assert listed["totals"] == shared["totals"] == finished["totals"]
        if "review" in facts:
            assert await Client(cluster.url, finished["token"]).review(listed["id"], 1) == facts["review"]
        assert (await anyone.request("GET", f"/shared/{finished['share_code']}/hands/1/replay"))["steps"]
