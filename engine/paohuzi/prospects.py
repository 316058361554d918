"""What a hand may still come to: its likeliest winning hands, weighed by the cards that they lack and by their pay.

No drawn card joins a hand, so each group of a win is already held, whole or but for one card.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count, islice
from math import exp
from typing import NamedTuple

from engine.moves import Move
from engine.paohuzi.cards import CARDS, ONE, RED, SHORT, Packed, lowest, pack
from engine.paohuzi.groups import SET_OF, TRIPLES, Group, laid_by
from engine.paohuzi.seat import Seat
from engine.paohuzi.titles import Occasion, titles_of
from engine.paohuzi.winning import GROUPS_TO_WIN, HUXI_TO_WIN, huxi_of
from engine.search.knowledge import Knowledge

_ONES = pack(CARDS)
_WINS_WEIGHED = 120
_IN_TIME = 0.08
"""Of a card's chance to be in the wall: it must also come before another seat wins, and ways to win overlap."""
_OWN_DRAW = 0.35
"""A wei needs the seat's own draw."""
_ONLY_AS_THE_LAST = 0.3
"""A passed card, or the second of the pair, can only be the winning card."""
_FAVOUR_HUXI, _FAVOUR_A_HUXI_SHORT, _FAVOUR_RED = 0.08, 0.035, 0.08
"""These only steer which wins are found first."""
_LOSS_AVOIDED = 2
"""What a win saves its seat, beside what each loser pays."""
_OCCASION = Occasion("s1", [], as_dealt=False, on_dealers_first=False, on_last_card=False, took_nothing=False)


class _Part(NamedTuple):
    """Held cards, and what becomes of them: a group, or with none, a discard."""

    held: Packed
    group: Group | None
    lacks: str | None
    chance: float
    favour: float


class _Start(NamedTuple):
    """The groups that a win begins with."""

    groups: list[Group]
    chance: float
    has_four: bool


