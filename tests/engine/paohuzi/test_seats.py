"""What no record shows: views, prompts, events, refusals and the summary."""

import random
from collections import Counter

import pytest

from engine.paohuzi import GAME
from engine.paohuzi.refusals import REFUSALS
from engine.words import BadSetup, IllegalMove
from tests.engine.paohuzi.deals import random_options, stacked, written

PLAIN = "s1 s1 s1 s3 s5 s6 s7 s8 s9 s10 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10"
DEALER = f"{PLAIN} s3"
RUNNER = "s1 s2 s3 s4 s5 s8 s8 s9 s9 s9 s10 b1 b1 b4 b4 b6 b7 b8 b9 b10"
READY = "b2 b2 b2 b7 b7 b7 b10 b10 b10 s2 s2 s2 s7 s7 s7 s4 s4 s4 b5 b5"
READY_ON_RUN = "b2 b2 b2 b7 b7 b7 b10 b10 b10 s2 s2 s2 s7 s7 s7 s8 s9 s10 s4 s5"
THREE_HUXI = "s4 s5 s6 s5 s6 s7 s7 s8 s9 b4 b5 b6 b4 b5 b6 b7 b8 b9 s1 s2"
BYSTANDER = "s1 s1 s1 s3 s3 s3 s5 s5 s6 s6 s8 s9 b1 b1 b3 b3 b4 b6 b8 b9 b9"
PASS, HU, PENG = {"do": "pass"}, {"do": "hu"}, {"do": "peng"}


def discard(*cards):
    return {"do": "discard", "cards": list(cards)}


def chi(*groups):
    return {"do": "chi", "groups": [group.split() for group in groups]}


def after(hand, *moves):
    for seat, move in moves:
        hand.apply(seat, move)
    return hand


def said(hand, seat):
    return [event["say"] for event in hand.events if "say" in event and event.get("to", seat) == seat]


def offered(card):
    return after(written(DEALER, RUNNER), (0, discard(card)))


def test_starting_columns_lock_the_kan_and_keep_groups_together():
    hand = written(DEALER, RUNNER)
    assert hand.view(1)["columns"] == [
        {"cards": ["s9", "s9", "s9"], "locked": True},
        {"cards": ["s1", "s2", "s3"]},
        {"cards": ["b1", "b1"]},
        {"cards": ["b4", "b4", "s4"]},
        {"cards": ["s8", "s8"]},
        {"cards": ["b6", "b7", "b8"]},
        {"cards": ["s5", "b9", "s10"]},
        {"cards": ["b10"]},
    ]
    assert hand.view(1)["own_huxi"] == 3
    assert hand.view(0)["prompts"] == ["discard"]
    assert "prompts" not in hand.view(1)


def test_views_stay_true_through_random_hands():
    rng = random.Random(1)
    for _ in range(60):
        options = random_options(rng)
        hand = GAME.start(options, {"draws": 0}, stacked(options, rng))
        while hand.result is None:
            for seat in range(options["seats"]):
                view, verbs = hand.view(seat), {move["do"] for move in hand.legal(seat)}
                held = Counter(view["hand"])
                assert Counter(card for column in view["columns"] for card in column["cards"]) == held
                assert all(1 <= len(column["cards"]) <= 4 for column in view["columns"])
                locked = [column["cards"] for column in view["columns"] if column.get("locked")]
                assert locked == [[card] * count for card, count in held.items() if count > 2]
                assert set(view.get("prompts", [])) == verbs
                assert view["huxi"][seat] == sum(group["huxi"] for group in view["tables"][seat])
                assert {group["kind"] for group in view["tables"][seat]} <= GAME.words.keys()
            seat = rng.choice(hand.waiting())
            hand.apply(seat, rng.choice(hand.legal(seat)))


