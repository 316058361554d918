"""Every picture and figure in the rulebook of 捉老麻子 is what the engine says."""

import pytest

from engine.laomazi import GAME, scoring
from engine.laomazi.cards import tally_of
from engine.laomazi.duties import answer_duties
from engine.laomazi.patterns import play_of
from engine.laomazi.state import State
from tests.rulebook.examples import check, examples_of, rows_of

LOW = [rank + suit for rank in "4567" for suit in "HSCD"]
BOMB = {"seat": 2, "rank": "9", "void": False, "beaten": False}


def play(cards):
    return play_of(tally_of(cards))


def ended(example, left=LOW[:1], *, opener=0, opening=("3", "3"), bombs=()):
    """Seat 0 has won, and seat 1 is `left` with cards. Gives what seat 1 pays for each reason, and the titles."""
    hands, plays = [[], left, ["8H"]], [[opener, list(opening)]]
    state = State(
        options=example.options(), dealer=0, opener=opener, turn=None, hands=hands, plays=plays, bombs=list(bombs)
    )
    paid = {one["why"]: one["points"] for one in scoring.payments(state) if one["from"] == 1}
    received = sum(one["points"] for one in scoring.payments(state) if one["to"] == 1)
    return paid, received, scoring.result(state)["titles"]


def check_payment(example):
    term, [value] = example.term, example.values
    caught = {"laomazi": [], "da_laomazi": ["2S"], "dada_laomazi": ["2S", "AH", "AC"]}
    if term in caught:
        paid, _, titles = ended(example, (caught[term] + LOW)[:16])
        assert (sum(paid.values()), term in titles) == (int(value), True)
    elif term in ("bomb", "beaten_bomb"):
        paid, _, titles = ended(example, bombs=[{**BOMB, "beaten": term == "beaten_bomb"}])
        assert (paid.get("bomb", 0), titles) == (int(value), [term])
    elif term == "lone_three":
        assert ended(example, opener=1, opening="3")[0][term] == int(value)
        example.agrees(half=ended(example, opener=0, opening="3")[1])
    else:
        assert ended(example, example.cards or LOW[:1])[0][term] == int(value)


def by_engine(example):
    example.agrees_on_order(lambda one, other: play(one).beats(play(other)))
    if example.section == "shapes":
        assert {play(cards).shape for cards in example.groups} == {example.term}
    elif example.section == "duties":
        held, table = example.groups
        duty = example.term.removeprefix("option:")
        assert answer_duties(tally_of(held), play(table), 16, example.options()) == [duty]
        if example.entry.when:
            assert answer_duties(tally_of(held), play(table), 16, example.options(**{duty: False})) == []
    elif example.entry.values:
        check_payment(example)
    elif example.section == "scoring":
        example.agrees(left=len(example.cards), payment=sum(ended(example, example.cards)[0].values()))
    elif example.term == "no_shape":
        for cards in example.groups:
            with pytest.raises(ValueError, match="no play"):
                play(cards)


@pytest.mark.parametrize("example", examples_of(GAME), ids=repr)
def test_the_engine_agrees(example):
    check(example, by_engine)


def test_every_fine_has_a_row():
    assert rows_of(GAME, "scoring") >= {*scoring._CAUGHT_TITLES, *(title for title, *_ in scoring._HELD_FINES)}
