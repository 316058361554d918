"""R24: the bot plays for a person who lets the clock run out, and shows nothing by it."""

import pytest

from engine.registry import GAMES
from engine.replay import replay
from engine.room import auto_play
from engine.room.snapshot import save_room
from tests.engine.room.rig import DISCARD_3M, TWO_WINNERS, Table, all_of, frames_of, refused, stack_huashui


def step_in(table, index):
    return table.apply(None, auto_play.choose(table.room, index))


def marks(table):
    return [seat.get("auto", False) for seat in table.frame()["seats"]]


def test_nothing_is_played_in_a_room_that_did_not_ask_or_has_not_started():
    table = Table.started()
    table.wait(10_000)
    assert refused(step_in, table, table.room.hand.waiting()[0]) == "stale"
    assert refused(table.send, 0, "auto", on=True) == "auto_play_off"
    assert not any("auto_at" in frame or "auto_play_s" in frame for frame in frames_of(table.room))

    lobby = Table(auto_play_s=10)
    lobby.wait(1000)
    assert refused(lobby.tell, "auto_play", seat=0, ask=0, move=None) == "stale"
    assert refused(lobby.send, 0, "auto", on=True) == "wrong_phase"
    assert refused(lobby.send, 0, "auto", on="no") == "bad_frame"


def test_the_bot_steps_in_when_the_time_is_up_and_plays_until_the_player_takes_over():
    table = Table.started(auto_play_s=30, hands=3)
    slow, start = table.room.hand.waiting()[0], (save_room(table.room), len(table.journal))
    table.wait(29.9)
    table.drop(slow)
    table.come_back(slow)
    assert refused(step_in, table, slow) == "stale"
    table.wait(0.1)
    assert step_in(table, slow).events[0] == {"e": "auto_on", "seat": slow}
    assert marks(table) == [index == slow for index in range(3)]

    while table.room.phase == "playing":
        mover = table.room.hand.waiting()[0]
        step_in(table, slow) if mover == slow else table.move(mover)
        assert all_of(table.twin().room) == all_of(table.room)
    [record] = table.records
    assert record["auto"] == [number for number, move in enumerate(record["moves"]) if move["seat"] == slow]
    assert [number - 1 for number, step in enumerate(replay(record)["steps"]) if step.get("auto")] == record["auto"]
    step_in(table, slow)
    assert table.room.seat(slow).ready

    table.send(slow, "auto", on=False)
    assert (marks(table), "auto" in table.finish_hand().records[1]) == ([False] * 3, False)
    table.wait(30)
    assert [event["e"] for event in step_in(table, 0).events] == ["auto_on", "ready"]
    assert all_of(table.replayed(*start)) == all_of(table.room)


@pytest.mark.parametrize(("long", "given_s"), [(False, 30), (True, 30 + auto_play.RECONNECT_S)])
def test_an_outage_starts_the_clock_afresh(long, given_s):
    table = Table.started(auto_play_s=30)
    slow = table.room.hand.waiting()[0]
    table.wait(500)
    table.tell("resume", long=long)
    assert table.frame(slow)["auto_at"] == table.now + given_s
    assert refused(step_in, table, slow) == "stale"


def test_a_turn_that_comes_to_a_player_whom_the_cluster_has_cut_off_waits_for_them():
    table = Table.started(auto_play_s=5)
    for index in range(3):
        table.tell("excuse", seat=index)
    table.move()
    assert table.frame(table.room.hand.waiting()[0])["auto_at"] == table.now + auto_play.RECONNECT_S + 5


def test_a_hidden_answer_leaves_no_mark_and_reaches_no_other_viewer(monkeypatch):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    table = Table.started(4, auto_play_s=5)
    table.move(0, DISCARD_3M)
    before = frames_of(table.room)
    table.wait(5)
    effects = table.tell("auto_play", seat=1, ask=table.room.seat(1).ask, move={"do": "pass"})
    assert (effects.told, effects.public, effects.events[0]["e"]) == ([1], False, "timed_out")
    assert [frames_of(table.room)[index] for index in (0, 2, 3)] == [before[index] for index in (0, 2, 3)]


@pytest.mark.parametrize("game", GAMES)
def test_a_table_of_sleepers_is_played_on_and_a_mark_comes_only_with_a_move_that_all_see(game):
    table = Table(game, auto_play_s=1, hands=2).deal()
    while table.room.phase == "playing":
        table.wait(1)
        mover = table.room.hand.waiting()[0]
        was_marked, twin = table.room.seat(mover).auto, table.twin()
        plain = twin.move(mover, auto_play.choose(table.room, mover).move).events
        step_in(table, mover)
        if table.room.seat(mover).auto and not was_marked:
            assert any(event.get("seat") == mover and "to" not in event for event in plain)
    assert any(marks(table))
    assert table.records[0]["auto"] == list(range(len(table.records[0]["moves"])))
