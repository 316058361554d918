"""Finding rooms and players, and what is shown of them."""

import json
from urllib.parse import quote

import pytest
from sqlalchemy import update

from cluster.store import schema
from deploy.benchmarks.dashboard import fill_store
from deploy.client import Refused
from engine.registry import GAMES
from tests.gateway.http.operators.rig import every
from tests.support.operating import attempt, fetch, get, post, problem, status_when
from tests.support.playing import play, table
from tests.support.raw import refusal


async def test_searches_find_what_they_should_and_pages_miss_nothing(on_both):
    await on_both.database.write(fill_store, on_both.now(), 60, 40)
    for name in ("100%_sure", "O'Brien"):
        await post(on_both, "/players", name=name, external_id=f"wx-{len(name)}")

    async def codes(query):
        return [int(room["code"]) - 100_000 for room in await every(on_both, "rooms", query)]

    async def names(words):
        return [player["name"] for player in await every(on_both, "players", f"q={quote(words)}")]

    assert await codes("limit=7") == list(range(60))
    assert await codes("show=closed") == list(range(60, 100))
    assert await codes(f"q={quote('１００ ０４２')}") == [42]
    assert await codes("q=10005") == list(range(50, 60))
    assert await codes(f"q={quote('玩家100')}&show=all") == [33, 93]
    assert await codes(f"q={quote('玩家')}&show=all") == list(range(100))
    assert await codes("q=p000000000000004") == [1]
    assert await codes(f"shard=1001&game={next(iter(GAMES))}") == [25]
    assert await names("%") == await names("_") == await names("wx-9") == ["100%_sure"]
    assert await names("o'b") == ["O'Brien"]
    # All but two of them were made in the same instant.
    assert len({player["id"] for player in await every(on_both, "players", "limit=17")}) == 182
    for query in ("q=%00", "show=some", "game=chess", "shard=x", "before=1", "limit=0"):
        assert await refusal(on_both.url, "GET", f"/admin/rooms?{query}", on_both.admin_token) == (400, "bad_request")


async def test_a_room_shows_its_seats_vote_scores_and_cards_and_each_day_its_use(on_both):
    async with table(on_both.urls, hands=8) as clients:
        await play(clients, until=lambda state: state["hand"] == 2)
        await clients[1].send({"t": "dissolve"})
        await clients[2].close()
        state = await clients[0].until(lambda state: state["vote"] and not state["seats"][2]["online"])

        room = await get(on_both, f"/rooms/{state['room']}")
        assert [seat["online"] for seat in room["seats"]] == [True, True, False]
        assert room["totals"] == [seat["score"] for seat in state["seats"]]
        assert room["vote"] == room["live"]["vote"] == state["vote"]
        assert room["live"]["phase"] == "between"
        assert (await get(on_both, f"/players/{clients[1].player_id}"))["online"]

        await post(on_both, f"/rooms/{room['id']}/end", charge=True)
    ledger = (await get(on_both, f"/rooms/{room['id']}"))["ledger"]
    assert [(entry["kind"], entry["name"], entry["amount"]) for entry in ledger] == [
        ("hold", "阿强", 3),
        ("charge", "阿强", 3),
    ]
    on_both.skip(86400)
    await post(on_both, f"/players/{clients[0].player_id}/cards", amount=-2, reason="a slip")
    today, *earlier = (await get(on_both, "/usage?days=3"))["days"]
    assert (today["cards_corrected"], today["cards_used"], today["active_players"]) == (2, 0, 0)
    expected = {"active_players": 3, "new_players": 3, "rooms": 1, "cards_used": 3, "cards_granted": 60}
    assert {name: sum(day[name] for day in earlier) for name in expected} == expected


async def test_no_answer_to_an_operator_has_a_card_of_the_hand_in_play(cluster):
    async with table(cluster.url, hands=2) as clients:
        await play(clients, moves=2)
        match, hidden = clients[0].state["match"], [card for client in clients for card in client.state["view"]["hand"]]
        club, told = await clients[0].create_club("老友会"), ""
        ids = {"players": clients[0].player_id, "clubs": club.id}
        for route in cluster.runners[0].app.router.routes():
            path = route.resource.canonical
            if route.method == "GET" and "/api/v1/admin/" in path and not path.endswith(("live", "replay")):
                path = path.format(id=ids.get(path.split("/")[4], match), other=clients[1].player_id)
                told += (await fetch(cluster.url + path, cluster.admin_token))[1].decode()
        assert match in told
        assert '"seed"' not in told
        assert not [card for card in hidden if json.dumps(card) in told]
        with pytest.raises(Refused, match="not_found"):
            await get(cluster, f"/matches/{match}/hands/1/replay")

        await play(clients, until=lambda state: state["hand"] == 2)
        replay = json.dumps(await get(cluster, f"/matches/{match}/hands/1/replay"))
        assert all(json.dumps(card) in replay for card in hidden)


async def test_a_flag_is_told_of_until_it_is_cleared(cluster):
    async with table(cluster.url) as [owner, *_]:
        code = owner.state["room"]
        await cluster.database.write(
            lambda db: db.execute(update(schema.rooms).values(flag="The rules threw KeyError"))
        )
        assert (
            problem(await status_when(cluster, lambda status: problem(status, "flagged_rooms")), "flagged_rooms")[
                "rooms"
            ]
            == 1
        )
        assert [room["code"] for room in await every(cluster, "rooms", "show=flagged")] == [code]

        cleared = await attempt(cluster, f"/rooms/{code}/clear-flag", "key")
        assert (
            cleared == await attempt(cluster, f"/rooms/{code}/clear-flag", "key") == (200, {"id": owner.state["match"]})
        )
        await status_when(cluster, lambda status: not problem(status, "flagged_rooms"))
        [entry] = (await get(cluster, f"/log?target={owner.state['match']}"))["entries"]
        assert entry["detail"] == {"room": code, "flag": "The rules threw KeyError"}
