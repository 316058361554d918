"""Every picture and figure in the rulebook of 掀花花 is what the engine says."""

from collections import Counter

import pytest

from engine.xianhuahua import GAME, scoring
from engine.xianhuahua.cards import CAP, CARDS, CI, ENOUGH, SQUEEZE_FROM
from engine.xianhuahua.grab import _GRABS
from engine.xianhuahua.patterns import PATTERNS, pattern_of
from engine.xianhuahua.state import Lift, State, Trick
from engine.xianhuahua.titles import PATTERN_CHIPS, SPECIAL_CHIPS
from tests.engine.xianhuahua.tables import act, start
from tests.rulebook.examples import check, examples_of, rows_of

# Six cards that earn nothing, won by beating, so that a seat has enough and its chips are counted.
FILLER = [Trick(0, pattern_of(["6"] * 3), ["4"] * 3), Trick(0, pattern_of(["7"] * 3), ["2"] * 3)]


def ended(plays, *, before=(), after=(), dealer=1, held=("6",), lifts=0):
    """Seat 0 has claimed each of `plays` as a standing lead."""
    tricks = [*before, *(Trick(0, pattern_of(cards), []) for cards in plays), *after]
    return State(
        once_round=False, lift_wipes=True, dealer=dealer, cut=None, hands=[list(held), ["7"], ["7"]], leader=0, turn=0,
        phase="over", end="fold", tricks=tricks, lifts=[Lift(1, 0)] * lifts,
    )  # fmt: skip


def chips(state, kind):
    [account] = scoring.accounts_of(state)
    return {line.title: line.chips for line in account.lines if line.kind == kind}


def check_pattern(example):
    stated, patterns = int(*example.values), [pattern_of(cards) for cards in example.groups]
    if example.term not in {pattern.kind for pattern in PATTERNS}:
        assert chips(ended(example.groups, after=FILLER), "pattern") == {example.term: stated}
        return
    # The other groups are there to be compared with.
    named = [pattern for pattern in patterns if pattern.kind in example.entry.terms]
    assert {pattern.kind for pattern in named} == {term for term in example.entry.terms if "*" not in term}
    for pattern in named:
        assert sum(chips(ended([pattern.cards], after=FILLER), "pattern").values()) == stated
        meets = pattern.beaters or any(pattern.beats(other) for other in PATTERNS)
        assert example.given("alone", False) == (not meets)


def check_special(example):
    gone = example.given("gone", "").split()
    before = [Trick(1, pattern_of(gone[-1:]), gone[:-1])] if gone else []
    dealer, last = 0 if example.given("dealer") else 1, example.given("last")
    how = {"before": FILLER, "held": ()} if last else {"before": before, "after": FILLER}
    assert chips(ended(example.groups, dealer=dealer, **how), "special") == {example.term: int(*example.values)}
    # Without the stated condition it earns nothing.
    if example.entry.facts:
        assert chips(ended(example.groups, after=FILLER), "special") == {}


def check_value(example):
    state = ended(example.groups, lifts=example.given("lifts", 0))
    [account], paid = scoring.accounts_of(state), {one["why"]: one["points"] for one in scoring.payments(state)}
    assert example.term in {line.title for line in account.lines}
    example.agrees(claimed=state.claimed[0], value=account.value, ci_count=account.ci_count)
    example.agrees(basic=paid.get("basic"), cover=paid.get("bao_ci"))


def check_grab(example):
    hand = [*example.cards, "J", "7", "6", "5r"][:16]
    rest = list((Counter(GAME.deck()) - Counter(hand)).elements())
    summary = act(start([hand, rest[::2], rest[1::2]]), "0 grab").summary()
    assert [line["title"] for line in summary["winners"][0]["lines"]] == [example.term]
    assert summary["scores"][1:] == [-int(*example.values)] * 2


def by_engine(example):
    example.agrees(cap=CAP, enough=ENOUGH, ci=CI, most=scoring._MOST_CI_COUNT, squeeze_from=SQUEEZE_FROM)
    example.agrees(lift_chips=chips(ended([], after=FILLER, lifts=1), "lift")["beixian"])
    example.agrees(late_wrap=sum(chips(ended([["Q"], ["5r", "5b", *"JJJJ"]]), "pattern").values()))
    example.agrees_on_order(lambda one, other: pattern_of(one).beats(pattern_of(other)))
    if example.term == "cut":
        stated = example.given("cut")
        for card, facts in CARDS.items():
            assert facts.cut_points == (stated[card] if card in stated else int(card.rstrip("rb")))
    elif example.term == "cards":
        assert sorted(example.cards) == sorted(CARDS)
    elif example.term == "xi":
        assert set(example.cards) == {card for card, facts in CARDS.items() if facts.copies == 2}
    elif example.entry.values:
        {"patterns": check_pattern, "specials": check_special, "grabs": check_grab}[example.section](example)
    elif example.section == "scoring" and example.picture:
        check_value(example)


@pytest.mark.parametrize("example", examples_of(GAME), ids=repr)
def test_the_engine_agrees(example):
    check(example, by_engine)


def test_every_pattern_title_and_grab_has_a_row():
    assert rows_of(GAME, "patterns") == {*PATTERN_CHIPS, *(pattern.kind for pattern in PATTERNS)}
    assert rows_of(GAME, "specials") == set(SPECIAL_CHIPS)
    assert rows_of(GAME, "grabs") == {grab.title for grab in _GRABS}
