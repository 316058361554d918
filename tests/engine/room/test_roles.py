"""The host, the payer, the seats and the viewers are four things."""

import orjson
import pytest

from engine.registry import GAMES
from engine.room import closing
from engine.room.frames import PUBLIC, state_frame
from tests.engine.room.rig import DISCARD_3M, TWO_WINNERS, Table, refused, stack_huashui


def test_the_host_has_the_hosts_rights_in_any_seat():
    table = Table(people=2, host="p1", payer="p1")

    assert refused(table.send, 0, "add_bot") == refused(table.send, 0, "dissolve") == "not_owner"
    table.drop(0), table.drop(1), table.wait(60)
    assert refused(table.tell, "evict", player="p1") == "stale"
    assert table.tell("evict", player="p0").departure.index == 0
    table.send(1, "add_bot")
    table.send(1, "leave")
    assert table.room.reason == "disbanded"


def test_a_payer_who_is_a_guest_keeps_paying_after_leaving():
    table = Table(people=2, payer="p1")

    assert table.send(1, "leave").departure.released == 0
    assert table.room.holds == {"p1": 3}


def test_a_room_needs_neither_its_host_nor_its_payer_at_the_table():
    table = Table(people=1, hands=1, host="absent", payer="a club")
    table.send(0, "leave")
    assert (table.room.phase, table.room.seats) == ("waiting", [None] * 3)

    for player in ("a", "b", "c"):
        table.join(player, free_cards=0)
    table = table.twin().finish_hand()
    assert (table.room.charged, table.room.holds, closing.paid(table.room)) == (True, {"a club": 3}, [0, 0, 0])


def public_frame(table, events=()):
    return orjson.loads(state_frame(table.room, PUBLIC, events))


@pytest.mark.parametrize("game", GAMES)
def test_the_public_viewer_gets_what_all_seats_share_and_no_more(game):
    table = Table(game)
    assert public_frame(table)["view"] is None
    table.deal()
    while table.room.phase == "playing":
        events = table.move().events
        public, seats = public_frame(table, events), [table.frame(index) for index, _ in table.room.taken()]

        assert public.pop("you") is None and not public.keys() & {"seq", "ask", "legal", "deadline"}
        assert public.pop("events") == orjson.loads(orjson.dumps([event for event in events if "to" not in event]))
        view = public.pop("view")
        assert view.keys() - {"summary"} == table.room.hand.public_view().keys()
        assert all(public.items() <= seat.items() and view.items() <= seat["view"].items() for seat in seats)


def test_a_hidden_pass_leaves_the_public_frame_as_it_was(monkeypatch):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    table = Table.started(seats=4)
    table.move(0, DISCARD_3M)
    before = public_frame(table)

    assert public_frame(table, table.move(2, {"do": "pass"}).events) == before
