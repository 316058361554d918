"""What no record shows: views, prompts, events, refusals and the summary."""

import pytest

from engine.game import Deal
from engine.laomazi import GAME
from engine.laomazi.cards import CARDS_OF_RANK
from engine.words import IllegalMove

PASS = {"do": "pass"}
NO_BOMBS = ("3 3 4 5 6 7 8 9 10 J Q K K K A 2", "3 4 4 4 5 5 5 6 6 6 7 7 7 K A A", "3 8 8 8 9 9 9 10 10 10 J J J Q Q Q")
QUADS = ("3 3 3 3 4 4 4 4 5 5 5 5 K K K 2", "6 6 6 6 7 7 7 7 8 8 8 8 9 9 9 K", "9 10 10 10 10 J J J J Q Q Q Q A A A")


def play(ranks):
    return {"do": "play", "cards": ranks.split()}


def after(hands, *moves):
    """Seat 0 opens. Each move is made by whoever is on turn, and `-` is a pass."""
    cards = {rank: iter(names) for rank, names in CARDS_OF_RANK.items()}
    deal = Deal(1, [[next(cards[rank]) for rank in ranks.split()] for ranks in hands], [])
    hand = GAME.start({option.key: option.default for option in GAME.options}, {}, deal)
    for move in moves:
        hand.apply(hand.waiting()[0], PASS if move == "-" else play(move))
    return hand


def seen_by(hand, seat):
    return [event for event in hand.events if event.get("to", seat) == seat]


def test_the_opener_is_marked_and_warned():
    hand = after(NO_BOMBS)
    assert hand.events == [{"e": "opener", "seat": 0, "say": "opener"}]
    assert hand.view(1)["opener"] == hand.view(1)["turn"] == 0
    view = hand.private_view(0)
    assert view["hand"][:5] + view["hand"][-2:] == ["2S", "AH", "KH", "KS", "KC", "3H", "3S"]
    assert view["warnings"] == [{"move": play("3"), "prompt": "lone_three_costs"}]
    assert list(hand.private_view(1)) == ["hand"]


def test_a_skip_looks_like_a_pass_to_everyone_else():
    chosen = after(NO_BOMBS, "3 3", "-")
    skipped = after(NO_BOMBS, "3 4 5 6 7")
    assert seen_by(chosen, 0) == seen_by(skipped, 0)[1:] == [{"e": "pass", "seat": 1, "say": "pass"}]
    assert chosen.view(0)["passed"] == skipped.view(0)["passed"] == [1]
    assert seen_by(skipped, 1)[-1] == {"e": "cannot_beat", "seat": 1, "to": 1}
    assert GAME.load(skipped.save()).view(1)["prompts"] == ["cannot_beat"]
    assert "prompts" not in chosen.view(1)


def test_the_view_keeps_every_play_after_the_round_ends_and_shows_no_suit():
    view = after(NO_BOMBS, "3 3", "4 4", "-", "-").public_view()
    assert view["plays"] == [[0, ["3", "3"]], [1, ["4", "4"]]]
    assert (view["table"], view["passed"], view["turn"], view["counts"]) == (None, [2, 0], 1, [14, 14, 16])


LONG = "3 4 5 6 7 8 9 10 J Q K"


@pytest.mark.parametrize(
    ("moves", "refused", "duty", "words"),
    [
        ((), play("4"), "must_open_with_three", "红桃3先出，第一手须带3"),
        ((LONG, "K"), PASS, "king_forces_ace", "见K必须出牌"),
        ((LONG, "K K"), PASS, "kings_force_aces", "见对K必须出牌"),
        (("3", "A"), PASS, "ace_forces_two", "有2必须出2或炸弹"),
    ],
)
def test_a_duty_is_prompted_to_its_seat_alone_and_names_the_refusal(moves, refused, duty, words):
    check_duty(after(NO_BOMBS, *moves), refused, duty, words)


def check_duty(hand, refused, duty, words):
    (seat,) = hand.waiting()
    assert [duty in hand.view(other).get("prompts", []) for other in range(3)] == [other == seat for other in range(3)]
    with pytest.raises(IllegalMove) as refusal:
        hand.apply(seat, refused)
    assert (refusal.value.code, refusal.value.text.zh, GAME.words[duty].zh) == (duty, words, words)


