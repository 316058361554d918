"""Hands from ready to settlement, the one clock on a move, and the fair deal."""

import tracemalloc
from hashlib import sha256

import orjson
import pytest

import engine
from engine.registry import GAMES
from engine.room import play
from engine.verify import verify
from tests.engine.room.rig import (
    CODE,
    DISCARD_3M,
    ONE_WINNER,
    TWO_WINNERS,
    WINNER_AND_PUNG,
    Table,
    frames_of,
    refused,
    stack_huashui,
)

PASS = {"do": "pass"}


def scores(table):
    return [seat["score"] for seat in table.frame()["seats"]]


def claimed(monkeypatch, hands):
    stack_huashui(monkeypatch, *hands)
    table = Table("huashui").deal()
    table.move(0, DISCARD_3M)
    return table


@pytest.mark.parametrize("game", [name for name, game in GAMES.items() if not game.plays_pot])
def test_a_room_settles_each_of_its_hands_and_then_closes(game):
    table = Table(game, hands=3)
    assert set(scores(table)) == {0}
    for number in (1, 2, 3):
        assert (table.frame()["hand"], table.frame()["hands"]) == (number, 3)
        table.finish_hand()
        assert table.frame()["view"]["summary"] == table.records[-1]["summary"]
        assert table.room.phase == ("between" if number < 3 else "closed")

    assert scores(table) == [sum(each) for each in zip(*(r["result"]["scores"] for r in table.records), strict=True)]
    assert min(scores(table)) < 0 == sum(scores(table))
    assert (table.frame()["reason"], table.frame()["hand"]) == ("finished", 3)
    assert [r["deal"]["dealer"] for r in table.records[1:]] == [r["result"]["next_dealer"] for r in table.records[:-1]]
    assert [r["carry"] for r in table.records[1:]] == [r["result"]["carry"] for r in table.records[:-1]]


def test_huashui_plays_until_its_pot_ends():
    table = Table("huashui", hands=1, options={"base": 3})
    while table.room.phase != "closed":
        table.finish_hand()

    assert len(table.records) > 1
    assert [bool(record["result"]["match_over"]) for record in table.records].index(True) == len(table.records) - 1
    assert scores(table) == table.records[-1]["result"]["final"]
    assert min(scores(table)) == -300
    assert (table.frame()["reason"], table.frame()["paid"]) == ("finished", [4, 0, 0, 0])


def test_each_hand_starts_only_when_every_seat_is_ready():
    table = Table(people=2).deal()
    assert table.room.phase == "waiting"
    table.join("p2")
    table.send(2, "ready")
    assert refused(table.send, 0, "ready") == "wrong_phase"

    table.finish_hand()
    for seat in (0, 1, 1):
        table.send(seat, "ready")
        assert table.room.phase == "between"
    table.send(2, "ready")
    assert (table.room.phase, table.frame()["hand"]) == ("playing", 2)


def test_commands_for_what_has_passed_are_stale():
    table = Table().deal()
    mover = table.room.hand.waiting()[0]
    ask, move = table.room.seat(mover).ask, play.suggest(table.room, mover)
    assert refused(table.send, mover, "move", ask=ask, move=move, room="111111") == "stale"
    assert refused(table.send, mover, "move", ask=ask, move=move, hand=2) == "stale"
    table.send(mover, "move", ask=ask, move=move, room=CODE, hand=1)
    assert refused(table.send, mover, "move", ask=ask, move=move) == "stale"
    assert refused(table.move, mover, move) == "not_your_turn"
    assert refused(table.finish_hand().send, 0, "ready", hand=1) == "stale"
    assert refused(table.move, 0, move) == "wrong_phase"


@pytest.mark.parametrize("game", GAMES)
def test_nothing_is_played_for_a_person_who_is_offline(game):
    table = Table(game).deal()
    while table.room.phase == "playing":
        index = table.room.hand.waiting()[0]
        seat, before = table.room.seat(index), table.frame(index)
        table.drop(index)
        table.wait(3600)
        assert refused(table.tell, "time_out", seat=index) == "stale"
        assert refused(table.tell, "bot_move", seat=index, ask=seat.ask, move=before["legal"][0]) == "stale"
        table.come_back(index)
        assert {**table.frame(index), "seq": 0} == {**before, "seq": 0}
        table.move(index)


def test_word_of_an_older_socket_is_ignored():
    table = Table.started()
    table.come_back(1)
    assert refused(table.tell, "presence", player="p1", connection=0, online=False) == "stale"
    assert refused(table.tell, "presence", player="stranger", connection=9, online=True) == "stale"


