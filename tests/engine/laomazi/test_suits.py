"""A play may name its very cards, and one that names ranks alone is as valid as ever."""

from collections import Counter

import pytest

from engine.dealing import deal_hand
from engine.judge import judge
from engine.laomazi import GAME
from engine.options import read_options
from engine.words import IllegalMove
from tests.engine.laomazi.test_table import NO_BOMBS, after, play

OPTIONS = read_options(GAME.options, {})


def named(cards):
    return {"do": "play", "cards": [card[:-1] for card in cards.split()], "groups": [cards.split()]}


def dealt(seed):
    return deal_hand(GAME, OPTIONS, f"{seed:064x}", [None] * 3, None)


def bots_move(hand):
    (seat,) = hand.waiting()
    return seat, GAME.bot(hand.view(seat), hand.legal(seat))


def test_the_cards_named_leave_the_hand_and_everyone_sees_them():
    hand = after(NO_BOMBS)
    hand.apply(0, named("3S KC KH KS"))
    assert "3H" in hand.view(0)["hand"] and "3S" not in hand.view(0)["hand"]
    assert hand.events[0]["cards"] == ["K", "K", "K", "3"]
    assert [hand.events[0]["faces"]] == GAME.load(hand.save()).view(2)["faces"] == [["KH", "KS", "KC", "3S"]]


def test_ranks_alone_take_the_suits_in_the_old_order_and_keep_them_secret():
    hand = after(NO_BOMBS, "3")
    assert "3H" not in hand.view(0)["hand"]
    assert "faces" not in hand.view(1) and "faces" not in hand.events[0]
    hand.apply(1, named("4D"))
    assert hand.view(2)["faces"] == [["3"], ["4D"]]


def test_a_hand_of_an_earlier_release_takes_named_cards_and_still_hides_the_engines_picks():
    saved = after(NO_BOMBS, "3").save()
    del saved["dealt"], saved["faces"]
    hand = GAME.load(saved)
    hand.apply(1, named("4D"))
    assert hand.spell_out(2, play("8")) == play("8")
    hand.apply(2, play("8"))
    assert hand.view(0)["faces"] == [["3"], ["4D"], ["8"]]


@pytest.mark.parametrize(
    ("move", "code"),
    [
        (named("3D"), "not_held"),
        (named("3H 3H"), "not_held"),
        (named("3X"), "not_held"),
        (named("4H"), "must_open_with_three"),
        (play("3") | {"groups": []}, "suits_differ"),
        (play("3") | {"groups": [["4H"]]}, "suits_differ"),
        (play("3") | {"groups": [["3H", "3S"]]}, "suits_differ"),
        (play("3 3") | {"groups": [["3H"], ["3S"]]}, "suits_differ"),
        ({"do": "pass", "groups": [[]]}, "not_allowed"),
    ],
)
def test_cards_that_do_not_fit_are_refused_and_change_nothing(move, code):
    hand = after(NO_BOMBS)
    before = hand.save()
    with pytest.raises(IllegalMove) as refusal:
        hand.apply(0, move)
    assert (refusal.value.code, hand.save()) == (code, before)


@pytest.mark.parametrize("naming", [{0, 1, 2}, {1}])
def test_suits_change_no_result_and_every_card_is_shown_once(naming):
    for seed in range(40):
        deal, moves = dealt(seed), []
        plain, hand = GAME.start(OPTIONS, {}, deal), GAME.start(OPTIONS, {}, deal)
        while hand.result is None:
            seat, move = bots_move(hand)
            plain.apply(seat, move)
            moves.append({"seat": seat, **(hand.spell_out(seat, move) if seat in naming else move)})
            hand.apply(seat, {key: value for key, value in moves[-1].items() if key != "seat"})
        assert judge({"game": "laomazi", "deal": deal.json(), "moves": moves})["result"] == plain.result
        plays = [move for move in moves if "cards" in move]
        first = next((index for index, move in enumerate(plays) if "groups" in move), len(plays))
        shown = [card for cards in hand.view(0).get("faces", [])[first:] for card in cards]
        assert shown == hand.state.spent[len(hand.state.spent) - len(shown) :]
        assert len(shown) == sum(len(move["cards"]) for move in plays[first:])


def test_the_suit_that_the_engine_picks_says_nothing_of_the_others_held():
    """Of two cards of a rank, it is as often the later suit as the earlier."""
    picks = Counter()
    for seed in range(600):
        hand = GAME.start(OPTIONS, {}, dealt(seed))
        if len(queens := [card for card in hand.view(0)["hand"] if card[0] == "Q"]) == 2:
            picks[queens.index(hand.spell_out(0, play("Q"))["groups"][0][0])] += 1
    assert picks.total() > 100 and 0.38 < picks[0] / picks.total() < 0.62
