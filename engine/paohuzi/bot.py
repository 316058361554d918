"""A player that wins when it can, and otherwise keeps the cards that come closest to seven groups and 15 huxi."""

from collections import Counter

from engine.game import Json
from engine.moves import Move
from engine.paohuzi.cards import CARDS, ONE, SHORT, Packed, copies, lowest, pack, unpack
from engine.paohuzi.groups import TRIPLES, laid_by
from engine.paohuzi.winning import HUXI_TO_WIN

_GROUP = 10.0
"""The worth of a finished group, on which scale the others are set."""
_NEEDED_HUXI = 1.5
_SPARE_HUXI = 0.2
_CHANCE_PER_COPY = {"run": 0.11, "mixed": 0.11, "peng": 0.22}
"""Of finishing a group, for each unseen copy of the card that it lacks. A peng can come from any seat."""
_BEST_CHANCE = 0.6
_CLAIM_MARGIN = 0.5
"""A laid group cannot be rearranged, so a claim must gain at least this."""

_FINISHED_BY: dict[Packed, list[tuple[str, str, int]]] = {}
"""For two cards that are most of a group: each card that would finish it, with the group's kind and huxi."""
for _group in TRIPLES:
    for _card in dict.fromkeys(_group.cards):
        _FINISHED_BY.setdefault(_group.packed - ONE[_card], []).append((_card, _group.kind, _group.huxi))


class Appraiser:
    """Values free cards by their best division into groups, two-card starts and loose cards."""

    def __init__(self, view: Json, within: Packed, is_short: bool) -> None:
        self._within, self.huxi_worth = within, _NEEDED_HUXI if is_short else _SPARE_HUXI
        self._known: dict[Packed, float] = {0: 0.0}
        self._first_part: dict[Packed, Packed] = {}
        self._parts: dict[str, list[tuple[Packed, float]]] = {card: [] for card in CARDS}
        for group in TRIPLES:
            if not (within - group.packed) & SHORT:
                self._parts[lowest(group.packed)].append((group.packed, self.group(group.huxi)))
        seen = _seen(view)
        for start, endings in _FINISHED_BY.items():
            if not (within - start) & SHORT:
                chance = worth = 0.0
                for card, kind, huxi in endings:
                    if card not in view["passed"]:
                        this_chance = max(0, 4 - seen[card]) * _CHANCE_PER_COPY[kind]
                        chance += this_chance
                        worth += this_chance * self.group(huxi)
                if chance:
                    self._parts[lowest(start)].append((start, worth * min(1.0, _BEST_CHANCE / chance)))

    def covers(self, free: Packed) -> bool:
        return not (self._within - free) & SHORT

    def choose(self, free: Packed, card: str, legal: list[Move]) -> Move:
        """A discard, or an answer to the `card` on offer."""
        if legal[0]["do"] == "discard":
            return {"do": "discard", "cards": [self.best_discard(free)[1]]}

        def worth(move: Move) -> float:
            if move["do"] == "pass":
                return self.worth(free) + _CLAIM_MARGIN
            laid = laid_by(move, card)
            left = free + ONE[card] - sum(group.packed for group in laid)
            return sum(self.group(group.huxi) for group in laid) + self.best_discard(left)[0]

        return max(legal, key=worth)

    def group(self, huxi: int) -> float:
        return _GROUP + self.huxi_worth * huxi

    def worth(self, free: Packed) -> float:
        best = self._known.get(free)
        if best is None:
            card = lowest(free)
            best_part = ONE[card]
            best = self.worth(free - best_part)
            for part, part_worth in self._parts[card]:
                rest = free - part
                if not rest & SHORT and (total := part_worth + self.worth(rest)) > best:
                    best, best_part = total, part
            self._known[free], self._first_part[free] = best, best_part
        return best

    def best_discard(self, free: Packed) -> tuple[float, str]:
        """What is left is worth this much, after giving up that card."""
        whole, rest = self.worth(free), free
        by_size: dict[int, list[str]] = {}
        while rest:
            part = self._first_part[rest]
            cards = unpack(part)
            by_size.setdefault(len(cards), []).extend(cards)
            rest -= part
        if 1 in by_size:
            return whole, min(by_size[1], key=self._promise)
        return max((self.worth(free - ONE[card]), card) for card in by_size.get(2) or by_size[3])

    def _promise(self, card: str) -> float:
        """How much a loose card could add if the hand were divided in another way."""
        return sum(worth for parts in self._parts.values() for part, worth in parts if copies(part, card))


def choose_move(view: Json, legal: list[Move]) -> Move:
    for move in legal:
        if move["do"] == "hu":
            return move
    free, card = free_cards(view["hand"]), view["offer"]["card"] if view["offer"] else ""
    return Appraiser(view, free, view["own_huxi"] < HUXI_TO_WIN).choose(free, card, legal)


def free_cards(hand: list[str]) -> Packed:
    return pack(card for card in hand if hand.count(card) < 3)


def _seen(view: Json) -> Counter[str]:
    seen: Counter[str] = Counter(view["hand"])
    seen.update(card for pile in view["piles"] for card in pile)
    seen.update(card for table in view["tables"] for group in table for card in group["cards"])
    if view["offer"]:
        seen[view["offer"]["card"]] += 1
    return seen