def picks(remaining, chosen=()):
    """Every path through a picker that knows only the `groups` of the chi entries."""
    if [] in remaining:
        assert remaining == [[]], "a finished chi is never the start of a longer one"
        yield list(chosen)
    for group in {tuple(group) for groups in remaining for group in groups}:
        left = [list(groups) for groups in remaining if list(group) in groups]
        for groups in left:
            groups.remove(list(group))
        yield from picks(left, (*chosen, list(group)))


def test_the_chi_picker_needs_nothing_but_legal():
    entries = [move["groups"] for move in offered("s3").legal(1) if move["do"] == "chi"]
    paths = sorted(picks(entries))
    assert paths == [[["s3", "s1", "s2"], ["s3", "s4", "s5"]], [["s3", "s4", "s5"], ["s3", "s1", "s2"]]]
    for path in paths:
        hand = after(offered("s3"), (1, {"do": "chi", "groups": path}))
        assert said(hand, 0) == ["chi", "bi"]
        assert hand.view(0)["huxi"] == [0, 3]


def test_an_unsettled_answer_is_seen_by_its_own_seat_alone():
    third = "s2 s2 s4 s4 s6 s6 s7 s7 s10 s10 b2 b2 b3 b3 b5 b5 b6 b7 b8 b9"
    hand = after(written(DEALER, RUNNER, third), (0, discard("s6")))
    assert [hand.view(seat).get("prompts") for seat in range(3)] == [None, ["chi", "pass"], ["peng", "pass"]]
    assert hand.view(0)["offer"] == {"card": "s6", "seat": 0, "drawn": False}
    assert hand.view(0)["turn"] is None
    before = [repr(hand.view(seat)) for seat in (0, 2)]
    hand.apply(1, chi("s6 s4 s5"))
    assert hand.events == []
    assert [repr(hand.view(seat)) for seat in (0, 2)] == before
    assert hand.view(1)["claimed"] == chi("s6 s4 s5")
    hand.apply(2, PENG)
    assert said(hand, 1) == ["peng"]
    assert "claimed" not in hand.view(1)
    assert [hand.view(seat)["passed"] for seat in range(3)] == [["s6"], [], []]


def test_a_declined_win_after_a_wei_shows_nothing():
    hand = after(written(BYSTANDER, READY_ON_RUN.replace("s4 s5", "b5 b5"), wall="b5"), (0, discard("b1")))
    assert hand.view(1)["prompts"] == ["hu", "pass"]
    before = repr(hand.view(0))
    hand.apply(1, PASS)
    assert said(hand, 0) == []
    assert repr(hand.view(0)) == before
    assert hand.view(1)["prompts"] == ["discard"]


@pytest.mark.parametrize(("first", "kind", "down"), [("b3", "wei", 3), ("s8", "chouwei", 2)])
def test_a_wei_lies_face_down(first, kind, down):
    hand = after(written(DEALER, RUNNER, wall="s8"), (0, discard(first)))
    if hand.view(1)["offer"]:
        hand.apply(1, PASS)
    assert said(hand, 0)[-2:] == ["s8", kind]
    assert hand.view(0)["tables"][1] == [{"kind": kind, "cards": ["s8"] * 3, "huxi": 3, "down": down}]


def test_opening_ti_replacement_and_a_further_four_are_announced():
    other = "s2 s2 s2 s2 s4 s4 s4 s4 s9 s9 s9 s10 b1 b1 b4 b4 b6 b7 b8 b9"
    hand = written(DEALER, other, wall="b10")
    assert hand.view(0)["tables"] == [[], []]
    hand.apply(0, discard("s9"))
    assert said(hand, 0)[:5] == ["s9", "ti", "ti", "bupai", "chongpao"]
    assert [event.get("to") for event in hand.events if event.get("card") == "b10"] == [1]
    assert [group.get("down") for group in hand.view(0)["tables"][1]] == [3, 3, None]


def won():
    hand = written(BYSTANDER, READY, wall="b5", carry={"draws": 2}, huangfan=True, bury=True, cap=200)
    return after(hand, (0, discard("b1")), (1, HU))