@pytest.mark.parametrize(
    ("own", "next_holds", "table", "refused", "duty", "words"),
    [
        (["9H", "5H"], ["4H"], None, play("5"), "highest_single", "下家报单，单牌须出最大"),
        (["9H", "5H"], ["4H"], ["4"], PASS, "highest_single", "下家报单，单牌须出最大"),
        (["9H", "5H", "5S"], ["4H", "6H"], None, play("5 5"), "no_pair_lead", "下家报双，不能出对子"),
        (["9H", "9S", "5H", "5S"], ["4H", "6H"], ["4", "4"], play("5 5"), "highest_pair", "下家报双，须出最大对子"),
    ],
)
def test_the_seat_before_a_caller_is_prompted(own, next_holds, table, refused, duty, words):
    saved = after(NO_BOMBS).save()
    saved["hands"][:2] = own, next_holds
    saved.update({"plays": [[2, table]]} if table else {"plays": [[0, ["3"]]], "passed": [1, 2]})
    check_duty(GAME.load(saved), refused, duty, words)


@pytest.mark.parametrize(
    ("moves", "move", "code"),
    [
        ((), PASS, "must_lead"),
        ((), play("3H"), "not_ranks"),
        ((), play("3 4"), "no_shape"),
        ((), play(""), "no_shape"),
        (("3",), play("3 " * 16), "no_shape"),
        ((), play("3 3 4 4"), "not_held"),
        (("3 3",), play("4 4 4"), "short_of_kickers"),
        (("3 3",), play("K"), "does_not_beat"),
        (("3",), play("3"), "does_not_beat"),
        (("3",), {"do": "play"}, "not_allowed"),
        (("3",), {**play("4"), "value": 1}, "not_allowed"),
        (("3",), {**PASS, "cards": []}, "not_allowed"),
    ],
)
def test_a_refusal_has_its_code_and_changes_nothing(moves, move, code):
    hand = after(NO_BOMBS, *moves)
    before = hand.save()
    with pytest.raises(IllegalMove) as refusal:
        hand.apply(hand.waiting()[0], move)
    assert refusal.value.code == code
    assert hand.save() == before


def test_a_void_bomb_is_secret_until_it_is_played():
    hand = after(QUADS, "3 3 3 3", "7 7 7 7")
    assert hand.view(2)["warnings"] == [{"move": PASS, "prompt": "pass_voids_bombs"}]
    hand.apply(2, PASS)
    assert seen_by(hand, 2)[1] == {"e": "forfeit", "seat": 2, "to": 2, "ranks": ["10", "J", "Q", "A"]}
    assert [event["e"] for event in seen_by(hand, 1)] == ["pass", "pass"]
    assert [hand.view(seat).get("void") for seat in range(3)] == [None, None, ["10", "J", "Q", "A"]]
    hand.apply(1, play("K"))
    hand.apply(2, play("J J J J"))
    assert {"e": "void_bomb", "seat": 2, "say": "void_bomb"} in seen_by(hand, 0)
    assert [(bomb["rank"], bomb["void"], bomb["beaten"]) for bomb in hand.view(0)["bombs"]] == [
        ("3", False, True),
        ("7", False, False),
        ("J", True, False),
    ]
    hand.apply(2, play("Q"))
    assert hand.view(2)["void"] == ["10", "A"]


def test_calls_are_announced_and_stay_in_the_view():
    hand = after(NO_BOMBS, LONG, "K K", "A A", "4 4 4 5 5 5 6 6 6 7 7 3")
    assert {"e": "call", "seat": 0, "left": 3, "say": "left_3"} in after(NO_BOMBS, LONG, "K K").events
    assert hand.view(2)["called"] == GAME.load(hand.save()).view(2)["called"] == [3, 2, None]


def test_the_summary_lists_every_payment():
    passes = ("-", "-")
    moves = ("3", *passes, "3 3 3 4 4 4 K K", *passes, "5 5 5 5", *passes, "4", *passes, "2", *passes, "K")
    hand = after(QUADS, *moves)
    summary = hand.view(1)["summary"]
    assert [tuple(payment.values()) for payment in summary["payments"]] == [
        (1, 0, 32, "caught"),
        (2, 0, 32, "caught"),
        (2, 0, 10, "held_aces"),
        (1, 0, 10, "bomb"),
        (2, 0, 10, "bomb"),
        (0, 1, 5, "lone_three"),
        (0, 2, 5, "lone_three"),
    ]
    assert summary["scores"] == [84, -37, -47]
    assert summary["caught"] == [{"seat": 1, "title": "laomazi"}, {"seat": 2, "title": "da_laomazi"}]
    assert [len(cards) for cards in summary["hands"]] == [0, 16, 16]
    assert [event["say"] for event in hand.events] == ["single_k", "win", "caught", "caught"]


def test_the_bot_avoids_the_lone_three_and_does_not_forfeit_a_bomb():
    opening, bombed = after(NO_BOMBS), after(QUADS, "3 3 3 3")
    assert GAME.bot(opening.view(0), opening.legal(0)) != play("3")
    assert GAME.bot(bombed.view(1), bombed.legal(1)) == play("6 6 6 6")
