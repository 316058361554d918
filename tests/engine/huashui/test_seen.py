"""What seats see and hear, which no record can show."""

from copy import deepcopy

import orjson
import pytest

from engine.huashui import GAME
from engine.words import BadSetup, IllegalMove
from tests.engine.huashui.tables import IDLE, laid_out, move, play, tiles

WAITS_3M_6M = "45m222p555p222s66z"
PAIR_OF_3M = "33m179p179s23457z"


def contested(**setup):
    """Seats 1 and 3 may win on the dealer's 3m, and seat 2 may pung it."""
    hand = laid_out(IDLE[0] + "3m", WAITS_3M_6M, PAIR_OF_3M, "45m333p666p555s11z", **setup)
    return play(hand, "0 discard 3m")


def adding_a_kong(**setup):
    """Seat 1 is on turn, and holds the fourth 3m for its pung."""
    hand = laid_out(IDLE[0] + "3m", "333m79p179s23457z", IDLE[3], IDLE[1], first="2p5p2s5s", last="6s", **setup)
    return play(hand, "0 discard 3m", "1 pung", "1 discard 7p", "2 discard 2p", "3 discard 5p", "0 discard 2s")


def refused(hand, text):
    before = hand.save()
    with pytest.raises(IllegalMove) as caught:
        play(hand, text)
    assert hand.save() == before
    return caught.value.code


def test_the_hand_is_sorted_by_suit_and_only_its_seat_sees_the_draw():
    hand = play(laid_out("1z3m147s147p147m234z", *IDLE[1:], first="5p"), "0 discard 3m")
    assert hand.private_view(0) == {"hand": tiles("147m147p147s1234z")}
    assert hand.private_view(1) == {"hand": tiles("148m1458p148s1567z"), "drawn": "5p", "prompts": ["discard"]}
    assert hand.events == [{"e": "discard", "seat": 0, "tile": "3m", "say": "3m"}, {"e": "draw", "seat": 1}]
    assert hand.public_view() == {
        "dealer": 0,
        "turn": 1,
        "counts": [13, 14, 13, 13],
        "wall": 82,
        "discards": [["3m"], [], [], []],
        "last": 0,
        "melds": [[], [], [], []],
        "offer": None,
        "stacks": [100] * 4,
        "burst": [],
        "big": False,
    }


@pytest.mark.parametrize("answer", ["1 pass", "1 win", "2 pung", "2 pass"])
def test_an_answer_that_settles_nothing_shows_to_nobody_else(answer):
    hand, seat = contested(), int(answer[0])

    def seen_by_others():
        others = [other for other in range(4) if other != seat]
        return deepcopy([(hand.view(other), hand.legal(other), hand.on_clock(other)) for other in others])

    before, decision = seen_by_others(), hand.decision
    play(hand, answer)
    assert (seen_by_others(), hand.decision) == (before, decision)
    assert [event["to"] for event in hand.events] == [seat]
    assert (hand.view(seat)["answer"], hand.view(seat)["prompts"]) == (answer[2:], ["answered"])


def test_a_claim_lights_each_seat_s_own_buttons_and_names_nobody():
    hand = contested()
    assert [hand.view(seat).get("prompts") for seat in range(4)] == [None, ["may_win"], ["may_pung"], ["may_win"]]
    assert (hand.view(0)["turn"], hand.view(0)["offer"]) == (None, {"seat": 0, "tile": "3m", "kong": False})


def test_only_rival_winners_are_on_the_clock():
    hand = contested()
    assert [hand.on_clock(seat) for seat in range(4)] == [None, move("pass"), None, move("pass")]
    hand = GAME.load(orjson.loads(orjson.dumps(play(hand, "1 pass").save())))
    assert [hand.on_clock(seat) for seat in range(4)] == [None, None, None, move("pass")]
    alone = play(laid_out(IDLE[0] + "3m", WAITS_3M_6M, PAIR_OF_3M, IDLE[3]), "0 discard 3m")
    assert list(alone.waiting()) == [1, 2]
    assert [alone.on_clock(seat) for seat in range(4)] == [None] * 4


def test_a_pung_points_to_the_discarder_and_an_added_kong_keeps_the_marker():
    hand = adding_a_kong()
    assert hand.view(3)["melds"][1] == [{"kind": "pung", "cards": ["3m"] * 3, "from": 0}]
    assert hand.view(3)["discards"][0] == ["2s"]
    assert (hand.view(1)["prompts"], hand.view(1)["dismiss"]) == (["may_kong", "discard"], True)
    play(hand, "1 kong 3m")
    assert hand.view(3)["melds"][1] == [{"kind": "added_kong", "cards": ["3m"] * 4, "from": 0}]
    assert [(event["e"], event.get("say")) for event in hand.events] == [
        ("adding", "kong"),
        ("kong", None),
        ("replacement", None),
    ]
    assert hand.view(1)["drawn"] == "6s"


def test_a_concealed_kong_shows_one_tile_and_no_marker():
    hand = play(laid_out("3333m147p147s1234z", *IDLE[1:]), "0 kong 3m")
    assert hand.view(2)["melds"][0] == [{"kind": "concealed_kong", "cards": ["3m"] * 4, "down": 3}]


def test_a_robbed_tile_is_shown_on_offer_and_ends_among_the_discards():
    hand = laid_out(IDLE[0] + "3m", "333m79p179s23457z", WAITS_3M_6M, IDLE[1], first="6p3s6s8m")
    play(hand, "0 discard 3m", "2 pass", "1 pung", "1 discard 7p", "2 discard 6p", "3 discard 3s", "0 discard 6s")
    play(hand, "1 kong 3m")
    assert hand.view(0)["offer"] == {"seat": 1, "tile": "3m", "kong": True}
    play(hand, "2 win")
    assert hand.events[-1] == {"e": "win", "seat": 2, "tile": "3m", "way": "qianggang", "say": "qianggang"}
    assert (hand.view(0)["discards"][1], hand.view(0)["melds"][1][0]["kind"]) == (["7p", "3m"], "pung")