class Prospects:
    def __init__(self, known: Knowledge, unseen: Sequence[str]) -> None:
        view = self._view = known.view
        table = [[group["kind"], *group["cards"]] for group in view["tables"][known.seat]]
        self._seat = Seat.load({"hand": view["hand"], "table": table, "pile": [], "passed": [], "takes": 0})
        self._known, left = known, Counter(unseen)
        self._chance = {card: left[card] * _IN_TIME * view["wall"] / len(unseen) for card in CARDS}
        self._huxi_favour = _FAVOUR_HUXI + _FAVOUR_A_HUXI_SHORT * max(HUXI_TO_WIN - view["own_huxi"], 0)
        self._parts: dict[str, list[_Part]] = {card: [_Part(ONE[card], None, None, 1, 1)] for card in CARDS}
        for part in self._possible_parts():
            if part.chance and not (self._seat.free - part.held) & SHORT:
                self._parts[lowest(part.held)].append(part)
        self._best = cache(self._best_favour)

    def worths(self) -> list[float]:
        """Of each legal move, none of which is a win."""
        legal = self._known.legal
        if legal[0]["do"] == "discard":
            _, by_discard = self._weigh(self._seat.free, [], self._view["passed"])
            return [by_discard[move["cards"][0]] for move in legal]
        return list(map(self._worth_of_answer, legal))

    def _worth_of_answer(self, move: Move) -> float:
        card, passed = self._view["offer"]["card"], self._view["passed"]
        if move["do"] == "pass":
            return self._weigh(self._seat.free, [], [*passed, card])[0]
        laid = laid_by(move, card)
        free = self._seat.free + ONE[card] - sum(group.packed for group in laid)
        return max(self._weigh(free, laid, passed)[1].values(), default=0)

    def _weigh(self, free: Packed, laid: list[Group], passed: list[str]) -> tuple[float, dict[str, float]]:
        """The worth of all wins, and of those that can do without each card."""
        total, by_discard = 0.0, dict.fromkeys(CARDS, 0.0)
        for start, parts in islice(self._wins(free, laid), _WINS_WEIGHED):
            spare = [lowest(part.held) for part in parts if part.group is None]
            worth = _chance_of(start, parts, [*passed, *spare]) * self._pay(start, parts)
            total += worth
            for card in dict.fromkeys(spare):
                by_discard[card] += worth
        return total, by_discard

    def _pay(self, start: _Start, parts: Sequence[_Part]) -> float:
        groups, options = [*start.groups, *(part.group for part in parts if part.group)], self._known.options
        if (huxi := huxi_of(groups)) < HUXI_TO_WIN:
            return 0
        tun = (huxi - HUXI_TO_WIN) // 3 + options["base_tun"] + _OWN_DRAW
        paid: float = max(tun, 1) * (sum(titles_of(groups, _OCCASION, options).values()) or 1)
        return min(paid, options["cap"] or paid) + _LOSS_AVOIDED

    def _wins(self, free: Packed, laid: list[Group]) -> Iterator[tuple[_Start, tuple[_Part, ...]]]:
        """The most favoured first. `_best` says exactly how far each unfinished one can get."""
        order = count()
        heap: list[tuple[float, int, float, Packed, int, bool, _Start, tuple[_Part, ...]]] = []

        def push(favour: float, rest: Packed, groups: int, pair: bool, start: _Start, parts: tuple[_Part, ...]) -> None:
            if bound := favour * self._best(rest, groups, pair):
                heappush(heap, (-bound, -next(order), favour, rest, groups, pair, start, parts))

        for start in self._starts(laid):
            favour = start.chance * exp(self._huxi_favour * huxi_of(start.groups))
            push(favour, free, GROUPS_TO_WIN - len(start.groups), start.has_four, start, ())
        while heap:
            _, _, favour, rest, groups, pair, start, parts = heappop(heap)
            if not rest:
                yield start, parts
            for part, after in self._steps(rest, groups, pair) if rest else ():
                push(favour * part.favour, *after, start, (*parts, part))

    def _starts(self, laid: list[Group]) -> Iterator[_Start]:
        """As the seat stands, and with each of its threes made a pao, which calls for a pair."""
        groups = [*self._seat.table, *self._seat.locked, *laid]
        yield _Start(groups, 1, any(len(group.cards) == 4 for group in groups))
        for card, three in self._seat.threes.items():
            grown = [SET_OF["pao"][card] if group is three else group for group in groups]
            yield _Start(grown, self._chance[card], True)

    def _steps(self, rest: Packed, groups: int, pair: bool) -> Iterator[tuple[_Part, tuple[Packed, int, bool]]]:
        for part in self._parts[lowest(rest)]:
            if not (left := rest - part.held) & SHORT:
                if part.group is None:
                    yield part, (left, groups, pair)
                elif groups and (pair or part.group.kind != "pair"):
                    yield part, (left, groups - 1, pair and part.group.kind != "pair")

    def _best_favour(self, rest: Packed, groups: int, pair: bool) -> float:
        cards = (rest & _ONES).bit_count() + 2 * (rest & 2 * _ONES).bit_count()
        if cards < 2 * groups - pair or (pair and not groups):
            return 0
        if not groups:
            return 1
        return max(part.favour * self._best(*after) for part, after in self._steps(rest, groups, pair))

    def _possible_parts(self) -> Iterator[_Part]:
        for group in (*TRIPLES, *SET_OF["wei"].values(), *SET_OF["pair"].values()):
            favour = exp(self._huxi_favour * group.huxi + _FAVOUR_RED * sum(card in RED for card in group.cards))
            yield _Part(group.packed, group, None, 1, favour)
            for card in dict.fromkeys(group.cards):
                chance = self._chance[card] * (_OWN_DRAW if group.kind == "wei" else 1)
                is_last = group.kind == "pair" or card in self._view["passed"]
                yield _Part(group.packed - ONE[card], group, card, chance, favour * chance * _ONLY_AS_THE_LAST**is_last)


def _chance_of(start: _Start, parts: Sequence[_Part], passed: list[str]) -> float:
    chance, lacking, only_last = start.chance, int(start.chance != 1), 0
    for part in parts:
        if part.group is not None and part.lacks is not None:
            chance *= part.chance
            lacking += 1
            only_last += part.group.kind == "pair" or (part.lacks in passed and part.group.kind != "wei")
    return chance if not only_last else chance / lacking if only_last == 1 else 0
