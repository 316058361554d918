"""A second, naive reading of the rules, played in step with the engine."""

from collections import Counter
from itertools import product
from random import Random

from deploy.drills.random_play import random_deal, random_move, random_options
from engine.baifen import GAME
from engine.baifen.scoring import find_outcome
from engine.moves import move_key

LOW_TO_HIGH = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]


def naive_title(contract, points, kept):
    fits = {
        "baofan": kept and points == 0,
        "baodi": kept and 5 <= points <= 100 - contract,
        "podi": kept and 100 - contract < points <= 45,
        "fandi": kept and points >= 50,
        "koudi": not kept and points <= 45,
        "dakou": not kept and points >= 50,
    }
    (title,) = [title for title in fits if fits[title]]
    return title


def naive_auction(options, hands, seat):
    highest, leader, out = None, None, set()
    while len(out) < 3:
        if seat not in out:
            least = options["min_bid"] if highest is None else highest + 5
            moves = [{"do": "bid", "value": value} for value in range(101) if value % 5 == 0 and value >= least]
            move = yield (
                seat,
                moves + [{"do": "pass"}] * (highest is not None) + [{"do": "grab"}] * ("BJ" in hands[seat]),
            )
            if move["do"] == "grab":
                return seat, 100, True
            if move["do"] == "bid":
                highest, leader = move["value"], seat
            else:
                out.add(seat)
        seat = (seat + 1) % 4
    return leader, highest, False


def naive_declaring(options, hands, kitty, declarer):
    before = options["trump_time"] == "before"
    called, buried = None, []
    for step in ["trump", "call", "take", "call", "bury"] if before else ["take", "bury", "trump", "call"]:
        if step == "take":
            hands[declarer] += kitty
        elif step == "trump":
            trump = (yield declarer, [{"do": "trump", "value": suit} for suit in "SHCD"])["value"]
        elif step == "bury":
            buried = (yield declarer, [{"do": "bury", "choose": 6}])["cards"]
            hands[declarer] = [card for card in hands[declarer] if card not in buried]
        elif options["teams"] == "call" and called in (None, *kitty):
            cards = set(GAME.deck()) - set(hands[declarer]) - set(buried)
            called = (yield declarer, [{"do": "call", "value": card} for card in cards])["value"]
    holders = [seat for seat in range(4) if called in hands[seat]]
    return trump, {"call": holders, "opposite": [(declarer + 2) % 4], "solo": [None]}[options["teams"]][0]


def naive_hand(options, deal):
    """Yields (seat, its legal moves), is sent the move made, and yields the result last."""
    hands = [list(cards) for cards in deal.hands]
    declarer, contract, grabbed = yield from naive_auction(options, hands, deal.dealer)
    trump, helper = yield from naive_declaring(options, hands, deal.wall, declarer)
    suits = {suit: [rank + suit for rank in LOW_TO_HIGH] + ["LJ", "BJ"] * (suit == trump) for suit in "SHCD"}
    leader, points, side = declarer, 0, (declarer, helper)
    for _ in range(12):
        trick, led = {}, []
        for seat in [(leader + turn) % 4 for turn in range(4)]:
            cards = [card for card in hands[seat] if card in led] or hands[seat]
            (card,) = (yield seat, [{"do": "play", "cards": [card]} for card in cards])["cards"]
            hands[seat].remove(card)
            trick[card] = seat
            led = led or next(suit for suit in suits.values() if card in suit)
        leader = trick[[card for card in led + suits[trump] if card in trick][-1]]
        if leader not in side:
            points += sum(5 if card[0] == "5" else 10 if card[0] in "1K" else 0 for card in trick)
    title = naive_title(contract, points, leader in side)
    gain = {"baofan": 2, "baodi": 1, "podi": -1, "fandi": -2, "koudi": -3, "dakou": -5}[title]
    if contract == 100 and title != "dakou":
        gain = 4 if gain > 0 else -4
    yield {
        "scores": [gain * (3 if helper is None else 1) if seat in side else -gain for seat in range(4)],
        "next_dealer": (deal.dealer + 1) % 4,
        "carry": {},
        "titles": [title] + ["baifenzhuang"] * (contract == 100) + ["qiangzhuang"] * grabbed,
        "declarer": declarer,
        "helper": helper,
        "contract": contract,
        "trump": trump,
        "points": points,
        "last_trick": leader,
        "multiple": abs(gain),
    }


def test_every_contract_and_catch_has_the_right_title():
    for case in product(range(60, 101, 5), range(0, 101, 5), (True, False)):
        assert find_outcome(*case).title == naive_title(*case), case


def test_legal_moves_and_results_agree_on_random_hands():
    rng, met = Random(1), Counter()
    for _ in range(800):
        options, bot_share = random_options(rng, GAME), rng.choice((0, 0.9))
        deal = random_deal(rng, GAME, options)
        hand, naive, move = GAME.start(options, {}, deal), naive_hand(options, deal), None
        while hand.result is None:
            seat, expected = naive.send(move)
            legal, view = hand.legal(seat), hand.view(seat)
            assert Counter(map(move_key, legal)) == Counter(map(move_key, expected))
            move = GAME.bot(view, legal) if rng.random() < bot_share else random_move(rng, legal, view)
            hand.apply(seat, move)
        assert hand.result == naive.send(move)
        met.update(hand.result["titles"] + ["void_call"] * ("void_call" in view))
    assert len(met) == 9, met
