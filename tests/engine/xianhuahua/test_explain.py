"""A refusal says what is missing, and its advice can be followed."""

from random import Random

import pytest

from engine.words import IllegalMove
from engine.xianhuahua.refusals import REFUSALS
from tests.engine.xianhuahua.tables import act, clumped_hands, random_move, start
from tests.engine.xianhuahua.test_seats import ELEVEN, SIX, STRONG


@pytest.mark.parametrize(
    ("dealer", "moves", "zh", "en"),
    [
        (2, ["2 play 2 3"], "再加上 4 就是单鱼", "add 4 to make “Fish”"),
        (2, ["2 play 8 10"], "单摆是 K 10 8，你手里缺 K", "“Bai” is K 10 8, and you lack K"),
        (0, ["0 play Q Q 7"], "去掉 7 就是对子", "put back 7 to make “Pair”"),
        (0, ["0 play 5r 7 7 7 7"], "再加上 黑5 就是双喜包量", "add black 5 to make “Two xi and a quad”"),
        (1, ["1 play J 10"], "J 和 10 一样大，但不是同一种牌，不成对", "J and 10 rank alike, but they do not pair"),
        (0, ["0 play 7 7", "1 play J 8"], "要吃 7 7，可以出 J J 或 10 10 或 8 8", "play J J or 10 10 or 8 8"),
        (0, ["0 play 7 7", "1 play Q"], "要出2张。", "it takes 2 cards; "),
        (0, ["0 play 7 7", "1 play 6 6"], "不够大。", "it is too low; "),
        (2, ["2 play 8 8", "0 play 5r 5b"], "喜对不能吃对子。", "“Xi pair” never beats “Pair”; "),
        (2, ["2 play 6", "0 play 5r"], "一样大不能吃。", "an equal play is not enough; "),
        (0, ["0 play Q Q Q", "0 squeeze"], "还差3张", "it takes 3 more"),
        (0, [*SIX, "0 squeeze", "1 discard Q"], "要紧6张，你选了1张", "6 must go, and you chose 1"),
        (0, [*ELEVEN, "0 play 2", "1 play Q", "1 play 10 10", "1 play J J J"], "只能再占2张，你选了3张", "only 2 more"),
    ],
)
def test_the_words(dealer, moves, zh, en):
    hand = act(start(STRONG, dealer), *moves[:-1])
    with pytest.raises(IllegalMove) as caught:
        act(hand, moves[-1])
    assert zh in caught.value.text.zh
    assert en in caught.value.text.en


def test_any_refused_choice_of_held_cards_gets_more_than_the_bare_rule():
    rng, codes = Random(3), set()
    for _ in range(30):
        hand = start(clumped_hands(rng))
        while hand.result is None:
            seat = hand.waiting()[0]
            held, plays = hand.view(seat)["hand"], [sorted(move.get("cards", ["-"])) for move in hand.legal(seat)]
            cards = rng.sample(held, min(len(held), rng.randrange(6)))
            if hand.view(seat)["phase"] in ("lead", "follow") and sorted(cards) not in plays:
                with pytest.raises(IllegalMove) as caught:
                    hand.apply(seat, {"do": "play", "cards": cards})
                codes.add(caught.value.code)
                assert len(caught.value.text.zh) > len(REFUSALS[caught.value.code].zh) + 4
            hand.apply(seat, random_move(rng, hand, seat))
    assert codes >= {"not_a_pattern", "does_not_beat"}
