"""Every picture and figure in the rulebook of 打百分 is what the engine says."""

import pytest

from engine.baifen import GAME
from engine.baifen.cards import BIG_JOKER, DECK, KITTY_SIZE, POINTS, beats, points_in, winning_place
from engine.baifen.scoring import OUTCOMES, find_outcome
from engine.baifen.tricks import off_suit
from tests.rulebook.examples import check, examples_of, rows_of

CATCHES = range(0, 101, 5)


def check_outcome(example):
    kept = example.given("kept")

    def fitting(contract):
        found = {points: find_outcome(contract, points, kept) for points in CATCHES}
        return {points: row for points, row in found.items() if row.title == example.term}

    example.agrees(caught=[min(fitting(80)), max(fitting(80))])
    [row] = set(fitting(80).values())
    sign = "+" if row.declarer_wins else "-"
    assert example.values == [f"{sign}{row.multiple}", f"{sign}{row.multiple_at_full_contract}" if fitting(100) else ""]


def check_trick(example):
    trump, [trick] = example.given("trump"), example.groups
    assert trick[winning_place(trick, trump)] == example.ringed
    marks = {off_suit(card, trick[0], trump) for card in trick} - {None}
    assert marks == {example.term} & {"sha", "dian"}


def by_engine(example):
    example.agrees(kitty=KITTY_SIZE, five=POINTS["5S"], ten=POINTS["10S"], total=points_in(DECK))
    example.agrees_on_order(lambda one, other: beats(one[0], other[0], example.given("trump")))
    if example.term == "point_cards":
        assert {card[:-1] for card in example.cards} == {card[:-1] for card in DECK if POINTS[card]}
    elif example.term == "grab":
        assert example.cards == [BIG_JOKER]
    elif example.section == "tricks":
        check_trick(example)
    elif example.entry.values:
        check_outcome(example)
    elif example.section == "scoring":
        example.agrees(points=(points := points_in(example.cards)))
        titles = [find_outcome(example.given(contract), points, True).title for contract in ("made", "broken")]
        assert titles == ["baodi", "podi"]


@pytest.mark.parametrize("example", examples_of(GAME), ids=repr)
def test_the_engine_agrees(example):
    check(example, by_engine)


def test_every_outcome_has_a_row():
    assert rows_of(GAME, "scoring") == {row.title for row in OUTCOMES}
