"""The vote to dissolve, sentence by sentence."""

from itertools import product

import pytest

from engine.room import votes
from engine.room.terms import Clocks
from tests.engine.room.rig import Table, refused

NOBODY_STALLS = Clocks(stall_s=10_000)


def proposed(seats=4, by=0, **fields):
    table = Table.started(seats, **fields)
    table.send(by, "dissolve")
    return table


def answers(table):
    return table.frame()["vote"]["answers"]


def test_any_seat_may_propose_and_so_agrees():
    for by in range(4):
        table = proposed(by=by)
        assert table.frame((by + 1) % 4)["vote"] == {
            "id": 1,
            "by": by,
            "answers": [True if seat == by else None for seat in range(4)],
            "deadlines": [None if seat == by else table.now + 300 for seat in range(4)],
        }


@pytest.mark.parametrize(("seats", "needed"), [(2, 2), (3, 3), (4, 3)])
def test_it_passes_when_three_agree_or_both_of_two(seats, needed):
    table = proposed(seats)
    for seat in range(1, needed):
        assert refused(table.verdict) == "stale"
        table.vote(seat, True)
    assert votes.verdict_due_at(table.room, table.room.vote) <= table.now
    table.verdict()
    assert [table.frame()[key] for key in ("phase", "reason", "vote")] == ["closed", "dissolved", None]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_every_order_of_answers_is_decided_by_what_comes_first(seats):
    for given in product([True, False], repeat=seats - 1):
        table, deciding = proposed(seats), given[: min(3, seats) - 1]
        for seat, agree in enumerate(given, 1):
            if seat > len(deciding) or False in given[: seat - 1]:
                assert refused(table.vote, seat, agree) == "stale"
            else:
                table.vote(seat, agree)
        table.verdict()
        assert (table.room.phase, table.room.vote) == ("closed" if all(deciding) else "playing", None)


def test_an_answer_is_final_and_names_its_vote():
    table = proposed()
    table.vote(1, True)
    assert refused(table.vote, 1, False) == refused(table.vote, 0, False) == "already_voted"
    assert refused(table.send, 2, "vote", vote=2, agree=True) == "stale"
    assert refused(Table.started().send, 2, "vote", vote=1, agree=True) == "stale"


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("offline", [False, True], ids=["silent", "offline"])
def test_after_five_minutes_the_silent_and_the_offline_agree(seats, offline):
    table = Table.started(seats)
    for seat in range(1, seats) if offline else ():
        table.drop(seat)
    # Only minutes of the vote count.
    table.wait(1000)
    table.send(0, "dissolve")
    table.wait(299.5)
    assert refused(table.verdict) == "stale"
    table.wait(0.5)
    table.verdict()
    assert table.room.reason == "dissolved"


def test_dropping_or_returning_restarts_that_seats_clock_alone():
    table = proposed()
    opened_at = table.now
    table.wait(100)
    table.drop(1)
    table.drop(2)
    table.wait(100)
    table.come_back(2)
    assert table.frame()["vote"]["deadlines"] == [None, opened_at + 400, opened_at + 500, opened_at + 300]


def test_a_newer_socket_of_a_seat_that_never_dropped_buys_no_time():
    table = proposed()
    before = table.frame()
    table.wait(100)
    assert table.come_back(1).told == []
    assert table.frame() == before


def test_a_default_is_counted_once_and_a_refusal_still_ends_the_vote():
    table = proposed(clocks=NOBODY_STALLS)
    table.wait(100)
    table.drop(2)
    table.drop(3)
    table.wait(200)
    assert table.verdict().events == [{"e": "vote_answered", "seat": 1}]
    assert refused(table.verdict) == "stale"
    table.drop(1)
    table.come_back(1)
    assert answers(table) == [True, True, None, None]
    assert refused(table.vote, 1, False) == "already_voted"

    table.come_back(3)
    table.vote(3, False)
    assert table.verdict().events == [{"e": "vote_failed", "seat": 3}]
    assert table.room.phase == "playing"


