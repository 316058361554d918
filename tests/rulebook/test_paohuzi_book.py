"""Every picture and figure in the rulebook of 跑胡子 is what the engine says."""

from collections import Counter

import pytest

from engine.paohuzi import GAME
from engine.paohuzi.cards import BIG, CARDS, RED
from engine.paohuzi.groups import MIXED, RUNS, SET_OF
from engine.paohuzi.offers import offers
from engine.paohuzi.rules import BURIED_CARDS
from engine.paohuzi.scoring import score_win
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import DISCARD, DRAWN, OPENING, State
from engine.paohuzi.titles import _BY_MODE, _BY_OPTION
from engine.paohuzi.winning import HUXI_TO_WIN
from tests.rulebook.examples import check, examples_of, rows_of

GROUPS = [*RUNS, *MIXED, *(group for sets in SET_OF.values() for group in sets.values())]
# For the titles that go by how a win came, and so have no picture.
ANY_WIN = [
    group.split() for group in ["b1 b2 b3", "s2 s7 s10", "b9 b9 b9", "s4 s5 s6", "s8 s8 b8", "b4 b5 b6", "s3 s4 s5"]
]


def state_with(seat, card, options, *, stage, dealer=1, turn=1, wall=("s1",)):
    """Seat 0 is the one in question."""
    seats = [seat, Seat([]), Seat([])]
    return State(
        options=options, draws=0, dealer=dealer, shown=card, seats=seats, wall=list(wall), buried=[],
        stage=stage, turn=turn, card=card,
    )  # fmt: skip


def win_of(groups, card, options, laid=0, occasion=None):
    """The first `laid` groups lie on the table, as do all fours."""
    assert Counter(one for group in groups for one in group) <= Counter(GAME.deck())
    table, hand = [], []
    for place, group in enumerate(groups):
        if place < laid or len(group) == 4:
            kind = {1: "peng" if len(group) == 3 else "pao", 2: "mixed", 3: "run"}[len(set(group))]
            table.append([kind, *group])
        else:
            hand += group
    if occasion != "dealt":
        hand.remove(card)
    seat = Seat.load({"hand": hand, "table": table, "pile": [], "passed": [], "takes": len(table)})
    how = {
        None: {"stage": DRAWN},
        "zimo": {"stage": DRAWN, "turn": 0},
        "last": {"stage": DRAWN, "wall": ()},
        "shown": {"stage": OPENING},
        "dealt": {"stage": OPENING, "dealer": 0, "turn": 0},
    }
    return score_win(state_with(seat, card, options, **how[occasion]), 0)


def check_group(example):
    for cards, huxi, big in zip(example.groups, example.values, (False, True), strict=True):
        [group] = [one for one in GROUPS if one.kind == example.term and sorted(one.cards) == sorted(cards)]
        assert (group.huxi, cards[0] in BIG) == (int(huxi), big)


def check_chi(example):
    hand = example.cards
    hand.remove(example.ringed)
    state = state_with(Seat([*hand, "b9"]), example.ringed, example.options(), stage=DISCARD, turn=2)
    chis = [sorted(map(sorted, move["groups"])) for move in offers(state)[0] if move["do"] == "chi"]
    assert chis == [sorted(map(sorted, example.groups))]


def check_title(example):
    groups, card = (example.groups, example.ringed) if example.picture else (ANY_WIN, "s6")
    cards = [one for group in groups for one in group]
    big = sum(one in BIG for one in cards)
    example.agrees(red=sum(one in RED for one in cards), big=big, small=len(cards) - big)

    def fan(groups, mode):
        win = win_of(groups, card, example.options(mode=mode), example.given("laid", 0), example.given("occasion"))
        return {entry["title"]: entry["fan"] for entry in win["fans"]}.get(example.term, 0)

    for column, value in zip(example.columns, example.values, strict=True):
        [mode], stated = column.when["mode"], int(value.rstrip("+") or 0)
        assert fan(groups, mode) == stated, mode
        if stated and (further := example.given("further")):
            more = [further[1].split() if group == further[0].split() else group for group in groups]
            assert fan(more, mode) == stated + value.endswith("+"), mode
        else:
            assert not value.endswith("+")


def check_win(example):
    for mode in example.entry.when.get("mode", _BY_MODE):
        how = example.options(mode=mode), example.given("laid", 0), example.given("occasion")
        win = win_of(example.groups, example.ringed, *how)
        assert sorted(sorted(group["cards"]) for group in win["groups"]) == sorted(map(sorted, example.groups))
        example.agrees(**{name: win[name] for name in ("huxi", "tun", "fan", "payment")})


def by_engine(example):
    example.agrees(least=HUXI_TO_WIN, buried=BURIED_CARDS)
    if not example.picture and not example.entry.values:
        return
    if example.section == "cards":
        assert set(example.cards) == {"small": set(CARDS) - BIG, "big": BIG, "red": RED}[example.term]
    elif example.section == "groups":
        check_group(example)
    elif example.section == "titles":
        check_title(example)
    elif example.term in ("chi", "bi"):
        check_chi(example)
    else:
        check_win(example)


@pytest.mark.parametrize("example", examples_of(GAME), ids=repr)
def test_the_engine_agrees(example):
    check(example, by_engine)


def test_every_group_and_title_has_a_row():
    assert rows_of(GAME, "groups") >= {group.kind for group in GROUPS}
    assert rows_of(GAME, "titles") == {title for titles in (*_BY_MODE.values(), _BY_OPTION) for title in titles}


def test_a_title_is_marked_optional_if_it_needs_an_option():
    marked = {example.term for example in examples_of(GAME) if example.section == "titles" and example.entry.when}
    assert marked == set(_BY_OPTION)