def test_several_winners_have_ten_seconds_and_only_they_are_told(monkeypatch):
    table = claimed(monkeypatch, TWO_WINNERS)
    assert [frame.get("deadline") for frame in frames_of(table.room)] == [None, table.now + 10, table.now + 10, None]
    table.wait(9.5)
    table.move(1, table.frame(1)["legal"][0])
    assert refused(table.tell, "time_out", seat=2) == "stale"
    assert table.frame(2)["deadline"] == table.now + 0.5

    table.wait(0.5)
    assert refused(table.tell, "time_out", seat=1) == "stale"
    table.tell("time_out", seat=2)
    [record] = table.records
    assert record["moves"][-1] == {"seat": 2, **PASS}
    assert [score > 0 for score in record["result"]["scores"]] == [False, True, False, False]


def test_a_lone_winner_has_no_clock(monkeypatch):
    table = claimed(monkeypatch, ONE_WINNER)
    table.wait(10**5)
    assert table.frame(1)["legal"] and "deadline" not in table.frame(1)
    assert refused(table.tell, "time_out", seat=1) == "stale"


def test_any_outage_gives_a_timed_choice_its_whole_time_again(monkeypatch):
    table = claimed(monkeypatch, TWO_WINNERS)
    table.wait(11)
    assert table.tell("resume", long=False).told == [1, 2]
    assert refused(table.tell, "time_out", seat=1) == "stale"
    assert table.frame(1)["deadline"] == table.now + 10


def test_a_hidden_pass_shows_in_no_other_frame(monkeypatch):
    table = claimed(monkeypatch, WINNER_AND_PUNG)
    before = frames_of(table.room)
    assert table.move(2, PASS).told == [2]
    assert [frame == earlier for frame, earlier in zip(frames_of(table.room), before, strict=True)] == [1, 1, 0, 1]


def test_a_bot_is_given_its_own_view_alone(monkeypatch):
    table, given = Table.started(bots=2), []
    bot = table.room.game.bot
    monkeypatch.setattr(type(table.room.game), "bot", lambda _, *shown: given.append(shown) or bot(*shown))
    while table.room.phase == "playing":
        frame = table.frame(table.room.hand.waiting()[0])
        play.suggest(table.room, frame["you"])
        assert orjson.loads(orjson.dumps(given[-1])) == [frame["view"], frame["legal"]]
        table.move()


@pytest.mark.parametrize("game", GAMES)
def test_the_commitment_comes_first_and_the_seed_only_after_the_hand(game):
    table, seeds = Table(game), set()
    for number in (1, 2):
        promised, shown = table.frame()["deal"]["commitment"], []
        entropy = [f"运气{number}", *[None] * (len(table.room.seats) - 1)]
        table.send(0, "ready", entropy=entropy[0])
        table.send(0, "ready", entropy="a second thought")
        table.deal()
        while table.room.phase == "playing":
            shown.append(frames_of(table.room))
            assert shown[-1][1]["deal"] == {"commitment": promised, "entropy": entropy}
            table.move()

        revealed = table.frame()["revealed"]
        assert revealed == {"hand": number, "commitment": promised, "seed": revealed["seed"], "entropy": entropy}
        assert sha256(revealed["seed"].encode()).hexdigest() == promised
        assert revealed["seed"] not in str(shown) and table.room.terms.secret not in str([shown, table.records])
        assert [finding.mismatches for finding in verify(table.records[-1])] == [[]]
        seeds.add(revealed["seed"])
    assert len(seeds) == 2


@pytest.mark.parametrize("game", GAMES)
def test_any_seats_entropy_changes_the_deck_and_can_change_the_first_dealer(game):
    deals = []
    for attempt in range(12):
        table = Table(game)
        table.send(attempt % len(table.room.seats), "ready", entropy=str(attempt))
        deals.append(orjson.loads(table.deal().room.deal))
    assert len({str(sorted(map(sorted, deal["hands"]))) for deal in deals}) == len(deals)
    assert len({deal["dealer"] for deal in deals}) > 1
    assert Table(game).deal().room.deal == Table(game).deal().room.deal != Table(game, secret="other").deal().room.deal


def test_a_client_can_send_nothing_that_stacks_a_deal():
    plain, stacked = Table().deal(), Table()
    for seat in range(3):
        stacked.send(seat, "ready", seed="0" * 64, deal={"dealer": 1}, secret="x")
    assert stacked.room.deal == plain.room.deal
    assert refused(stacked.send, 0, "end", charge=False) == refused(stacked.send, 0, "bot_move") == "bad_frame"


def test_a_deal_leaves_no_encoders_buffer_in_the_room():
    tracemalloc.start()
    try:
        table = Table.started()
        held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, f"{engine.__path__[0]}/*")])
    finally:
        tracemalloc.stop()
    assert len(table.room.deal) <= max(trace.size for trace in held.traces) < 4000
