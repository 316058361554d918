"""What no record can show: views, prompts, events, refusals and the summary."""

from copy import deepcopy
from random import Random

import pytest

from engine.dealing import deal_hand
from engine.options import read_options
from engine.words import IllegalMove
from engine.xianhuahua import GAME
from engine.xianhuahua.cards import cut_winner
from engine.xianhuahua.refusals import REFUSALS
from engine.xianhuahua.sorting import arrange
from tests.engine.xianhuahua.tables import act, clumped_hands, random_move, start

STRONG = [
    "K K K K Q Q Q 9r 9b 5r 5b 7 7 7 7 2",
    "Q J J J J 10 10 10 9r 8 8 6 6 5r 3 4",
    "10 9b 8 8 6 6 5b 3 3 3 4 4 4 2 2 2",
]
PAIRS, MORE_PAIRS = "K K K K Q Q Q Q J J J J 10 10 10 10", "8 8 8 8 7 7 7 7 6 6 6 6 9r 9r 9b 9b"
LAST_PAIRS = "5r 5r 5b 5b 3 3 3 3 4 4 4 4 2 2 2 2"
ODD, MORE_ODD = "8 8 8 8 7 7 7 7 6 6 6 6 9r 9r 9b 2", "5r 5r 5b 5b 3 3 3 3 4 4 4 4 2 2 2 9b"
SIX = ("0 play 5r 5b K K K K",)
ELEVEN = (*SIX, "0 play Q Q Q", "0 play 9r 9b")


def sent_to(hand, seat):
    return [event for event in hand.events if event.get("to", seat) == seat]


@pytest.mark.parametrize(("cut", "dealer"), [("K 5b 4", 2), ("J 10 Q", 1), ("2 K Q", 0), ("K Q K", 2), ("9r 9b 8", 0)])
def test_the_cut(cut, dealer):
    assert cut_winner(cut.split()) == dealer


def test_only_the_first_hand_shows_a_cut():
    options = read_options(GAME.options, {})
    first, later = (deal_hand(GAME, options, "ab" * 32, [None] * 3, dealer) for dealer in (None, 1))
    view = GAME.load(GAME.start(options, {}, first).save()).public_view()
    assert len(view["cut"]) == 3
    assert (view["cut"], view["dealer"]) == (first.cut, cut_winner(first.cut))
    assert "cut" not in GAME.start(options, {}, later).public_view()


@pytest.mark.parametrize(
    "shown",
    [
        "K K K K|Q Q|5r 5r|10|8|7|9r 9b|3 4 2",
        "J J J|2|5r 5b 5b|9r 9b|K 10 8|K 10 8|3 4 2",
        "3 3 3 3|4|2|9r 9r 9b 9b|5r 5r 5b 5b",
    ],
)
def test_sorting(shown):
    assert arrange(sorted(shown.replace("|", " ").split())) == [group.split() for group in shown.split("|")]


def test_a_decline_reaches_only_the_decliner_and_the_next_seat_asked():
    hand = start([PAIRS, MORE_PAIRS, LAST_PAIRS], dealer=1)
    before = deepcopy(hand.view(0))
    assert before["turn"] is None
    assert sent_to(hand, 0) == [{"e": "deal", "seat": 1}]
    act(hand, "1 decline")
    assert (sent_to(hand, 0), hand.view(0), hand.legal(0)) == ([], before, [])
    assert sent_to(hand, 2) == [{"e": "ask_grab", "seat": 2, "to": 2}]
    act(hand, "2 decline", "0 decline")
    assert sent_to(hand, 2) == [{"e": "begin", "seat": 1}]
    assert hand.view(2)["turn"] == 1


def test_nothing_shows_which_seat_could_have_grabbed():
    one, other = start([ODD, PAIRS, MORE_ODD]), start([ODD, MORE_ODD, PAIRS])
    assert (one.view(0), sent_to(one, 0)) == (other.view(0), sent_to(other, 0))
    act(one, "1 decline")
    act(other, "2 decline")
    assert (one.view(0), sent_to(one, 0), one.decision) == (other.view(0), sent_to(other, 0), other.decision)


def test_a_grab_shows_its_hand():
    hand = act(start([ODD, PAIRS, MORE_ODD]), "1 grab")
    assert sent_to(hand, 0)[0] == {"e": "grab", "seat": 1, "cards": PAIRS.split(), "say": "grab"}
    summary = GAME.load(hand.save()).view(0)["summary"]
    assert (summary["hands"][1], summary["titles"], summary["scores"]) == (PAIRS.split(), ["ba_dui"], [-18, 36, -18])


def test_prompts():
    hand = start(STRONG)
    assert [hand.view(seat).get("prompts") for seat in range(3)] == [["late_xi"], None, None]
    act(hand, *SIX)
    assert [hand.view(seat).get("prompts") for seat in range(3)] == [None, ["cannot_beat"], ["cannot_beat"]]
    act(hand, "0 squeeze")
    assert [hand.view(seat).get("prompts") for seat in range(3)] == [None, ["discard_6"], ["discard_6"]]
    assert GAME.words["discard_6"].zh == "请紧牌6张"


