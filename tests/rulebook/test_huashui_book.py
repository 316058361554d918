"""Every picture and figure in the rulebook of 划水麻将 is what the engine says."""

from collections import Counter

import pytest

from engine.huashui import GAME
from engine.huashui.patterns import is_complete
from engine.huashui.scoring import KONG_POINTS, TITLES, value_lines
from engine.huashui.state import BURST_STACK, STARTING_STACK
from engine.huashui.tiles import tally_of
from tests.engine.huashui.tables import IDLE, laid_out, play, tiles
from tests.rulebook.examples import check, examples_of, rows_of

PLAIN_WIN = tiles("234678m333p456s11z")
# The dealer's hand, what the wall starts with, and moves that end in its kong of 5p. The replacement, 2s, wins.
KONGS = {
    "concealed_kong": ("5555p333666m555s2s", "", ["0 kong 5p"]),
    "claimed_kong": ("555p333666m555s2s6z", "5p", ["0 discard 6z", "1 discard 5p", "0 kong 5p"]),
    "added_kong": (
        "55p333666m555s2s66z",
        "5p9s9s9s5p",
        ["0 discard 6z", "1 discard 5p", "0 pung", "0 discard 6z", *(f"{n} discard 9s" for n in "123"), "0 kong 5p"],
    ),
}


def bloom_after(kind):
    """The payments of a hand that is won on a kong's replacement."""
    hand, first, moves = KONGS[kind]
    others = [idle.replace("179s", "178s").replace("489s", "478s") for idle in IDLE[1:]]
    others[2] = others[2].replace("478s", "378s")
    return play(laid_out(hand, *others, first=first, last="2s"), *moves, "0 win").summary()["payments"]


def lines_of(example, **options):
    cards = example.cards or PLAIN_WIN
    assert len(cards) == 14
    assert Counter(cards) <= Counter(GAME.deck())
    assert is_complete(tally_of(cards), False)
    carry = {"big": example.given("big", False)}
    state = laid_out(IDLE[0] + "2s", *IDLE[1:], carry=carry, **example.options(**options)).state
    lines = value_lines(state.options, [], cards, example.given("way", "dianpao"), state.big)
    return {line["title"]: line["points"] for line in lines}


def check_title(example):
    lines = lines_of(example)
    assert lines.pop(example.term) == int(*example.values)
    assert set(lines) == ({"pinghu"} if example.term == "dahu" else set())
    for option in example.entry.when:
        assert example.term not in lines_of(example, **{option: False})
    if example.term == "gangkai":
        paid = {kind: sum(one["points"] for one in bloom_after(kind) if one["from"] == 1) for kind in KONGS}
        example.agrees(with_kong=paid)


def check_kong(example):
    assert list(Counter(example.cards).values()) == [4]
    paid = [one for one in bloom_after(example.term) if one["why"] == example.term]
    payers = {(1,): "The discarder", (1, 2, 3): "Each other seat"}[tuple(one["from"] for one in paid)]
    assert {(str(one["points"]), payers) for one in paid} == {tuple(example.values)}


def check_following(example):
    [tile] = set(example.cards)
    others = ("148m148p148s1567z", "179m179p179s1345z", "489m489p489s1567z")
    hand = laid_out("333666m555p555s2s1z", *others, first="9m9m3p2s")
    play(hand, *(f"{seat} discard {tile}" for seat in range(len(example.cards))), "0 win")
    [points] = {one["points"] for one in hand.summary()["payments"] if one["why"] == "genzhuang"}
    example.agrees(following=points)


def by_engine(example):
    example.agrees(burst=BURST_STACK, stack=STARTING_STACK)
    if example.term == "tiles":
        assert {card[1] for card in example.cards} == {card[1] for card in GAME.deck()}
    elif example.term == "pung":
        assert list(Counter(example.cards).values()) == [3]
    elif example.term == "genzhuang":
        check_following(example)
    elif example.term == "option:base":
        stake = GAME.stake(example.options(base=example.given("base")))
        example.agrees(final=(example.given("left") - STARTING_STACK) * stake)
    elif example.section == "kongs":
        check_kong(example)
    elif example.entry.values:
        check_title(example)
    elif example.picture:
        example.agrees(value=sum(lines_of(example).values()))


@pytest.mark.parametrize("example", examples_of(GAME), ids=repr)
def test_the_engine_agrees(example):
    check(example, by_engine)


def test_every_title_and_kong_has_a_row():
    assert rows_of(GAME, "titles") == {"pinghu", "dahu", *(title for title, *_ in TITLES)}
    assert rows_of(GAME, "kongs") >= set(KONG_POINTS)
