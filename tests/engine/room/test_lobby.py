"""Creating a room, its price, and its seats before the start."""

import pytest

from engine.registry import GAMES
from engine.room import closing, lobby
from engine.room.terms import Clocks, price_of_seat
from engine.words import Refusal
from tests.engine.room.rig import CREATED_AT, Table, refused
from tests.support.setups import read_setup


def held(table):
    return [seat and table.room.holds.get(seat.player, 0) for seat in table.room.seats]


def test_a_room_has_eight_hands_and_its_owner_pays_unless_told():
    setup = read_setup({"game": "laomazi"})
    assert (setup.hands, setup.pay) == (8, "owner")
    assert [read_setup({"game": "laomazi", "hands": hands}).hands for hands in (1, 32)] == [1, 32]


@pytest.mark.parametrize(
    "fields",
    [
        *({"hands": hands} for hands in (0, 33, -1, 8.0, "8", True, [8])),
        *({"pay": pay} for pay in ("AA", 1, ["owner"], {})),
        *({"options": options} for options in ({"no_such": 1}, {"seats": 4}, {"seats": "2"}, [], "x")),
    ],
    ids=str,
)
def test_a_bad_setup_is_refused(fields):
    with pytest.raises(Refusal) as caught:
        read_setup({"game": "paohuzi", **fields})
    assert caught.value.code == "bad_options"


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_creator_picks_any_of_the_games_options(game):
    for option in game.options:
        for value, _ in option.choices:
            table = Table(game.id, options={option.key: value}).deal()
            assert table.frame(1)["options"][option.key] == value
            assert len(table.frame()["seats"]) == game.seats(table.frame()["options"])


@pytest.mark.parametrize(("hands", "cards"), [(1, 1), (8, 1), (9, 2), (16, 2), (17, 3), (32, 4), (None, 1)])
def test_a_seat_costs_a_card_for_each_eight_hands_or_part(hands, cards):
    assert price_of_seat(hands, 1, 8) == cards


def test_the_price_follows_its_settings():
    assert (price_of_seat(9, 3, 4), price_of_seat(None, 1, 4), price_of_seat(32, 0, 8)) == (9, 2, 0)


def test_an_owner_who_pays_holds_the_whole_price_and_guests_need_no_cards():
    table = Table(people=0, hands=9, host="owner", payer="owner")
    assert table.room.holds == {"owner": 6}

    table.join("owner", free_cards=0)
    table.join("guest", free_cards=0)
    assert held(table) == [6, 0, None]


def test_a_pot_is_priced_as_eight_hands_whatever_is_asked():
    table = Table("huashui", hands=32)
    assert (held(table), table.frame()["hands"]) == ([4, 0, 0, 0], None)


def test_in_a_split_room_each_holds_a_share_or_cannot_sit():
    table = Table(people=0, hands=16, pay="split")
    for player in ("owner", "guest"):
        assert refused(table.join, player, free_cards=1) == "insufficient_cards"
        table.join(player, free_cards=2)
    assert held(table) == [2, 2, None]


def test_a_player_has_one_seat_and_a_full_room_takes_nobody():
    assert refused(Table(people=2).join, "p1") == "already_seated"
    assert refused(Table().join, "late") == "room_full"
    assert refused(Table().deal().join, "late") == "room_full"


@pytest.mark.parametrize("command", ["dissolve", "leave"])
def test_the_owner_disbands_alone_and_for_free(command):
    table = Table(pay="split")
    table.send(0, command)
    assert [table.frame(2)[key] for key in ("phase", "reason", "paid")] == ["closed", "disbanded", [0, 0, 0]]


def test_a_guest_may_leave_but_not_disband():
    table = Table(pay="split")
    assert refused(table.send, 1, "dissolve") == "not_owner"
    table.send(1, "ready", entropy="gone with the guest")
    departure = table.send(1, "leave").departure

    assert (departure.seat.player, departure.released, departure.reason) == ("p1", 1, "left")
    assert table.frame()["seats"][1] is None
    table.join("next")
    assert (table.frame()["seats"][1]["player"], table.frame()["seats"][1]["ready"]) == ("next", False)
    assert table.frame()["deal"]["entropy"] == [None] * 3


