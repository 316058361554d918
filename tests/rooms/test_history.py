"""Matches, replays and sharing, and how long they are kept."""

from cluster.bus import subjects
from cluster.messages.actor import Checkpoint
from cluster.messages.journal import unpack_entries
from cluster.store import schema
from deploy.client import Client
from engine.verify import verify
from tests.rooms.rig import closed, dissolve, match_of, play_into_hand, record, refused
from tests.support.playing import play, table
from tests.support.real_cluster import eventually

DAY_S = 86400


async def test_a_finished_match_is_verified_replayed_and_shared(cluster_on_both):
    cluster = cluster_on_both
    async with table(cluster.urls, hands=2) as clients:
        # PostgreSQL's text cannot hold a NUL, and entropy is the player's own.
        await clients[0].ready(entropy="运\0气")
        frames = record(clients[1])
        await play(clients)
        await closed(clients, "finished")
    match, stranger = await match_of(clients[1]), await cluster.player()
    path = f"/matches/{match['id']}"
    assert [finding.mismatches for finding in verify(match)] == [[]] * 3
    assert (match["you"], match["hands"][0]["entropy"][0], match["voided"]) == (1, "运\0气", None)
    assert match["hands"][1]["summary"] == clients[1].state["view"]["summary"]

    replay = await clients[1].request("GET", f"{path}/hands/1/replay")
    assert replay["complete"] and [step["move"] for step in replay["steps"]] == [None, *match["hands"][0]["moves"]]
    seen = {
        frame["seq"]: frame["view"] for frame in frames if (frame.get("phase"), frame.get("hand")) == ("playing", 1)
    }
    replayed = [step["view"] | step["seats"][1] for step in replay["steps"]]
    assert seen and all(view in replayed for view in seen.values())

    for method, route in (("GET", path), ("GET", f"{path}/hands/1/replay"), ("POST", f"{path}/share")):
        assert await refused(stranger.request(method, route)) == "match_not_found"
    [code] = {(await client.request("POST", f"{path}/share"))["share_code"] for client in clients}
    anyone = Client(cluster.urls[1])
    shared = await anyone.request("GET", f"/shared/{code}")
    assert (shared["hands"], shared["totals"]) == (match["hands"], match["totals"])
    assert not [client for client in clients if client.player_id in str(shared)]
    assert await anyone.request("GET", f"/shared/{code}/hands/1/replay") == replay
    assert await refused(anyone.request("GET", f"/shared/{match['id']}")) == "match_not_found"


async def test_nothing_of_an_unfinished_hand_is_served(cluster):
    async with table(cluster.urls, hands=3) as clients:
        await play_into_hand(clients, 2)
        await play(clients, moves=2)
        player, path = clients[0], f"/matches/{clients[0].state['match']}"
        during = await match_of(player)
        assert await refused(player.request("GET", f"{path}/hands/2/replay")) == "not_found"
        assert await refused(player.request("POST", f"{path}/share")) == "match_unfinished"

        voided = (await dissolve(clients))["revealed"]
        after = await match_of(player)
        assert ([hand["number"] for hand in during["hands"]], during["voided"]) == ([1], None)
        assert voided["seed"] not in str(during)
        assert (after["hands"], after["voided"]) == (during["hands"], voided)
        assert [finding.mismatches for finding in verify(after)] == [[]] * 3
        assert await refused(player.request("GET", f"{path}/hands/2/replay")) == "not_found"


async def test_a_players_matches_are_paged_newest_first_and_lobbies_are_not_among_them(cluster):
    owner, started = await cluster.player(), []
    for starts in (True, True, False, True):
        code = await owner.create_room("paohuzi", options={"seats": 2})
        await owner.send({"t": "add_bot"})
        if starts:
            started.append((await owner.ready())["match"])
        await cluster.end_room(code, charge=False)
        await closed([owner], "operator")

    first = await owner.request("GET", "/matches?limit=2")
    rest = await owner.request("GET", f"/matches?limit=2&before={first['next']}")
    assert ([match["id"] for match in first["matches"] + rest["matches"]], rest["next"]) == (started[::-1], None)
    assert (await (await cluster.player()).request("GET", "/matches"))["matches"] == []
    assert await refused(owner.request("GET", "/matches?limit=0")) == "bad_request"


async def test_old_matches_and_closed_rooms_journals_are_pruned_and_the_ledger_never_is(start_cluster, database_url):
    cluster = await start_cluster(database=database_url, history_days=10, actors_per_node=1, abandon_s=99 * DAY_S)
    async with table(cluster.urls) as old, table(cluster.urls, hands=2) as still_open:
        await play(old)
        share_code = (await old[0].request("POST", f"/matches/{old[0].state['match']}/share"))["share_code"]
        await play_into_hand(still_open, 2)
        cluster.skip(2 * DAY_S)
        async with table(cluster.urls) as recent:
            await play(recent)
        ledger = await cluster.rows(schema.ledger)

        cluster.skip(9 * DAY_S)
        cluster.start_supervisor("votes")
        await eventually(lambda: cluster.rows(schema.rooms, schema.rooms.c.history_pruned))
        assert await refused(match_of(old[0])) == "match_not_found"
        assert await refused(old[0].request("GET", f"/shared/{share_code}")) == "match_not_found"
        assert (await old[1].request("GET", "/matches"))["matches"] == []
        assert [len((await match_of(clients[0]))["hands"]) for clients in (recent, still_open)] == [1, 1]
        assert (await cluster.rows(schema.ledger), await cluster.rows(schema.seat_exits)) == (ledger, [])

        await cluster.call(subjects.actor(await cluster.actor_of(still_open[0].state["room"])), Checkpoint())

        async def closed_rooms_have_no_entries():
            journaled = {
                entry[0] for row in await cluster.rows(schema.journal) for entry in unpack_entries(row.entries)
            }
            return journaled <= {still_open[0].state["match"]}

        await eventually(closed_rooms_have_no_entries)


async def test_history_is_kept_for_ever_with_zero_days(start_cluster):
    cluster = await start_cluster(history_days=0)
    async with table(cluster.urls) as clients:
        await play(clients)
    cluster.skip(10_000 * DAY_S)
    cluster.start_supervisor("votes")

    async def pruning_has_run():
        return not await cluster.rows(schema.seat_exits)

    await eventually(pruning_has_run)
    assert len((await match_of(clients[0]))["hands"]) == 1
