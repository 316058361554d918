"""Early ends, and what they cost."""

from hashlib import sha256

import pytest

from engine.registry import GAMES
from engine.room import closing, lobby
from tests.engine.room.rig import Table, refused


def abandon(table):
    for index, _ in table.room.people():
        table.drop(index)
    table.wait(86400)
    table.tell("lapse")


ENDS = {"dissolved": Table.dissolve, "abandoned": abandon, "operator": lambda table: table.tell("end", charge=True)}


@pytest.mark.parametrize("reason", ENDS)
@pytest.mark.parametrize(("pay", "price"), [("owner", [6, 0, 0]), ("split", [2, 2, 2])])
def test_an_early_end_is_free_until_the_first_hand_is_settled_and_then_costs_all(reason, pay, price):
    first, between, second = (Table(pay=pay, hands=16).deal() for _ in range(3))
    first.move()
    between.finish_hand()
    second.finish_hand().deal()
    for table, paid in ((first, [0, 0, 0]), (between, price), (second, price)):
        assert closing.paid(table.room) == [0, 0, 0]
        ENDS[reason](table)
        assert (table.frame(1)["reason"], table.frame(1)["paid"]) == (reason, paid)


@pytest.mark.parametrize("game", GAMES)
def test_sums_a_room_dissolved_after_any_move_keeps_its_finished_hands_and_voids_the_other(game):
    """Every position of a second hand, and so every phase that the bots reach."""
    table = Table(game).finish_hand().deal()
    standing = [
        score * table.room.game.stake(table.room.terms.options) for score in table.records[0]["result"]["scores"]
    ]
    while table.room.phase == "playing":
        twin, promised = table.twin(), table.frame()["deal"]["commitment"]
        twin.dissolve()
        for index, _ in twin.room.taken():
            frame = twin.frame(index)
            assert ([seat["score"] for seat in frame["seats"]], frame["legal"]) == (standing, [])
            assert (frame["revealed"]["hand"], sha256(frame["revealed"]["seed"].encode()).hexdigest()) == (2, promised)
        assert closing.voided_hand(twin.room) == frame["revealed"]
        assert (twin.records, sum(standing)) == ([], 0)
        table.move()


def test_no_hand_is_void_between_hands_and_the_next_seed_stays_secret():
    table = Table().finish_hand()
    next_seed = table.room.seed
    table.dissolve()
    assert closing.voided_hand(table.room) is None
    assert next_seed not in str(table.frame())


def test_a_room_is_abandoned_a_day_after_its_last_person_dropped():
    table = Table.started(bots=1)
    table.drop(0)
    table.wait(10**6)
    assert refused(table.tell, "lapse") == "stale"
    table.drop(1)
    table.wait(86399)
    assert refused(table.tell, "lapse") == "stale"
    table.come_back(0)
    table.drop(0)
    table.wait(86399)
    assert refused(table.tell, "lapse") == "stale"
    table.wait(1)
    table.tell("lapse")
    assert table.room.reason == "abandoned"


def test_an_operator_may_end_any_room_and_waive_its_price():
    lobby_room, played = Table(), Table().finish_hand()
    lobby_room.tell("end", charge=True)
    played.tell("end", charge=False)
    for table in (lobby_room, played):
        assert (table.frame()["reason"], table.frame()["paid"]) == ("operator", [0, 0, 0])


def test_a_closed_room_takes_no_command():
    table = Table(hands=1).finish_hand()
    assert {refused(table.send, 0, kind) for kind in ("ready", "leave", "add_bot", "dissolve")} == {"stale"}
    assert refused(table.tell, "end", charge=True) == refused(table.join, "late") == refused(table.drop, 0) == "stale"


def test_a_long_outage_restarts_the_hour_the_grace_and_the_day():
    waiting, left = Table(), Table.started()
    waiting.drop(1)
    for seat in range(3):
        left.drop(seat)
    for table in (waiting, left):
        table.wait(10**5)
        assert refused(table.tell, "resume", long=False) == "stale"
        table.tell("resume", long=True)
    assert (closing.lapses_at(waiting.room), lobby.evicts_at(waiting.room, 1)) == (waiting.now + 3600, waiting.now + 60)
    assert closing.lapses_at(left.room) == left.now + 86400
