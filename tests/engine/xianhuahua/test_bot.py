from collections import Counter
from itertools import islice
from random import Random

import pytest

from deploy.drills.random_play import first_hands
from engine.options import read_options
from engine.xianhuahua import GAME
from engine.xianhuahua.cards import CAP, mask_of
from engine.xianhuahua.odds import Odds
from engine.xianhuahua.patterns import can_beat, leads
from engine.xianhuahua.state import OTHERS
from tests.engine.xianhuahua.tables import act, clumped_hands, random_move, start

STRONG = [
    "K K K K Q Q Q 9r 9b 5r 5b 7 7 7 6 2",
    "Q J J 10 10 9r 8 8 7 6 5r 3 3 3 3 4",
    "J J 10 10 9b 8 8 6 6 5b 4 4 4 2 2 2",
]


def hint(hand, seat):
    return GAME.bot(hand.view(seat), hand.legal(seat))


def test_it_leads_its_xi_first():
    assert {"5r", "5b"} <= set(hint(start(STRONG), 0)["cards"])


def test_it_lifts_only_with_enough_in_sight():
    hand = act(start(STRONG, dealer=2), "2 fold")
    assert hint(hand, 0) == {"do": "lift"}
    assert hint(act(start(STRONG, dealer=1), "1 fold"), 2) == {"do": "fold"}


def test_three_bots_finish_freak_deals():
    rng, ends = Random(5), set()
    for _ in range(60):
        hand = start(clumped_hands(rng), trick=rng.choice(["once", "until_unbeaten"]))
        while hand.result is None:
            seat = hand.waiting()[-1]
            hand.apply(seat, hint(hand, seat))
        ends.add(hand.result["end"])
    assert ends >= {"grab", "fold", "full"}


def test_as_dealer_it_seldom_opens_with_a_fold():
    hands = islice(first_hands(Random(6), GAME, read_options(GAME.options, {})), 1000)
    openings = Counter(hint(hand, hand.waiting()[0])["do"] for hand in hands)
    assert 20 < openings["fold"] < 120


def test_it_cashes_its_winners_before_it_offers_a_draw():
    few_winners = "K K K Q J 10 9r 7 7 6 6 5r 3 3 4 4"
    hand = start([few_winners, "K Q J J 10 9r 9b 8 8 7 6 5r 3 4 2 2", "Q Q J 10 10 9b 8 8 7 6 5b 5b 3 4 2 2"])
    assert hint(hand, 0) == {"do": "play", "cards": ["K", "K", "K"]}
    assert hint(act(hand, "0 play K K K"), 0) == {"do": "fold"}


@pytest.mark.parametrize("trick", ["until_unbeaten", "once"])
def test_a_play_that_it_counts_as_certain_is_never_beaten(trick):
    rng, certain_by_inference = Random(7), 0
    for hand in islice(first_hands(rng, GAME, read_options(GAME.options, {"trick": trick})), 300):
        while hand.result is None:
            seat, view = hand.waiting()[0], hand.view(hand.waiting()[0])
            if view["phase"] == "lead":
                odds, rivals = Odds(view), [hand.state.masks[rival] for rival in OTHERS[seat]]
                for pattern in leads(hand.state.masks[seat], CAP):
                    if odds.chance(pattern) == 1:
                        assert not any(can_beat(held, pattern) for held in rivals)
                        certain_by_inference += can_beat(mask_of(Counter(odds.unseen).elements()), pattern)
            hand.apply(seat, random_move(rng, hand, seat))
    assert certain_by_inference > 20
