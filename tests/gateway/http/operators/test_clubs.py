"""Clubs, their funds and their rooms, as operators see and change them."""

from collections import Counter
from urllib.parse import quote

import pytest

from cluster.store import schema
from deploy.client import Refused
from tests.clubs.rig import found, unseated
from tests.gateway.http.operators.rig import download, every
from tests.support.operating import attempt, get, post
from tests.support.playing import play


async def totals(cluster, path):
    """Over two days, since midnight may pass during a test."""
    days = (await get(cluster, f"{path}?days=2"))["days"]
    return sum((Counter({name: day[name] for name in day.keys() - {"day"}}) for day in days), Counter())


async def test_clubs_are_found_and_rooms_show_their_host_or_club(audited):
    club = await found(audited, spectators=True, auto_play_s=600)
    host, [sitter, applicant, _] = await audited.player("Émile"), club.members
    other = await host.create_club("100% Ωmega")
    await applicant.club(other.id).apply()
    await club.club.post(f"/members/{sitter.player_id}/remark", remark="a private remark")
    code = await club.sit(sitter)
    hosted = (await host.request("POST", "/rooms", {"game": "laomazi", "sit": False}))["code"]

    async def clubs(query):
        return [each["id"] for each in await every(audited, "clubs", query)]

    async def rooms(query):
        return [each["code"] for each in await every(audited, "rooms", query)]

    assert await clubs("limit=1") == [other.id, club.id]
    for words in (club.id, f"club-{club.id}", "老友", "圈主", club.owner.player_id):
        assert await clubs(f"q={quote(words)}") == [club.id], words
    assert (
        await clubs("q=%25") == await clubs(f"q={quote('ωMEGA')}") == await clubs(f"q={quote('émile')}") == [other.id]
    )
    assert await clubs("q=m0") == await clubs("show=suspended") == await clubs("show=closed") == []
    assert await rooms(f"club={club.id}") == await rooms(f"q={club.id}") == await rooms(f"q={quote('老友')}") == [code]
    assert await rooms(f"q={host.player_id}") == [hosted]
    assert await rooms(f"club={other.id}") == []

    shown = await get(audited, f"/clubs/{club.id}")
    assert [shown[key] for key in ("members", "tables", "cards", "held")] == [4, 1, 30, 3]
    assert shown["owner"] == {"player": club.owner.player_id, "name": "圈主"}
    members = (await get(audited, f"/clubs/{club.id}/members"))["members"]
    assert [member["name"] for member in members] == ["圈主", "m0", "m1", "m2"]
    assert "private" not in str(members)
    assert (await get(audited, f"/clubs/{other.id}"))["members"] == 1
    theirs = (await get(audited, f"/players/{applicant.player_id}"))["clubs"]
    assert [(each["name"], each["role"]) for each in theirs] == [("老友会", "member"), ("100% Ωmega", "applicant")]

    terms = ("host", "for_others", "club", "payer", "spectators", "auto_play_s")
    table, room = await get(audited, f"/rooms/{code}"), await get(audited, f"/rooms/{hosted}")
    named = {"id": club.id, "name": "老友会"}
    assert [table[key] for key in terms] == [None, False, named, f"club-{club.id}", True, 600]
    named = {"player": host.player_id, "name": "Émile"}
    assert [room[key] for key in terms] == [named, True, None, host.player_id, False, None]


async def test_a_fund_is_read_with_what_is_deferred_and_its_entries_are_named_everywhere(audited):
    club = await found(audited)
    path, fund = f"/clubs/{club.id}", f"club-{club.id}"
    match = (await club.play_a_match(*club.members))["match"]
    assert await audited.rows(schema.deferred)
    assert [(each["cards"], each["held"]) for each in await every(audited, "clubs", "")] == [(27, 0)]

    assert await attempt(audited, f"{path}/cards", amount=-28, reason="too many") == (402, "insufficient_cards")
    assert await attempt(audited, f"/players/{fund}/cards", amount=-28, reason="a fund") == (404, "player_not_found")
    assert await attempt(audited, "/clubs/0000000/cards", amount=1, reason="none") == (404, "club_not_found")
    await club.owner.follow_hall(club.id)
    for url in audited.urls:
        assert await attempt(audited, f"{path}/cards", "key", url, amount=8, reason="a prize") == (200, {"cards": 35})
    await club.owner.wait(lambda: club.owner.hall["cards"] == 35)
    await club.club.post("/close")
    assert await post(audited, f"{path}/cards", amount=-35, reason="closed") == {"cards": 0}

    entries = (await get(audited, f"{path}/statement"))["entries"]
    assert [entry["kind"] for entry in entries] == ["correct", "grant", "charge", "hold", "deposit"]
    assert entries[-1]["by"]["name"] == "圈主"
    given, _ = (await get(audited, f"/players/{club.owner.player_id}/statement"))["entries"]
    assert given["club"] == {"id": club.id, "name": "老友会"}
    charged = (await get(audited, f"/rooms/{match}"))["ledger"]
    assert {(entry["name"], entry["club"]) for entry in charged} == {("老友会", club.id)}
    assert [(row["kind"], row["name"], row["club"]) for row in (await download(audited, "ledger.csv"))[:3]] == [
        ("grant", "圈主", ""),
        ("give", "圈主", club.id),
        ("deposit", "老友会", club.id),
    ]
    assert len(await download(audited, f"ledger.csv?player={fund}")) == 5

    cards = {"cards_used": 3, "cards_granted": 8, "cards_corrected": 35}
    assert await totals(audited, f"{path}/usage") == {**cards, "cards_deposited": 30, "matches": 1, "players": 3}
    # The owner's own 40 cards were a grant, and the 30 of them that went into the fund are not another.
    assert (await totals(audited, "/usage"))["cards_granted"] == 48
    log = (await get(audited, f"/log?target={club.id}"))["entries"]
    assert [(entry["action"], entry["club_name"], entry["detail"]) for entry in log] == [
        ("correct_fund", "老友会", {"amount": -35, "reason": "closed"}),
        ("grant_fund", "老友会", {"amount": 8, "reason": "a prize"}),
    ]


async def test_a_suspension_empties_waiting_tables_and_lets_a_match_finish(audited):
    club = await found(audited, members=4)
    path, [*playing, waiting] = f"/clubs/{club.id}", club.members
    await club.sit(*club.members)
    await play(playing, moves=1)
    await waiting.follow_hall(club.id)

    assert await attempt(audited, f"{path}/suspend") == (400, "bad_request")
    assert await post(audited, f"{path}/suspend", reason="a complaint") == {"suspended": True}
    await waiting.wait(lambda: waiting.hall["suspended"])
    await unseated(waiting)
    with pytest.raises(Refused, match="club_suspended"):
        await club.sit(waiting)
    assert [each["id"] for each in await every(audited, "clubs", "show=suspended")] == [club.id]
    await play(playing)
    assert playing[0].state["reason"] == "finished"

    assert await post(audited, f"{path}/reinstate", reason="settled") == {"suspended": False}
    await club.sit(waiting)
    await club.club.post("/close")
    assert await attempt(audited, f"{path}/suspend", reason="too late") == (404, "club_not_found")
    log = (await get(audited, f"/log?target={club.id}"))["entries"]
    assert [(entry["action"], entry["detail"]["reason"]) for entry in log] == [
        ("reinstate_club", "settled"),
        ("suspend_club", "a complaint"),
    ]
