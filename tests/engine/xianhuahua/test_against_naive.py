from collections import Counter
from itertools import combinations
from random import Random

from engine.xianhuahua import GAME
from engine.xianhuahua.cards import CARDS, mask_of
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.patterns import PATTERNS, leads
from engine.xianhuahua.titles import PATTERN_CHIPS, SPECIAL_CHIPS
from tests.engine.xianhuahua import naive
from tests.engine.xianhuahua.tables import clumped_hands, random_move, start


def test_the_patterns_are_all_that_any_three_faces_can_make():
    found = set()
    for three in combinations(naive.faces(CARDS), 3):
        found |= set(map(tuple, naive.plays_in([card for card in GAME.deck() if card.rstrip("rb") in three])))
    assert sorted(tuple(sorted(pattern.cards)) for pattern in PATTERNS) == sorted(found)


def test_every_pattern_against_every_other():
    for top in PATTERNS:
        assert top.beaters == [play for play in PATTERNS if naive.beats(play.cards, top.cards)], top.cards


def test_leads_are_the_patterns_held_that_fit():
    rng = Random(1)
    for _ in range(100):
        for cards in clumped_hands(rng):
            held, room = Counter(cards), rng.randint(1, 16)
            wanted = [play.cards for play in PATTERNS if len(play.cards) <= room and Counter(play.cards) <= held]
            assert sorted(play.cards for play in leads(mask_of(cards), room)) == sorted(wanted)


def test_grabs():
    rng, seen = Random(2), set()
    longfeng = ["2", "3", "4", "8", "10", "K"] * 2
    rest = list((Counter(GAME.deck()) - Counter(longfeng)).elements())
    for _ in range(500):
        for cards in [*clumped_hands(rng), rng.sample(longfeng + rng.sample(rest, 5), 16)]:
            held, wanted = Counter(cards), None
            if all(count % 2 == 0 for count in held.values()):
                wanted = "ba_dui"
            elif Counter(longfeng) <= held:
                wanted = "longfeng_baozhu" if held["Q"] else "longfeng_ci"
            grab = best_grab(mask_of(cards))
            assert (grab and grab.title) == wanted
            seen.add(wanted)
    assert len(seen) == 4


def test_scores_of_whole_hands():
    rng, seen = Random(3), set()
    for _ in range(2500):
        dealer, lift_loss = rng.randrange(3), rng.choice(["all", "bonus"])
        hand = start(clumped_hands(rng), dealer, trick=rng.choice(["once", "until_unbeaten"]), lift_loss=lift_loss)
        tricks, lifts = _play_out(rng, hand)
        result = hand.result
        winners = [{**winner, "titles": sorted(winner["titles"])} for winner in result["winners"]]
        assert (result["scores"], winners) == naive.settle(dealer, tricks, lifts, lift_loss, result["end"] != "fold")
        seen.update(title for winner in winners for title in winner["titles"])
    assert seen == {*PATTERN_CHIPS, *SPECIAL_CHIPS, "goupai", "ci", "beixian", "bao_ci"}


def _play_out(rng, hand):
    tricks, lifts, trick = [], [], []
    while hand.result is None:
        seat = hand.waiting()[0]
        hand.apply(seat, {"do": "decline"} if hand.state.phase == "grab" else random_move(rng, hand, seat))
        for event in hand.events:
            if event["e"] == "play":
                trick.append((seat, sorted(event["cards"])))
            elif event["e"] == "claim":
                tricks.append(trick)
                trick = []
            elif event["e"] == "lift":
                lifts.append((seat, event["against"]))
    return tricks, lifts
