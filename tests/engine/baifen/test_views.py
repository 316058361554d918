"""What no record shows: views, prompts, events, refusals and the summary."""

import pytest

from engine.baifen import GAME
from engine.game import Deal
from engine.options import read_options
from engine.words import IllegalMove
from tests.engine.harness import events_for

# Each seat holds one suit from the 3 up, but seat 0 has the big joker for its 3.
HANDS = [[rank + suit for rank in ("3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")] for suit in "SHCD"]
HANDS[0][0] = "BJ"
KITTY = ["2S", "2H", "2C", "2D", "LJ", "3S"]

AUCTION = ["bid 80", "pass", "pass", "pass"]
BURY = "bury 2S 2C 2D 3S 4S 5S"
TO_PLAY = [*AUCTION, "trump S", "call AC", BURY]


def make(hand, words):
    verb, *rest = words.split()
    move = {"do": verb}
    if verb in ("bury", "play"):
        move["cards"] = rest
    elif rest:
        move["value"] = int(rest[0]) if rest[0].isdigit() else rest[0]
    hand.apply(hand.waiting()[0], move)


def after(*moves, **options):
    hand = GAME.start(read_options(GAME.options, options), {}, Deal(0, HANDS, KITTY))
    for words in moves:
        make(hand, words)
    return hand


def prompts(hand):
    return [hand.view(seat).get("prompts") for seat in range(4)]


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ([], [["ask_bid", "opener_must_bid"], None, None, None]),
        (["bid 80"], [None, ["ask_bid"], None, None]),
        (AUCTION, [["ask_trump"], None, None, None]),
        ([*AUCTION, "trump S"], [["ask_call"], None, None, None]),
        ([*AUCTION, "trump S", "call LJ"], [["call_again"], None, None, None]),
        ([*AUCTION, "trump S", "call AC"], [["ask_bury"], None, ["you_help"], None]),
        ([*TO_PLAY, "play BJ", "play 3H"], [None, None, ["ask_play", "you_help"], None]),
        ([*TO_PLAY, "play BJ", "play 3H", "play AC"], [None, None, None, ["ask_play"]]),
    ],
)
def test_prompts(moves, expected):
    assert prompts(after(*moves)) == expected


@pytest.mark.parametrize(
    ("moves", "move", "code"),
    [
        ([], "pass", "opener_must_bid"),
        ([], "bid 75", "bid_too_low"),
        (["bid 85"], "bid 85", "bid_too_low"),
        ([], "bid 82", "bad_bid"),
        ([], "bid 105", "bad_bid"),
        ([], "bid", "bad_move"),
        ([], "play BJ", "not_allowed"),
        (["bid 80"], "grab", "grab_needs_big_joker"),
        (AUCTION, "trump J", "bad_suit"),
        ([*AUCTION, "trump S"], "call 1S", "bad_card"),
        ([*AUCTION, "trump S"], "call AS", "call_own_card"),
        (TO_PLAY[:-1], "bury 2S 2S 2D 3S 4S 5S", "bury_six"),
        (TO_PLAY[:-1], "bury AH 2C 2D 3S 4S 5S", "not_held"),
        (TO_PLAY, "play BJ LJ", "play_one"),
        (TO_PLAY, "play 5S", "not_held"),
    ],
)
def test_refusals_name_the_rule(moves, move, code):
    with pytest.raises(IllegalMove) as refusal:
        make(after(*moves), move)
    assert refusal.value.code == code


def test_a_joker_must_follow_a_trump_lead():
    hand = after(*AUCTION, "trump C", "call AC", BURY, "play AS", "play 3H", "play 3C", "play 3D")
    for words in ("play 4C", "play 4D"):
        make(hand, words)
    with pytest.raises(IllegalMove) as refusal:
        make(hand, "play KS")
    assert (refusal.value.code, refusal.value.text.zh) == ("must_follow", "有此花色必须跟：这轮出的是主牌，你还有2张")
    assert hand.legal(0) == [{"do": "play", "cards": ["BJ"]}, {"do": "play", "cards": ["LJ"]}]


def test_the_hand_is_sorted_with_jokers_and_trumps_first():
    spades = ["AS", "KS", "QS", "JS", "10S", "9S", "8S", "7S", "6S", "5S", "4S", "3S", "2S"]
    assert after(*AUCTION, trump_time="after").view(0)["hand"] == ["BJ", "LJ", *spades, "2H", "2C", "2D"]
    assert after(*AUCTION, "trump C", "call AC").view(0)["hand"] == ["BJ", "LJ", "2C", "2D", *spades, "2H"]