def test_the_proposer_dropping_changes_nothing():
    table = proposed()
    before = table.frame()["vote"]
    table.wait(10)
    table.drop(0)
    assert table.frame()["vote"] == before


def test_no_vote_lasts_over_fifteen_minutes():
    table = proposed(2)
    ends_at = table.now + 900
    while table.now + 200 < ends_at:
        table.wait(200)
        assert refused(table.verdict) == "stale"
        (table.drop if table.room.seat(1).online else table.come_back)(1)
    assert table.frame()["vote"]["deadlines"] == [None, ends_at]
    table.now = ends_at
    table.drop(1)
    table.verdict()
    assert table.room.reason == "dissolved"


def test_there_is_one_vote_at_a_time_and_play_goes_on():
    table = proposed(3)
    assert refused(table.send, 0, "dissolve") == refused(table.send, 1, "dissolve") == "vote_open"
    vote = table.frame()["vote"]
    table.finish_hand().deal()
    assert (table.frame()["hand"], table.frame()["vote"]) == (2, vote)


def test_a_match_that_ends_under_an_open_vote_is_finished():
    table = proposed(3, hands=1).finish_hand()
    assert (table.frame()["reason"], table.frame()["vote"]) == ("finished", None)
    assert refused(table.tell, "verdict", vote=1, answers=[True] * 3, passed=True) == "stale"


def test_a_failed_proposer_waits_thirty_seconds_and_the_others_do_not():
    table = proposed()
    table.vote(1, False)
    assert refused(table.send, 0, "dissolve") == "vote_too_soon"
    table.verdict()
    table.wait(29.5)
    assert refused(table.send, 0, "dissolve") == "vote_too_soon"

    table.send(1, "dissolve")
    table.vote(2, False)
    table.wait(0.5)
    assert [event["e"] for event in table.send(0, "dissolve").events] == ["vote_failed", "vote_opened"]
    assert (table.room.vote.id, answers(table)) == (3, [True, None, None, None])
    assert table.room.seat(1).may_propose_at == table.now + 30


def test_a_verdict_that_no_longer_holds_is_refused():
    table = proposed(3, clocks=NOBODY_STALLS)
    table.wait(300)
    late = {"vote": 1, "answers": [True] * 3, "passed": True}
    table.drop(1)
    assert refused(table.tell, "verdict", **late) == "stale"
    table.vote(1, False)
    assert refused(table.tell, "verdict", **late) == "stale"
    table.verdict()
    table.send(2, "dissolve")
    table.wait(300)
    assert refused(table.tell, "verdict", **late) == "stale"


@pytest.mark.parametrize(("seats", "bots"), [(2, 1), (3, 1), (3, 2), (4, 1), (4, 2), (4, 3)])
def test_bots_agree_once_every_person_has(seats, bots):
    table = proposed(seats, bots=bots)
    for seat in range(1, seats - bots):
        assert refused(table.verdict) == "stale"
        table.vote(seat, True)
    table.verdict()
    assert table.room.reason == "dissolved"


def test_bots_never_outvote_a_person_and_have_no_clock():
    table = proposed(4, bots=2)
    table.wait(200)
    table.drop(1)
    table.wait(200)
    assert refused(table.verdict) == "stale"
    assert table.frame()["vote"]["deadlines"][2:] == [None, None]
    table.wait(100)
    table.verdict()
    assert table.room.reason == "dissolved"


def test_a_long_outage_restarts_the_votes_clocks_and_a_short_one_does_not():
    table = proposed()
    table.vote(1, True)
    table.wait(1000)
    assert refused(table.tell, "resume", long=False) == "stale"
    table.tell("resume", long=True)
    assert table.frame()["vote"]["deadlines"] == [None, None, table.now + 300, table.now + 300]
    assert refused(table.verdict) == "stale"
