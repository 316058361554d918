"""The fast engine against a slow reading of the rules, which tries every subset of a hand."""

import random
from collections import Counter
from functools import cache
from itertools import product

import pytest

from engine.game import Deal
from engine.laomazi import GAME
from engine.laomazi.choices import leads
from engine.laomazi.patterns import play_of
from engine.words import IllegalMove

ORDER = ["3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "2"]
KING, ACE, TWO = 10, 11, 12


def ranks_of(names):
    return tuple(sorted(ORDER.index(name) for name in names))


def in_a_row(ranks):
    return ranks == list(range(ranks[0], ranks[-1] + 1)) and ranks[-1] <= KING


@cache
def reading(cards):
    counts = Counter(cards)
    ranks, sizes = sorted(counts), set(counts.values())
    if cards == (ACE,) * 3 or (len(cards) == 4 and len(ranks) == 1):
        return "bomb", cards[0]
    if not cards or 4 in sizes:
        return None
    if len(ranks) == 1 and len(cards) < 3:
        return ("single", "pair")[len(cards) - 1], cards[0]
    if sizes == {1} and len(cards) >= 5 and in_a_row(ranks):
        return "straight", ranks[-1]
    if sizes == {2} and in_a_row(ranks):
        return "pair_run", ranks[-1]
    triples = [rank for rank in ranks if counts[rank] == 3]
    if not triples or not in_a_row(triples):
        return None
    kickers = [counts[rank] for rank in ranks if rank not in triples]
    if len(cards) == 4 * len(triples):
        return "triple_one" if len(triples) == 1 else "plane_singles", triples[-1]
    if len(cards) == 5 * len(triples) and 1 not in kickers:
        return "triple_pair" if len(triples) == 1 else "plane_pairs", triples[-1]
    return ("short_finish", triples[-1]) if len(kickers) <= len(triples) else None


def subsets(held):
    choices = [[(rank,) * taken for taken in range(count + 1)] for rank, count in Counter(held).items()]
    return [sum(parts, ()) for parts in product(*choices)]


@cache
def plays_in(held):
    return [
        cards for cards in subsets(held) if reading(cards) and (reading(cards)[0] != "short_finish" or cards == held)
    ]


def beats(cards, table):
    (shape, top), (table_shape, table_top) = reading(cards), reading(table)
    if shape == "bomb":
        return table_shape != "bomb" or top > table_top
    return shape == table_shape and len(cards) == len(table) and top > table_top


def naive_legal(held, table, next_count, first, options):
    """The plays, and () for a pass."""
    plays = [cards for cards in plays_in(held) if (beats(cards, table) if table else not first or 0 in cards)]
    best_pair = (max([rank for rank in held if held.count(rank) > 1], default=-1),) * 2
    if next_count == 1:
        plays = [cards for cards in plays if len(cards) != 1 or cards == held[-1:]]
    if next_count == 2:
        plays = [cards for cards in plays if len(cards) != 2 or cards == (best_pair if table else held)]
    bound = (
        not table
        or (options["king_forces_ace"] and table == (KING,) and held.count(ACE) in (1, 2))
        or (options["kings_force_aces"] and table == (KING, KING) and held.count(ACE) == 2)
        or (table == (ACE,) and TWO in held)
        or (next_count == 1 and held[-1:] in plays and len(table) == 1)
        or (next_count == 2 and best_pair in plays and len(table) == 2)
    )
    return plays if bound or not plays else [*plays, ()]


def clumped_deal(rng):
    """Bombs and aeroplanes are common when the deck is barely mixed."""
    deck = list(GAME.deck())
    for _ in range(rng.choice([6, 12, 25])):
        one, other = rng.sample(range(48), 2)
        deck[one], deck[other] = deck[other], deck[one]
    packets = [deck[start : start + 8] for start in range(0, 48, 8)]
    rng.shuffle(packets)
    return Deal(0, [packets[seat] + packets[seat + 3] for seat in range(3)], [])


def test_every_subset_of_some_hands_has_the_same_reading():
    rng, seen = random.Random(1), set()
    for _ in range(12):
        held = ranks_of(card[:-1] for card in clumped_deal(rng).hands[0])
        for cards in subsets(held):
            tally = sum(16**rank for rank in cards)
            if reading(cards) is None:
                with pytest.raises(ValueError, match="no play"):
                    play_of(tally)
                continue
            assert (play_of(tally).shape, play_of(tally).top) == reading(cards)
            assert sorted(ranks_of(move["cards"]) for move in leads(tally)) == sorted(plays_in(cards))
            seen.add(reading(cards)[0])
    assert len(seen) == 10


def test_turns_and_legal_moves_agree_through_whole_hands():
    rng = random.Random(2)
    for _ in range(45):
        options = {option.key: rng.random() < 0.7 for option in GAME.options}
        deal = clumped_deal(rng)
        hand = GAME.start(options, {}, deal)
        held = [ranks_of(card[:-1] for card in cards) for cards in deal.hands]
        seat = next(seat for seat in range(3) if "3H" in deal.hands[seat])
        table, owner = None, None
        while all(held):
            table = None if seat == owner else table
            legal = naive_legal(held[seat], table, len(held[(seat + 1) % 3]), owner is None, options)
            if legal:
                assert sorted(ranks_of(move.get("cards", ())) for move in hand.legal(seat)) == sorted(legal)
                for cards in {(), *rng.choices(plays_in(held[seat]), k=6)} - set(legal):
                    with pytest.raises(IllegalMove):
                        hand.apply(seat, as_move(cards))
                cards = rng.choice(legal)
                hand.apply(seat, as_move(cards))
                if cards:
                    table, owner = cards, seat
                    held[seat] = tuple((Counter(held[seat]) - Counter(cards)).elements())
            seat = (seat + 1) % 3
        assert hand.result["winner"] == owner


def as_move(cards):
    return {"do": "play", "cards": [ORDER[rank] for rank in reversed(cards)]} if cards else {"do": "pass"}
