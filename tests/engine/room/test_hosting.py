"""Removing guests and bots, names at the table, and a rematch's kept seats."""

import pytest

from engine.room import rematch
from engine.room.texts import distinct_name, is_line
from tests.engine.room.rig import Table, refused


def names(table):
    return [seat and seat["name"] for seat in table.frame()["seats"]]


def test_a_removed_guest_gets_the_share_back_and_cannot_return():
    table = Table(people=2, pay="split")
    departure = table.kick(1).departure
    assert (departure.reason, departure.released, table.room.holds) == ("kicked", 1, {"p0": 1})
    assert refused(table.twin().join, "p1") == "kicked"
    table.join("p2")


def test_a_removed_bot_frees_its_seat_and_a_repeat_spares_the_next():
    table = Table(people=1)
    kick = {"id": "k", "by": "p0", "seat": 1, "player": "bot-1"}
    table.send(0, "add_bot")
    assert table.tell("kick", **kick).departure is None
    assert names(table) == ["玩家p0", None, None]
    table.send(0, "add_bot")
    assert refused(table.twin().tell, "kick", **kick) == "stale"


def test_only_the_host_removes_others_and_only_before_the_start():
    table = Table(people=2)
    assert refused(table.kick, 0, by="p1") == refused(table.tell, "disband", by="p9") == "not_owner"
    assert refused(table.kick, 0) == "cannot_kick_host"
    assert refused(table.kick, 2) == refused(table.tell, "kick", id="k", by="p0", seat=7, player=None) == "seat_empty"
    assert refused(table.tell, "kick", id="k", by="p0", seat=1, player="p7") == "stale"
    started = Table.started()
    assert refused(started.kick, 1) == refused(started.tell, "disband", by="p0") == "wrong_phase"


def test_the_later_of_two_names_gets_a_suffix_bots_included():
    table = Table("baifen", people=0)
    table.join("p0", name="电脑1")
    table.send(0, "add_bot")
    table.join("p2", name="电脑1")
    table.join("p3", name="电脑1(2)")
    assert names(table) == ["电脑1", "电脑1(2)", "电脑1(3)", "电脑1(2)(2)"]


@pytest.mark.parametrize("twin", ["Li 1", "Li\u200b 1", "Li\u2065 1", "\uff2ci \uff11", "Li  1", "Li 1\ufe0f"])
def test_names_that_look_alike_are_told_apart(twin):
    assert distinct_name(twin, ["Li 1"]) == f"{twin}(2)"


def test_a_suffix_keeps_a_name_within_its_length_and_an_accent_needs_none():
    assert distinct_name("长" * 24, ["长" * 24]) == "长" * 21 + "(2)"
    assert distinct_name("Lǐ", ["Li"]) == "Lǐ"


@pytest.mark.parametrize(
    "blank", "\u2065\ufff0\U000e0000\U000e0fff\uffff\U0002ffff\ufdd0\u0378\u3164\ufffc\u200b\ufe0f"
)
def test_a_name_that_draws_nothing_is_refused(blank):
    assert not is_line(blank * 2, 24)


@pytest.mark.parametrize("new", "\U00031350\U0002ebf0\U0002b739\U000323b0\U0001fa77")
def test_characters_newer_than_pythons_tables_pass(new):
    assert is_line(new, 24)


def successor():
    """Of a match of p1, a bot, p0 and p2, opened by p0."""
    roster = [{"player": each, "name": each, "bot": each == "bot"} for each in ("p1", "bot", "p0", "p2")]
    table = Table("baifen", people=0)
    rematch.keep_seats(table.room, rematch.plan("m0", roster, 2, with_bots=False))
    table.join("p0")
    return table


def test_a_rematch_keeps_each_players_place_for_two_minutes():
    table = successor().twin()
    assert table.frame()["kept"] == {"until": table.now + 120, "names": [None, "p2", "p1", None]}
    table.join("p1")
    table.join("stranger")
    assert names(table) == ["玩家p0", None, "玩家p1", "玩家stranger"]
    table.wait(119)
    assert refused(table.join, "late") == refused(table.send, 0, "add_bot") == "room_full"
    assert refused(table.tell, "free_seats") == "stale"
    table.wait(1)
    table.twin().join("late")
    table.tell("free_seats")
    assert "kept" not in table.frame()


def test_the_host_may_give_up_a_kept_seat_and_an_outage_keeps_the_rest_afresh():
    table = successor()
    table.kick(1)
    table.wait(500)
    table.tell("resume", long=True)
    assert table.frame()["kept"] == {"until": table.now + 120, "names": [None, None, "p1", None]}
    table.join("p2")
