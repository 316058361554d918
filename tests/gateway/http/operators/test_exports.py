"""CSV for spreadsheets."""

import aiohttp
import pytest

from cluster.store.db.database import StoreUnavailable
from cluster.store.operators import reports
from gateway.http.operators import exports
from gateway.http.spreadsheet import as_text
from tests.gateway.http.operators.rig import download
from tests.support.operating import get, post
from tests.support.playing import play, table

NOT_TEXT = [
    "=1+1",
    "+86",
    "-x",
    "@SUM(A1)",
    "＝1+1",
    '"=1',
    "007",
    "1e5",
    "1-2",
    "3月8日",
    "Mar 1",
    "9:30 pm",
    "(5)",
    "50%",
    "TRUE",
    "#N/A",
    "'x",
]
TEXT = ["阿强", "Mei 🀄", 'a,"b"', "3fa9c2d1e0b74a65", "May", "1号桌", "e5", "a;b"]


@pytest.mark.parametrize("text", NOT_TEXT)
def test_what_a_spreadsheet_would_reinterpret_is_marked_as_text(text):
    assert as_text(text) == f"'{text}"


def test_other_text_is_left_alone_and_a_semicolon_starts_no_formula():
    assert [as_text(text) for text in TEXT] == TEXT
    assert as_text("a;=1+1") == "'a;'=1+1"


async def test_exports_hold_every_row_once(on_both, monkeypatch):
    monkeypatch.setattr(exports, "_ROWS_AT_ONCE", 2)
    assert await download(on_both, "players.csv") == []
    names = ["阿强", '=HYPERLINK("x","y")', 'a,"b"', "007", "Mei 🀄"]
    ids = [(await post(on_both, "/players", name=name, cards=2))["id"] for name in names]
    await post(on_both, f"/players/{ids[0]}/cards", amount=-1, reason="-1, by mistake")

    assert sorted(row["name"] for row in await download(on_both, "players.csv")) == sorted(map(as_text, names))
    assert [row["name"] for row in await download(on_both, "ledger.csv?days=2")] == [*map(as_text, names), "阿强"]
    own = await download(on_both, f"ledger.csv?player={ids[0]}")
    assert [(row["kind"], row["amount"], row["reason"]) for row in own] == [
        ("grant", "2", "welcome"),
        ("correct", "-1", "'-1, by mistake"),
    ]
    assert sum(int(row["cards_granted"]) for row in await download(on_both, "usage.csv?days=2")) == 10


async def test_the_ledgers_columns_sum_to_the_balances_and_players_are_filtered(on_both):
    async with table(on_both.url) as finished, table(on_both.url) as ended, table(on_both.url):
        await play(finished)
        await post(on_both, f"/rooms/{ended[0].state['match']}/end", charge=False)
        club = await ended[0].create_club("老友会")
        await club.deposit(4)
        entries, players = await download(on_both, "ledger.csv"), await download(on_both, "players.csv")

    assert {row["kind"] for row in entries} == {"grant", "hold", "release", "charge", "give", "deposit"}
    for player in [*players, {**await get(on_both, f"/clubs/{club.id}"), "id": f"club-{club.id}"}]:
        own = [row for row in entries if row["player"] == player["id"]]
        sums = [sum(int(row[column]) for row in own) for column in ("amount", "held")]
        assert sums == [int(player["cards"]), int(player["held"])]
    assert entries[0]["at"].endswith("+08:00")
    await post(on_both, f"/players/{ended[1].player_id}/ban")
    assert [row["name"] for row in await download(on_both, "players.csv?show=banned")] == ["小芳"]


async def test_half_an_export_does_not_pass_for_a_whole_one(cluster, monkeypatch):
    def first_piece_only(db, last_id, *more):
        if last_id is not None:
            raise StoreUnavailable("it went away")
        return read(db, last_id, *more)

    read = reports.players_after
    monkeypatch.setattr(reports, "players_after", first_piece_only)
    await post(cluster, "/players", name="阿强")
    with pytest.raises(aiohttp.ClientError):
        await download(cluster, "players.csv")
