"""What a hand may still come to: every complete hand near it, weighed by the tiles that it lacks and by its points.

Unlike the bot's `distance`, this knows that a pair can be punged from any seat, and that some patterns pay treble.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from math import prod

from engine.game import Json
from engine.huashui.tiles import DIGIT_BITS, KINDS, ONE, SUIT_BITS, SUIT_MASK, SUITS, copies
from engine.options import Options

Ways = dict[int, float]
"""The summed weight of the ways to use some tiles, by what they come to. The parts of a key add up."""
_SET, _PAIR, _LAST = 1, 16, 64
"""A set, the pair, and the winning tile. That one may come from any seat, so all its copies weigh the same."""
_TOO_MUCH = 2 * _PAIR | 2 * _LAST

_DRAW = 0.005
"""The weight of drawing one unseen copy in time."""
_PUNG = {"honour": 4.5, "terminal": 3.5, "middle": 2.8}
"""How many times as likely a pair is to become a set. Others throw honours and terminals most readily."""
_WIDTH = 0.8
"""Many ways overlap, so twice the weight is less than twice the chance."""
_PLAIN, _SPECIAL = 1.4, 3.5
"""A win saves a payment besides its own 15 points. A pattern adds 30, and its ways overlap less."""
_RANKS = SUIT_BITS // DIGIT_BITS
_HONOURS = len(SUITS)


class Prospects:
    def __init__(self, melds: list[Json], unseen: Sequence[str], options: Options) -> None:
        self._melded, self._options = [meld["cards"][0] for meld in melds], options
        left = Counter(unseen)
        self._left = [left[kind] for kind in KINDS]
        self._ways = cache(self._ways_in)

    def worth(self, tally: int, melded: Sequence[str] = ()) -> float:
        """Of a hand that owes no discard. `melded` are further pungs."""
        melded = [*self._melded, *melded]
        sets = 4 - len(melded)
        suits = [tally >> suit * SUIT_BITS & SUIT_MASK for suit in range(_HONOURS + 1)]
        ways = [self._ways(suit, tiles) for suit, tiles in enumerate(suits)]
        whole = sets * _SET + _PAIR + _LAST
        special = [] if melded else [self._seven_pairs(tally)]
        plain = reduce(_joined, ways).get(whole, 0)
        for suit, letter in enumerate(SUITS):
            if self._options["flush"] and all(tile[1] == letter for tile in melded):
                special.append(ways[suit].get(whole, 0))
            if self._options["straight"] and sets >= 3 and (straight := self._straight(suit, suits[suit])):
                special.append(reduce(_joined, [straight, *ways[:suit], *ways[suit + 1 :]]).get(whole, 0))
        total: float = _PLAIN * (plain + sum(special[: not melded])) ** _WIDTH + _SPECIAL * sum(special) ** _WIDTH
        return total

    def worth_after_pung(self, tally: int, tile: str) -> float:
        rest = tally - 2 * ONE[tile]
        return max(self.worth(rest - ONE[kind], [tile]) for kind in KINDS if copies(rest, kind))

    def _ways_in(self, suit: int, tiles: int) -> Ways:
        if not tiles:
            return {0: 1.0}
        rank = ((tiles & -tiles).bit_length() - 1) // DIGIT_BITS
        found = defaultdict(float, self._ways(suit, tiles - _one(rank)))
        for used, block in self._blocks(suit, rank, tiles):
            for key, weight in _joined(block, self._ways(suit, tiles - used)).items():
                found[key] += weight
        return found

    def _blocks(self, suit: int, rank: int, tiles: int) -> list[tuple[int, Ways]]:
        """The sets and pairs that the lowest tile can be part of, each with the held tiles that it uses."""
        one, held, left = _one(rank), tiles >> rank * DIGIT_BITS & 0xF, self._left[suit * _RANKS + rank]
        pung = _PUNG["honour" if suit == _HONOURS else "terminal" if rank in (0, _RANKS - 1) else "middle"]
        draw = left * _DRAW
        second = draw * max(left - 1, 0) * _DRAW / 2
        blocks = [(one, {_PAIR: draw, _PAIR + _LAST: draw, _SET: second * pung, _SET + _LAST: second})]
        if held >= 2:
            blocks.append((2 * one, {_PAIR: 1.0, _SET: draw * pung, _SET + _LAST: draw}))
        if held >= 3:
            blocks.append((3 * one, {_SET: 1.0}))
        for low in range(max(rank - 2, 0), min(rank, _RANKS - 3) + 1) if suit != _HONOURS else ():
            others = [other for other in range(low, low + 3) if other != rank]
            have = [other for other in others if tiles >> other * DIGIT_BITS & 0xF]
            for using in dict.fromkeys([(*have,), (*have[:1],), (*have[1:],), ()]):
                lacking = [other for other in others if other not in using]
                blocks.append((one + sum(map(_one, using)), self._drawing(suit, lacking, _SET)))
        return blocks

    def _drawing(self, suit: int, ranks: list[int], key: int) -> Ways:
        weight = prod(self._left[suit * _RANKS + rank] * _DRAW for rank in ranks)
        return {key: weight, key + _LAST: weight * len(ranks)}

    def _straight(self, suit: int, tiles: int) -> Ways:
        lacking = [rank for rank in range(_RANKS) if not tiles >> rank * DIGIT_BITS & 0xF]
        if len(lacking) > _RANKS // 2:
            return {}
        rest = tiles - sum(_one(rank) for rank in range(_RANKS) if rank not in lacking)
        return _joined(self._drawing(suit, lacking, 3 * _SET), self._ways(suit, rest))

    def _seven_pairs(self, tally: int) -> float:
        lacking = 7 - sum(copies(tally, kind) // 2 for kind in KINDS)
        weights = [1.0] + [0.0] * lacking
        for kind, left in zip(KINDS, self._left, strict=True):
            for count in range(lacking, 0, -1) if copies(tally, kind) % 2 else ():
                weights[count] += weights[count - 1] * left * _DRAW
        return weights[lacking] * lacking


def _one(rank: int) -> int:
    return 1 << rank * DIGIT_BITS


def _joined(first: Ways, second: Ways) -> Ways:
    found: Ways = {}
    for one, weight in first.items():
        if weight:
            for other, others_weight in second.items():
                if not (key := one + other) & _TOO_MUCH:
                    found[key] = found.get(key, 0) + weight * others_weight
    return found
