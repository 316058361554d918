"""Shapes (牌型): what a set of cards is, and what it beats."""

from dataclasses import dataclass
from functools import lru_cache

from engine.laomazi.cards import ABOVE, ACE, RANKS, count_of
from engine.moves import Move

SINGLE = "single"
PAIR = "pair"
STRAIGHT = "straight"
PAIR_RUN = "pair_run"
TRIPLE_ONE = "triple_one"
TRIPLE_PAIR = "triple_pair"
PLANE_SINGLES = "plane_singles"
PLANE_PAIRS = "plane_pairs"
BOMB = "bomb"
SHORT_FINISH = "short_finish"

SHORTEST_STRAIGHT = 5
SHORTEST_PAIR_RUN = 2


@dataclass(frozen=True, slots=True)
class Play:
    shape: str
    top: int
    """The highest rank, kickers left aside."""
    length: int
    """How many ranks it has, kickers left aside."""
    copies: int
    """How many cards it has of each of those ranks."""
    beaten_from: int
    """The set of ranks above its lowest: a run of the same length ends higher exactly when it starts higher."""
    tally: int
    cards: list[str]
    """Its ranks as they are shown: rising, with the kickers last."""
    move: Move
    say: str

    def beats(self, table: "Play") -> bool:
        if self.shape != table.shape:
            return self.shape == BOMB
        return self.length == table.length and self.top > table.top


@lru_cache(maxsize=8192)
def play_of(tally: int) -> Play:
    """The one reading of these cards, shared by every hand. Raises `ValueError` if they are no play."""
    counts = {rank: count for rank in range(len(RANKS)) if (count := count_of(tally, rank))}
    most = max(counts.values(), default=0)
    body = [rank for rank, count in counts.items() if count == most]
    kickers = [rank for rank, count in counts.items() if count < most]
    shape = _shape(body, most, [counts[rank] for rank in kickers]) if body else None
    if shape is None:
        raise ValueError("these cards are no play")
    cards = [RANKS[rank] for rank in body + kickers for _ in range(counts[rank])]
    say = f"{shape}_{cards[0].lower()}" if shape in (SINGLE, PAIR) else shape
    return Play(shape, body[-1], len(body), most, ABOVE[body[0]], tally, cards, {"do": "play", "cards": cards}, say)


def _shape(body: list[int], copies: int, kicker_counts: list[int]) -> str | None:
    length = len(body)
    if length == 1 and not kicker_counts:
        if copies == (3 if body == [ACE] else 4):
            return BOMB
        if copies <= 2:
            return SINGLE if copies == 1 else PAIR
    if body[-1] >= ACE or body[-1] - body[0] != length - 1:
        return None
    if copies == 3:
        return _shape_of_triples(length, kicker_counts)
    if copies == 2 and not kicker_counts:
        return PAIR_RUN
    return STRAIGHT if copies == 1 and length >= SHORTEST_STRAIGHT else None


def _shape_of_triples(triples: int, kicker_counts: list[int]) -> str | None:
    if sum(kicker_counts) == triples:
        return TRIPLE_ONE if triples == 1 else PLANE_SINGLES
    if kicker_counts == [2] * triples:
        return TRIPLE_PAIR if triples == 1 else PLANE_PAIRS
    return SHORT_FINISH if len(kicker_counts) <= triples else None