def test_only_the_declarer_sees_the_kitty_and_only_once_it_is_taken():
    hand = after(*AUCTION, "trump S")
    assert "kitty" not in hand.view(0)
    make(hand, "call AC")
    assert [[event["e"] for event in events_for(hand, seat)] for seat in range(3)] == [
        ["call", "take_kitty", "kitty"],
        ["call", "take_kitty"],
        ["call", "you_help", "take_kitty"],
    ]
    make(hand, BURY)
    assert hand.events == [{"e": "bury", "seat": 0}]
    assert (set(hand.view(0)["kitty"]), set(hand.view(0)["buried"])) == (set(KITTY), set(BURY.split()[1:]))
    assert all(hand.view(seat).keys().isdisjoint({"kitty", "buried"}) for seat in (1, 2, 3))


def test_a_void_call_and_a_grab_are_public():
    hand = after("grab")
    assert hand.events[0] == {"e": "grab", "seat": 0, "cards": ["BJ"], "say": "grab"}
    for words in ("trump S", "call LJ", "call AD"):
        make(hand, words)
    view = hand.public_view()
    assert (view["void_call"], view["called"], view["contract"]) == ("LJ", "AD", 100)
    assert view["bids"] == [{"seat": 0, "do": "grab", "cards": ["BJ"]}]


def test_the_sides_stay_hidden_until_the_called_card_falls():
    hand = after(*TO_PLAY, "play 2H", "play KH", "play 5C", "play 3D", "play 3H")
    assert hand.public_view().keys().isdisjoint({"helper", "defenders", "points"})
    assert [hand.view(seat).get("helping") for seat in range(4)] == [None, None, True, None]
    assert hand.public_view()["seat_points"] == [0, 15, 0, 0]
    make(hand, "play AC")
    assert hand.events[1] == {"e": "sides", "helper": 2, "say": "helper"}
    view = hand.public_view()
    assert (view["helper"], view["defenders"], view["points"]) == (2, [1, 3], 15)


@pytest.mark.parametrize(("teams", "helper", "defenders"), [("opposite", 2, [1, 3]), ("solo", None, [1, 2, 3])])
def test_fixed_sides_are_public_from_the_end_of_the_auction(teams, helper, defenders):
    assert "defenders" not in after(*AUCTION[:-1], teams=teams).public_view()
    view = after(*AUCTION, teams=teams).public_view()
    assert (view["helper"], view["defenders"], view["points"]) == (helper, defenders, 0)


def test_trumping_and_discarding_are_announced_and_marked():
    hand, said = after(*AUCTION, "trump C", "call AC", BURY), []
    for words in ("play 2H", "play 3H", "play 3C", "play 5D"):
        trick = hand.public_view()["trick"]
        make(hand, words)
        said.append(GAME.calls[hand.events[0]["say"]].zh)
    assert said == ["红桃2", "红桃3", "杀", "垫"]
    assert trick == [{"seat": 0, "card": "2H"}, {"seat": 1, "card": "3H"}, {"seat": 2, "card": "3C", "mark": "sha"}]
    assert hand.events[-1] == {"e": "trick", "seat": 2, "cards": ["5D"]}


@pytest.mark.parametrize(("teams", "payees"), [("opposite", {1: 0, 3: 2}), ("solo", {1: 0, 2: 0, 3: 0})])
def test_the_summary_accounts_for_the_hand(teams, payees):
    hand = after("grab", "trump S", "bury 2S 2H 2C 2D 3S 5S", teams=teams)
    while hand.result is None:
        seat = hand.waiting()[0]
        hand.apply(seat, hand.legal(seat)[0])
    assert hand.events[-1] == {"e": "end", "say": "baofan"}
    summary = hand.view(1)["summary"]
    assert summary["titles"] == ["baofan", "baifenzhuang", "qiangzhuang"]
    assert summary["buried"] == ["5S", "3S", "2S", "2H", "2C", "2D"]
    assert (summary["points"], summary["last_trick"], summary["last_trick_kept"]) == (0, 0, True)
    assert summary["payments"] == [{"from": seat, "to": payees[seat], "points": 4, "why": "baofan"} for seat in payees]
    assert (hand.public_view()["turn"], prompts(hand)) == (None, [None] * 4)


@pytest.mark.parametrize(
    ("moves", "move", "zh"),
    [
        ([], "bid 75", "至少要叫80分"),
        (["bid 85"], "bid 85", "至少要叫90分"),
        (["bid 100"], "bid 100", "已经叫到100分，不能再加"),
        (TO_PLAY[:-1], "bury 2S 2D", "须扣6张牌，你选了2张"),
        (TO_PLAY[:-1], "bury 2S 2S 2D 3S 4S 5S", "须扣6张不同的牌，有一张重复了"),
    ],
)
def test_a_refusal_says_what_is_missing(moves, move, zh):
    with pytest.raises(IllegalMove) as refusal:
        make(after(*moves), move)
    assert refusal.value.text.zh == zh