def test_a_seat_alone_is_told_of_its_missed_win():
    hand = laid_out(IDLE[0] + "3m", IDLE[1], IDLE[2], WAITS_3M_6M, first="6m3s")
    play(hand, "0 discard 3m", "3 pass", "1 discard 6m")
    assert (hand.view(3)["prompts"], hand.view(3)["kept_from"]) == (["missed_win"], "6m")
    assert [event["to"] for event in hand.events if event["e"] == "kept_from"] == [3]
    assert "prompts" not in hand.view(0)
    assert "kept_from" not in play(hand, "2 discard 3s").view(3)


def test_a_seat_is_told_of_its_missed_pung():
    hand = laid_out(IDLE[0] + "3m", IDLE[1], IDLE[3], PAIR_OF_3M, first="3m")
    play(hand, "0 discard 3m", "3 pass", "1 discard 3m")
    assert (hand.view(3)["prompts"], hand.view(3)["kept_from"]) == (["missed_pung"], "3m")


def test_a_burst_seat_is_marked_and_explains_the_missing_win():
    carry = {"stacks": [15, 16, 169, 200], "big": True}
    hand = play(laid_out(IDLE[0] + "3m", "33m222p555p222s66z", *IDLE[2:], carry=carry), "0 discard 3m")
    assert (hand.view(2)["burst"], hand.view(2)["big"]) == ([0], True)
    assert hand.view(1)["prompts"] == ["may_pung", "burst_pot"]
    assert refused(hand, "1 win") == "burst_pot"


def test_following_the_dealer_is_announced():
    hand = laid_out(IDLE[0] + "3m", *IDLE[1:], first="333m")
    play(hand, *(f"{seat} discard 3m" for seat in range(4)))
    assert [event.get("say") for event in hand.events] == ["3m", "genzhuang", None]


def test_the_summary_shows_every_line_and_what_a_short_stack_left_unpaid():
    carry = {"stacks": [20, 100, 100, 180], "big": True}
    hand = laid_out("3333m147p147s1234z", IDLE[1], "2266m2255p2255s1z", IDLE[3], last="6s", carry=carry, base=2)
    summary = play(hand, "0 kong 3m", "0 discard 1z", "2 win").view(3)["summary"]
    lines = [{"title": "qidui", "points": 45}, {"title": "dahu", "points": 15}]
    assert summary["wins"] == [{"seat": 2, "lines": lines, "value": 60}]
    assert summary["payments"] == [
        {"from": 0, "to": 2, "points": 50, "owed": 60, "why": "dianpao"},
        *({"from": seat, "to": 0, "points": 10, "owed": 10, "why": "concealed_kong"} for seat in (1, 2, 3)),
    ]
    assert (summary["tile"], summary["discarder"], summary["hands"][2]) == ("1z", 0, tiles("2266m2255p2255s1z"))
    assert summary["stacks"] == hand.view(0)["stacks"] == [0, 90, 140, 170]
    assert summary["final"] == [-200, -20, 80, 140]
    assert GAME.stake({"base": 2}) == 2


@pytest.mark.parametrize(
    ("attempt", "code"),
    [
        ("0 chow 1m", "no_chow"),
        ("0 bid", "not_allowed"),
        ("0 discard", "bad_move"),
        ("0 discard 1m 4m", "bad_move"),
        ("0 win 3m", "bad_move"),
        ("0 discard 9m", "not_held"),
        ("0 discard joker", "not_held"),
        ("0 pass", "no_pass"),
        ("0 win", "not_complete"),
        ("0 kong 3m", "no_kong"),
        ("0 pung", "no_pung"),
        ("1 discard 1m", "not_your_turn"),
    ],
)
def test_refusals_in_a_turn(attempt, code):
    assert refused(laid_out(IDLE[0] + "3m", *IDLE[1:]), attempt) == code


def test_refusals_in_a_claim_and_after_a_pung():
    hand = contested()
    assert [refused(hand, text) for text in ("1 discard 4m", "1 pung", "2 win", "2 kong 3m")] == [
        "answer_first",
        "no_pung",
        "not_complete",
        "no_kong",
    ]
    assert refused(play(hand, "1 pass", "2 pung", "3 pass"), "2 win") == "must_discard"


def test_the_empty_wall_refuses_a_kong_and_announces_the_drawn_hand():
    hand = laid_out(IDLE[0] + "3m", *IDLE[1:])
    while hand.result is None:
        seat = hand.waiting()[0]
        if not hand.view(seat)["wall"]:
            assert refused(hand, f"{seat} kong 1m") == "wall_empty"
        hand.apply(seat, hand.legal(seat)[-1])
    assert hand.events[-1]["say"] == "liuju"
    assert (hand.summary()["payments"], hand.summary()["next_big"]) == ([], True)


@pytest.mark.parametrize(
    "carry",
    [
        {"pot": 1},
        {"big": 1},
        {"stacks": None},
        {"stacks": [200, 100, 100]},
        {"stacks": [0, 200, 100, 100]},
        {"stacks": [101, 100, 100, 100]},
        {"stacks": [True, 199, 100, 100]},
        {"stacks": ["100"] * 4},
    ],
)
def test_a_senseless_carry_is_refused(carry):
    with pytest.raises(BadSetup, match=next(iter(carry))):
        GAME.read_carry(carry)
