"""A refusal says what is missing."""

from itertools import combinations_with_replacement

import pytest

from engine.laomazi.cards import RANKS, TALLY_OF_RANK
from engine.laomazi.faults import why_no_shape
from engine.laomazi.patterns import play_of
from engine.words import IllegalMove
from tests.engine.laomazi.test_table import NO_BOMBS, QUADS, after, play
from tests.engine.test_chinese_messages import english_words


@pytest.mark.parametrize(
    ("hands", "moves", "ranks", "zh", "en"),
    [
        (NO_BOMBS, (), "", "请先选牌", "Choose"),
        (NO_BOMBS, (), "3 4", "点数相同", "same rank"),
        (NO_BOMBS, (), "3 4 5 6", "还差1张", "add 1"),
        (NO_BOMBS, (), "3 4 6 7 9", "中间缺5、8", "lacks 5, 8"),
        (NO_BOMBS, (), "3 4 6", "缺5，而且至少五张", "five cards"),
        (NO_BOMBS, (), "10 J Q K A", "最高到K", "stops at K"),
        (NO_BOMBS, (), "3 3 4 5 6 7", "多了3", "drop a 3"),
        (NO_BOMBS, (), "3 3 9", "不能带单牌，多了9", "drop 9"),
        (NO_BOMBS, (), "3 3 4 4 5", "还缺一张5", "a second 5"),
        (NO_BOMBS, (), "3 3 5 5", "缺对4", "a pair of 4"),
        (NO_BOMBS, (), "K K A A", "连对最高到K", "stops at K"),
        (NO_BOMBS, (), "K K K 3 4", "2张不成对", "not in pairs"),
        (NO_BOMBS, (), "K K K 3 4 5", "带一张或一对，你带了3张", "added 3"),
        (NO_BOMBS, (), "4 4 4 6 6 6 3 7", "缺三张5", "three of 5"),
        (NO_BOMBS, (), "4 4 4 5 5 5 3 7 8", "带2张单牌或2对，你带了3张", "added 3"),
        (NO_BOMBS, (), "A A A 3", "三张A是炸弹", "are a bomb"),
        (NO_BOMBS, (), "3 3 3 3 4", "不能带牌", "is a bomb"),
        (NO_BOMBS, (), "K K K", "三张须带一张或一对", "one card or one pair"),
        (NO_BOMBS, (), "3 3 4 4", "4不够", "too few of: 4"),
        (NO_BOMBS, ("3 3",), "K", "须出对子或炸弹，你选的是单牌", "higher pair"),
        (NO_BOMBS, ("3", "7"), "3", "须大过7，你的只到3", "higher than 7"),
        (QUADS, ("3 3 4 4",), "6 6 7 7 8 8", "须出4张的连对，你选了6张", "needs 4 cards"),
        (QUADS, ("3 3 3 3",), "K", "更大的炸弹", "higher bomb"),
    ],
)
def test_the_refusal_names_what_to_mend(hands, moves, ranks, zh, en):
    hand = after(hands, *moves)
    with pytest.raises(IllegalMove) as refusal:
        hand.apply(hand.waiting()[0], play(ranks))
    assert zh in refusal.value.text.zh and en in refusal.value.text.en


def test_any_few_cards_that_are_no_play_get_a_whole_sentence():
    for size in range(2, 7):
        for ranks in combinations_with_replacement(RANKS[5:], size):
            try:
                play_of(sum(TALLY_OF_RANK[rank] for rank in ranks))
            except ValueError:
                zh, en = why_no_shape(ranks)
                assert not zh.endswith(("缺", "缺对", "多了", "差0张")) and "-" not in zh, (ranks, zh)
                assert not en.endswith(" ") and not english_words(zh), (ranks, en)