def test_the_summary_accounts_for_every_point():
    hand = won()
    assert said(hand, 0) == ["zimo"]
    summary = hand.view(0)["summary"]
    win = summary["win"]
    assert sorted((group["kind"], group["huxi"]) for group in win["groups"]) == [
        *[("kan", 3)] * 3,
        *[("kan", 6)] * 3,
        ("wei", 6),
    ]
    assert win["fans"] == [{"title": "honghu", "fan": 8}, {"title": "duizihu", "fan": 8}]
    assert summary["rising"] == {"honghu": {"cards": "red", "count": 15, "least": 10, "base_fan": 3}}
    assert (win["card"], win["huxi"], win["tun"], win["fan"], win["uncapped"]) == ("b5", 33, 8, 16, 256)
    assert summary["titles"] == ["honghu", "duizihu", "zimo", "huangfan"]
    assert summary["payments"] == [{"from": 0, "to": 1, "points": 200, "why": "zimo"}]
    assert [len(cards) for cards in (*summary["hands"], summary["wall"], summary["buried"])] == [20, 18, 18, 20]


def test_a_drawn_hand_is_announced_and_pays_nothing():
    hand = written(DEALER, RUNNER, bury=True)
    while hand.result is None:
        seat = hand.waiting()[0]
        hand.apply(seat, hand.legal(seat)[-1])
    assert said(hand, 1)[-1] == "huangzhuang"
    assert (hand.summary()["win"], hand.summary()["payments"], hand.summary()["wall"]) == (None, [], [])


def refusal_code(hand, seat, move):
    with pytest.raises(IllegalMove) as refused:
        hand.apply(seat, move)
    return refused.value.code


@pytest.mark.parametrize(
    ("card", "move", "code"),
    [
        (None, discard("s1"), "kan_locked"),
        (None, discard("s2"), "not_held"),
        (None, discard("joker"), "not_held"),
        (None, discard("s3", "s3"), "one_card"),
        (None, PASS, "must_discard"),
        (None, {**discard("s3"), "value": 1}, "not_allowed"),
        ("s3", discard("s1"), "must_answer"),
        ("s3", {"do": "chi"}, "not_allowed"),
        ("s3", PENG, "no_pair"),
        ("s3", HU, "not_seven_groups"),
        ("s3", chi("s1 s2 s3"), "bi_required"),
        ("s3", chi("s1 s3 s5"), "bad_group"),
        ("s3", chi("s3 s3 b3"), "not_held"),
        ("s8", chi("s8 s9 s10"), "kan_locked"),
    ],
)
def test_a_refusal_names_the_rule(card, move, code):
    hand, seat = (offered(card), 1) if card else (written(DEALER, RUNNER), 0)
    assert refusal_code(hand, seat, move) == code


@pytest.mark.parametrize(
    ("card", "move", "zh", "en"),
    [
        (None, discard("s1"), "三张小一是一坎", "your three of Small 1 are one"),
        (None, discard("s2"), "还缺小二", "you lack Small 2"),
        (None, discard("s3", "s3"), "你选了2张", "you chose 2"),
        ("s3", discard("s1"), "可以吃、过", "choose from Chi, Pass"),
        ("s3", PENG, "能用的小三有1张", "you have 1 of Small 3 free"),
        ("s3", HU, "还剩小八、小八、小十、大壹、大壹、大肆、大肆、大玖、大拾不成门子", "no group takes Small 8, "),
        ("s3", chi("s1 s2 s3"), "还有1张小三没有比", "you still hold 1 of Small 3"),
        ("s3", chi("s1 s3 s5"), "小一、小三、小五两样都不是", "Small 1, Small 3, Small 5 is neither"),
        ("s3", chi("s3 s4"), "每组三张，这组有2张", "a group has three cards, not 2"),
        ("s3", chi("b6 b7 b8"), "有一组里没有小三", "one group lacks Small 3"),
        ("s3", chi("s3 s3 b3"), "还缺大叁", "you lack Big 3"),
        ("s8", chi("s8 s9 s10"), "三张小九是一坎", "your three of Small 9 are one"),
    ],
)
def test_a_refusal_says_what_is_missing(card, move, zh, en):
    hand, seat = (offered(card), 1) if card else (written(DEALER, RUNNER), 0)
    with pytest.raises(IllegalMove) as refused:
        hand.apply(seat, move)
    assert refused.value.text.zh.endswith(f"：{zh}")
    assert f": {en}" in refused.value.text.en


