"""A seat that keeps the table waiting cannot hold it hostage."""

import orjson
import pytest

from engine.room import votes
from engine.room.snapshot import load_room, save_room
from engine.room.terms import Clocks
from tests.engine.room.rig import DISCARD_3M, ONE_WINNER, TWO_WINNERS, Table, frames_of, refused, stack_huashui

PASS = {"do": "pass"}
CLOCKS = Clocks(stall_s=100)


def stalled(seats=3, **fields):
    """The table, the seat that it waits for, and the others."""
    table = Table.started(seats, clocks=CLOCKS, **fields)
    staller = table.room.hand.waiting()[0]
    return table, staller, [seat for seat in range(seats) if seat != staller]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_staller_counts_as_agreeing_and_cannot_refuse(seats):
    table, staller, others = stalled(seats)
    stalls_at = table.now + 100
    table.send(others[0], "dissolve")
    for seat in others[1:2]:
        table.vote(seat, True)
    assert votes.verdict_due_at(table.room, table.room.vote) == stalls_at
    assert table.frame(staller)["stall"] == {"table": stalls_at, "you": stalls_at}
    assert table.frame(others[0])["stall"] == {"table": stalls_at, "you": None}
    table.wait(99.5)
    assert refused(table.count_stallers) == "stale"
    table.twin().vote(staller, False)

    table.wait(0.5)
    assert refused(table.vote, staller, False) == "stalling"
    for seat in others[2:]:
        assert refused(table.vote, seat, False) == "stale"
    table.count_stallers()
    assert table.room.reason == "dissolved"


def test_a_staller_who_has_acted_may_refuse_the_same_vote():
    table, staller, others = stalled()
    table.wait(100)
    table.send(others[0], "dissolve")
    assert table.move(staller).listed
    table.vote(others[1], True)
    assert refused(table.count_stallers) == "stale"
    table.vote(staller, False)
    assert table.verdict().events == [{"e": "vote_failed", "seat": staller}]


def test_any_other_refusal_still_ends_the_vote():
    table, _, others = stalled()
    table.wait(100)
    table.send(others[0], "dissolve")
    table.vote(others[1], False)
    assert refused(table.count_stallers) == "stale"
    table.verdict()
    assert (table.room.phase, table.room.vote) == ("playing", None)


def test_dropping_returning_and_a_refused_move_are_not_acting():
    table, staller, others = stalled()
    table.wait(90)
    table.drop(staller)
    table.come_back(staller)
    refused(table.move, staller, {"do": "juggle"})
    table.send(staller, "dissolve")
    table.vote(others[0], False)
    table.wait(10)
    table.send(others[0], "dissolve")
    assert refused(table.vote, staller, False) == "stalling"


def test_not_getting_ready_is_stalling_from_the_hands_end():
    table = Table.started(clocks=CLOCKS)
    table.wait(90)
    table.finish_hand()
    table.send(0, "ready")
    table.send(1, "ready")
    table.send(0, "dissolve")
    table.vote(1, True)
    table.wait(99)
    assert refused(table.count_stallers) == "stale"
    table.wait(1)
    assert refused(table.vote, 2, False) == "stalling"
    table.count_stallers()
    assert (table.room.reason, table.room.charged) == ("dissolved", True)


def test_bots_follow_a_person_and_a_staller():
    table = Table.started(3, bots=1, clocks=CLOCKS).finish_hand()
    table.send(0, "ready")
    table.wait(100)
    table.send(0, "dissolve")
    table.count_stallers()
    assert table.room.reason == "dissolved"


def test_a_long_outage_starts_the_clock_afresh():
    table, staller, others = stalled()
    table.wait(1000)
    table.tell("resume", long=True)
    table.wait(99)
    table.send(others[0], "dissolve")
    table.vote(others[1], True)
    assert refused(table.count_stallers) == "stale"
    table.vote(staller, False)


def test_the_proposer_sees_the_same_whichever_seat_was_asked(monkeypatch):
    dealer, winner, idle, other = ONE_WINNER
    seen = []
    for asked, hands in ((1, (dealer, winner, idle, other)), (2, (dealer, idle, winner, other))):
        stack_huashui(monkeypatch, *hands)
        table = Table.started(4, clocks=CLOCKS)
        table.move(0, DISCARD_3M)
        assert table.room.hand.waiting() == [asked]
        table.wait(100)
        table.send(0, "dissolve")
        assert refused(table.vote, asked, False) == "stalling"
        assert refused(table.count_stallers) == "stale"
        seen.append([table.frame(0), table.frame(3)])
        table.vote(3, True)
        table.count_stallers()
        assert table.room.reason == "dissolved"
    assert seen[0] == seen[1]


def test_a_hidden_pass_changes_no_other_frame_and_no_other_clock(monkeypatch):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    table = Table.started(4, clocks=CLOCKS)
    table.move(0, DISCARD_3M)
    table.send(0, "dissolve")
    before = frames_of(table.room)
    table.wait(5)
    assert table.move(1, PASS).told == [1]
    assert [old == new for old, new in zip(before, frames_of(table.room), strict=True)] == [True, False, True, True]


def fail_a_vote(table):
    table.send(0, "dissolve")
    table.vote(1, False)
    table.verdict()
    return table.room.seat(0).may_propose_at - table.now


def test_a_proposers_wait_doubles_within_a_hand():
    table = Table.started(clocks=Clocks(stall_s=10_000))
    for wait_s in (30, 60, 120):
        assert fail_a_vote(table) == wait_s
        table.wait(wait_s - 1)
        assert refused(table.send, 0, "dissolve") == "vote_too_soon"
        table.wait(1)
    table.finish_hand().deal()
    assert fail_a_vote(table) == 30


def as_released(table):
    """Its room, from a snapshot without any of the fields that revision 2 added."""
    saved = orjson.loads(save_room(table.room))
    for key in ("revision", "moved_at", "kept", "kicked", "kick_ids"):
        del saved[key]
    for seat in filter(None, saved["seats"]):
        del seat["awaited_since"], seat["awaited_ask"], seat["failed_votes"]
    table.room, table.journal = load_room(snapshot := orjson.dumps(saved)), []
    return snapshot


def test_an_earlier_releases_journal_replays_by_its_own_rules_until_the_room_is_revised():
    table = Table("laomazi", people=0, clocks=Clocks(stall_s=10))
    table.join("p0", name="电脑2")
    table.join("p1")
    snapshot = as_released(table)
    table.send(0, "add_bot")
    table.deal().finish_hand()
    table.send(0, "ready")
    for _ in range(2):
        table.wait(30)
        assert fail_a_vote(table) == 30
    assert table.room.seat(2).name == "电脑2"

    table.tell("revise", revision=2, stall_s=50)
    assert refused(table.tell, "revise", revision=2, stall_s=50) == "stale"
    table.wait(49)
    assert fail_a_vote(table) == 30
    table.wait(30)
    table.send(0, "dissolve")
    assert refused(table.vote, 1, False) == "stalling"
    assert save_room(table.replayed(snapshot, 0)) == save_room(table.room)
