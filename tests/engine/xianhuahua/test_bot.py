from random import Random

from engine.xianhuahua import GAME
from tests.engine.xianhuahua.tables import act, clumped_hands, start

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
