"""The groups (门子), their huxi (胡息, the points that a win needs), and the ways to form them from free cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from engine.game import Json
from engine.moves import Move
from engine.paohuzi.cards import BIG, BY_NUMBER, CARDS, NUMBER, ONE, SHORT, TWIN, Packed, copies, lowest, pack

SETS = {
    # kind: copies, huxi if small, huxi if big, cards that lie face down on the table
    "pair": (2, 0, 0, 0),
    "peng": (3, 1, 3, 0),  # 碰: a pair and another seat's card
    "kan": (3, 3, 6, 0),  # 坎: three dealt, locked in the hand
    "wei": (3, 3, 6, 3),  # 偎: a pair and the seat's own draw
    "chouwei": (3, 3, 6, 2),  # 臭偎: a wei of a card that the seat had passed
    "pao": (4, 6, 9, 0),  # 跑: three and an offered card
    "ti": (4, 9, 12, 3),  # 提: four dealt, or a kan or wei and the seat's own draw
}
_SCORING_RUNS = ((1, 2, 3), (2, 7, 10))
_SCORING_RUN_HUXI = (3, 6)
_PLAIN_RUNS = tuple((low, low + 1, low + 2) for low in range(2, 9))


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    kind: str
    """A key of `SETS`, `run` (一句话) or `mixed` (绞牌)."""
    cards: tuple[str, ...]
    huxi: int
    packed: Packed
    shown: Json
    """The group as views and summaries write it."""


@lru_cache(maxsize=512)
def make_group(kind: str, cards: tuple[str, ...]) -> Group:
    big = cards[0] in BIG
    huxi = face_down = 0
    if kind in SETS:
        _, small_huxi, big_huxi, face_down = SETS[kind]
        huxi = big_huxi if big else small_huxi
    elif tuple(sorted(NUMBER[card] for card in cards)) in _SCORING_RUNS:
        huxi = _SCORING_RUN_HUXI[big]
    shown = {"kind": kind, "cards": list(cards), "huxi": huxi}
    return Group(kind, cards, huxi, pack(cards), {**shown, "down": face_down} if face_down else shown)


def chi_group(cards: Sequence[str]) -> Group:
    """The run or mixed group that these cards are known to be."""
    return make_group("run" if len(set(cards)) == 3 else "mixed", tuple(cards))


SET_OF = {kind: {card: make_group(kind, (card,) * size) for card in CARDS} for kind, (size, *_) in SETS.items()}
RUNS = tuple(chi_group([f"{size}{n}" for n in run]) for run in _SCORING_RUNS + _PLAIN_RUNS for size in "bs")
MIXED = tuple(chi_group([card, card, TWIN[card]]) for card in CARDS)
TRIPLES = (*RUNS, *MIXED, *SET_OF["peng"].values())
"""Every three that free cards and one offered card can make."""

_PAIRS = [SET_OF["pair"][card] for card in BY_NUMBER]
_TRIPLES_FROM = [[(group.packed, group) for group in TRIPLES if lowest(group.packed) == card] for card in BY_NUMBER]


def laid_by(move: Move, card: str) -> list[Group]:
    """The groups of a peng or a chi of the card."""
    return [SET_OF["peng"][card]] if move["do"] == "peng" else [chi_group(cards) for cards in move["groups"]]


def splits(cards: Packed, with_pair: bool) -> list[tuple[Group, ...]]:
    """The ways to use up the cards in threes and, if asked, exactly one pair. A way may come twice."""
    if not cards:
        return [] if with_pair else [()]
    digit = (cards & -cards).bit_length() - 1 >> 2
    found = []
    for packed, group in _TRIPLES_FROM[digit]:
        if not (cards - packed) & SHORT:
            for others in splits(cards - packed, with_pair):
                found.append((group, *others))
    if with_pair and not (rest := cards - _PAIRS[digit].packed) & SHORT:
        for others in splits(rest, False):
            found.append((_PAIRS[digit], *others))
    return found


def loose_cards(cards: Packed, with_pair: bool) -> list[str]:
    """The fewest cards that are left over when the others make threes and, if asked, at most one pair."""

    @cache
    def fewest(rest: Packed, may_pair: bool) -> tuple[str, ...]:
        if not rest:
            return ()
        digit = (rest & -rest).bit_length() - 1 >> 2
        card = BY_NUMBER[digit]
        ways = [fewest(rest - packed, may_pair) for packed, _ in _TRIPLES_FROM[digit] if not (rest - packed) & SHORT]
        if may_pair and copies(rest, card) >= 2:
            ways.append(fewest(rest - _PAIRS[digit].packed, False))
        return min([*ways, (card, *fewest(rest - ONE[card], may_pair))], key=len)

    return list(fewest(cards, with_pair))