def test_seq_goes_on_rising_for_a_guest_who_sits_down_again():
    table = Table()
    table.send(1, "ready")
    seq = table.frame(1)["seq"]
    table.send(1, "leave")
    table.join("p1")
    assert table.frame(1)["seq"] > seq


def test_nobody_leaves_or_adds_a_bot_after_the_start():
    for table in (Table().deal(), Table().finish_hand()):
        assert {refused(table.send, seat, kind) for seat in (0, 1) for kind in ("leave", "add_bot")} == {"wrong_phase"}


def test_an_unstarted_room_closes_after_an_hour_for_free():
    table = Table()
    table.wait(3599.9)
    assert refused(table.tell, "lapse") == "stale"
    table.now = CREATED_AT + 3600
    table.tell("lapse")
    assert (table.frame()["reason"], table.frame()["paid"]) == ("expired", [0, 0, 0])


def test_the_hour_never_fires_once_play_has_started():
    table = Table()
    table.wait(3599)
    table.deal().wait(10**6)
    assert closing.lapses_at(table.room) is None
    assert refused(table.tell, "lapse") == "stale"
    assert refused(table.finish_hand().tell, "lapse") == "stale"


@pytest.mark.parametrize(("away_s", "removed"), [(59.9, False), (60, True), (60.1, True)])
def test_a_guest_offline_for_a_minute_loses_the_seat(away_s, removed):
    table = Table()
    table.wait(500)
    table.drop(1)
    table.wait(away_s)
    if removed:
        assert table.tell("evict", player="p1").departure.reason == "offline"
    else:
        assert refused(table.tell, "evict", player="p1") == "stale"
    assert (table.frame()["seats"][1] is None) == removed


def test_an_eviction_that_arrives_after_the_guest_is_refused_and_the_grace_starts_again():
    table = Table()
    table.drop(1)
    table.wait(61)
    table.come_back(1)
    assert refused(table.tell, "evict", player="p1") == "stale"
    table.drop(1)
    assert lobby.evicts_at(table.room, 1) == table.now + 60


def test_the_grace_of_a_guest_who_never_connects_runs_from_joining():
    table = Table(people=1)
    table.wait(100)
    table.join("absent", online=False)
    assert lobby.evicts_at(table.room, 1) == table.now + 60


@pytest.mark.parametrize(
    ("table", "seat"),
    [(Table, 0), (lambda: Table(clocks=Clocks(lobby_grace_s=None)), 1), (Table.started, 1)],
    ids=["the owner", "a guest, by the setting", "anyone after the start"],
)
def test_some_keep_their_seats_while_offline(table, seat):
    table = table()
    table.drop(seat)
    table.wait(3000)
    assert refused(table.tell, "evict", player=f"p{seat}") == "stale"
    assert table.frame(2)["seats"][seat]["online"] is False


def test_only_the_owner_of_an_owner_pays_room_adds_bots_to_free_seats():
    assert refused(Table(people=2).send, 1, "add_bot") == "not_owner"
    assert refused(Table(people=2, pay="split").send, 0, "add_bot") == "bots_need_owner_pay"
    assert refused(Table().send, 0, "add_bot") == "room_full"


def test_bots_are_marked_and_always_ready():
    table = Table(people=1)
    table.send(0, "ready")
    table.send(0, "add_bot")
    assert table.room.phase == "waiting"
    table.send(0, "add_bot")
    assert table.room.phase == "playing"

    table.finish_hand()
    assert [(seat["bot"], seat["ready"]) for seat in table.frame()["seats"]] == [(False, False), *[(True, True)] * 2]
    table.send(0, "ready")
    assert (table.room.phase, held(table)) == ("playing", [3, 0, 0])