def test_a_win_short_of_huxi_is_told_by_how_many():
    hand = after(written(DEALER, THREE_HUXI), (0, discard("s3")))
    with pytest.raises(IllegalMove, match="you have 3, which is 12 short") as refused:
        hand.apply(1, HU)
    assert refused.value.code == "too_few_huxi"


def test_a_seat_that_could_win_is_told_why_it_cannot_take_the_card_instead():
    hand = after(written(BYSTANDER.replace("b4", "b5"), READY), (0, discard("b5")))
    assert refusal_code(hand, 1, PENG) == "no_free_card"
    hand = after(written(BYSTANDER, READY_ON_RUN, wall="s3"), (0, discard("b1")))
    assert refusal_code(hand, 1, chi("s3 s4 s5")) == "pao_first"


def test_beikaobei_counts_the_pair_that_a_winning_wei_took():
    fours = "s2 s2 s2 s2 s7 s7 s7 s7 b2 b2 b2 b2 b7 b7 b7 b7 b10 b10 b10 b10"
    hand = written(BYSTANDER, fours, wall="s4 s4 b5 b5 s4", beikaobei=True)
    assert "beikaobei" not in after(hand, (0, discard("b1")), (1, HU)).result["titles"]
    hand = written(BYSTANDER, fours, wall="s4 s4 b4 b4 s4", beikaobei=True)
    assert "beikaobei" in after(hand, (0, discard("b1")), (1, HU)).result["titles"]


def test_refused_claims_fit_the_situation():
    rng, met = random.Random(2), set()
    for _ in range(150):
        options = random_options(rng)
        hand = GAME.start(options, {"draws": 0}, stacked(options, rng))
        while hand.result is None:
            seat = rng.choice(hand.waiting())
            view, legal = hand.view(seat), hand.legal(seat)
            offer = view["offer"] or {"card": None, "seat": None, "drawn": None}
            for move in (HU, PENG, chi()) if PASS in legal else ():
                if move not in legal:
                    code = refusal_code(hand, seat, move)
                    met.add(code)
                    assert {
                        "win_only": offer["card"] is None,
                        "last_card": view["wall"] == 0,
                        "passed_card": offer["card"] in view["passed"],
                        "not_in_line": offer["seat"] != (seat - 1) % options["seats"],
                        "no_win_on_discard": offer["drawn"] is False,
                    }.get(code, code in REFUSALS)
            hand.apply(seat, rng.choice(legal))
    assert met >= {"win_only", "last_card", "passed_card", "not_in_line", "no_win_on_discard"}


@pytest.mark.parametrize("carry", [{"draws": -1}, {"draws": True}, {"draws": "1"}, {"stack": 1}])
def test_a_senseless_carry_is_refused(carry):
    with pytest.raises(BadSetup, match="draws"):
        GAME.read_carry(carry)


def test_the_bot_keeps_its_groups_and_takes_a_win():
    hand = written(f"{READY_ON_RUN} b9", "s1 s1 s1 s3 s3 s3 s5 s5 s6 s6 s8 s9 b1 b1 b3 b3 b4 b6 b8 b9", wall="s6")
    assert GAME.bot(hand.view(0), hand.legal(0)) == discard("b9")
    assert GAME.bot(hand.view(0), [HU, PASS]) == HU