def test_plays_skips_and_marks_are_public():
    hand = act(start(STRONG), *SIX)
    assert [(event["e"], event["seat"], event["say"]) for event in sent_to(hand, 1)] == [
        ("play", 0, "shuangxi_baoliang"),
        ("skip", 1, "skip"),
        ("skip", 2, "skip"),
        ("claim", 0, "goupai"),
    ]
    view = hand.public_view()
    assert [(step["seat"], len(step["cards"])) for step in view["trick"]] == [(0, 6), (1, 0), (2, 0)]
    assert (view["marks"], view["total"], view["counts"]) == (["goupai", None, None], 6, [10, 16, 16])
    assert act(start(STRONG), *ELEVEN).public_view()["marks"] == ["ci", None, None]


def test_discards_stay_with_their_owner_until_the_end():
    hand = act(start(STRONG), *SIX, "0 squeeze")
    asked = hand.decision
    act(hand, "2 discard 2 2 2 3 3 3")
    assert hand.decision == asked
    assert sent_to(hand, 1) == [{"e": "discard", "seat": 2, "count": 6}]
    assert [hand.view(seat)["discards"] for seat in range(3)] == [[], [], ["3", "3", "3", "2", "2", "2"]]
    act(hand, "1 discard 8 8 6 6 3 4", "0 play Q Q Q", "0 fold", "1 fold", "2 fold")
    assert hand.view(0)["summary"]["discards"][2] == ["3", "3", "3", "2", "2", "2"]


def test_the_summary_of_a_covered_ci():
    hand = act(start(STRONG), "0 fold", "1 fold", "2 lift")
    assert (hand.view(1)["folded"], hand.view(1)["lifts"]) == ([0, 1], [{"seat": 2, "against": 0}])
    summary = act(hand, *ELEVEN, "0 fold").summary()
    [winner] = summary["winners"]
    assert [tuple(line.values()) for line in winner["lines"]] == [
        ("ci", "base", 14),
        ("shuangxi_baoliang", "pattern", 4),
        ("niu_dui", "pattern", 2),
        ("beixian", "lift", 4),
        ("san_hu", "special", 15),
        ("bao_ci", "cover", 0),
    ]
    assert (winner["ci_count"], winner["value"], winner["basic"], winner["covered_by"]) == (21, 43, 23, 2)
    assert summary["payments"] == [
        {"from": 1, "to": 0, "points": 23, "why": "basic"},
        {"from": 2, "to": 0, "points": 63, "why": "bao_ci"},
    ]


SQUEEZED = (*SIX, "0 squeeze", "1 discard 8 8 6 6 3 4", "2 discard 2 2 2 3 3 3")
REFUSED = [
    ((), "0 pass", "not_allowed"),
    ((), "0 play J", "not_held"),
    ((), "0 play A", "not_held"),
    ((), "0 play", "bad_move"),
    ((), "0 fold K", "bad_move"),
    ((), "0 play K Q", "not_a_pattern"),
    ((), "0 grab", "no_grab"),
    ((), "0 lift", "no_offer"),
    ((), "0 squeeze", "squeeze_too_early"),
    (("0 play K K K K", "0 play Q Q Q", "0 play 9r 9b", "0 play 5r 5b", "0 play 2"), "1 fold", "must_beat"),
    (
        ("0 play K K K K", "0 play Q Q Q", "0 play 9r 9b", "0 play 7", "1 play Q", "1 play J J J", "1 play 10 10"),
        "1 play 6 6",
        "over_cap",
    ),
    (("0 play 7",), "1 play 6", "does_not_beat"),
    (("0 fold",), "1 play Q", "must_answer_fold"),
    (("0 fold", "1 lift"), "0 fold", "lifted_must_lead"),
    ((*SIX, "0 squeeze"), "1 play Q", "must_discard"),
    ((*SIX, "0 squeeze"), "1 discard Q", "discard_count"),
    ((*SIX, "0 squeeze"), "1 discard Q Q J J J J", "not_held"),
    (SQUEEZED, "0 fold", "squeezer_must_lead"),
    (SQUEEZED, "0 squeeze", "nothing_to_squeeze"),
]


@pytest.mark.parametrize(("moves", "refused", "code"), REFUSED)
def test_refusals(moves, refused, code):
    hand = act(start(STRONG), *moves)
    before = hand.save(), deepcopy(hand.events)
    with pytest.raises(IllegalMove) as caught:
        act(hand, refused)
    assert caught.value.code == code
    assert all(words.startswith(rule) for words, rule in zip(caught.value.text, REFUSALS[code], strict=True))
    assert (hand.save(), hand.events) == before


def test_a_grab_must_be_answered_first():
    with pytest.raises(IllegalMove) as caught:
        act(start([PAIRS, ODD, MORE_ODD]), "0 play K")
    assert caught.value.code == "must_answer_grab"


def test_every_id_shown_or_spoken_has_words():
    rng, shown, spoken = Random(4), {f"card_{card}" for card in GAME.deck()}, set()
    for _ in range(200):
        hand = start(clumped_hands(rng))
        while hand.result is None:
            seat = hand.waiting()[0]
            shown.update(hand.view(seat).get("prompts", []))
            hand.apply(seat, random_move(rng, hand, seat))
            spoken.update(event["say"] for event in hand.events if "say" in event)
            shown.update(event["kind"] for event in hand.events if "kind" in event)
        summary = hand.summary()
        shown.update(summary["titles"], (entry["why"] for entry in summary["payments"] + summary["winners"]))
    assert {"wiped", "basic", "grab", "draw"} <= shown <= set(GAME.words)
    assert {"grab", "lift", "ci"} <= spoken <= set(GAME.calls)
