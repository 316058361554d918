"""For the search: how a rival may play, and what its leads, folds and lifts say of its hand."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.game import Event, Json
from engine.xianhuahua.bot import SAFE, Outlook
from engine.xianhuahua.cards import CI, ENOUGH, HAND_SIZE, SEATS
from engine.xianhuahua.patterns import pattern_of

_LIKELY = 0.6
_CLEARLY_SAFER = 0.15


class Wary(Outlook):
    """Counts only on likely winners. Players differ most in this, so a bluff must pay against both kinds."""

    def should_lift(self) -> bool:
        if self.claimed[self.view["turn"]] >= ENOUGH:
            return bool(sorted(self.claimed)[1] >= ENOUGH)
        return self._counts_on() >= ENOUGH + 1

    def should_fold(self) -> bool:
        mine = self.claimed[self.view["turn"]]
        if mine >= CI:
            return self._counts_on() == mine
        if mine >= ENOUGH:
            return sorted(self.claimed)[1] < ENOUGH and all(self.chance(each) < SAFE for each in self.whole_plan)
        return max(self.claimed) < ENOUGH and self._counts_on() < ENOUGH - 2

    def _counts_on(self) -> float:
        likely = [pattern for pattern in self.whole_plan if self.chance(pattern) >= _LIKELY]
        mine: int = self.claimed[self.view["turn"]]
        return mine + self.expected_cards(likely)


TEMPERS = (Outlook, Wary)


class Tell(NamedTuple):
    """A move that a seat was free to make or not."""

    event: Event
    view: Json
    """What the table showed just before it."""

    def fits(self, temper: type[Outlook], cards: list[str]) -> bool:
        """`cards` are the seat's hand, followed by those that it has played, the latest first."""
        outlook = temper({**self.view, "hand": cards[: self.view["counts"][self.event["seat"]]]})
        if self.view["phase"] == "offer":
            return outlook.should_lift() is (self.event["e"] == "lift")
        if self.event["e"] == "fold":
            return outlook.should_fold()
        safest = max(map(outlook.chance, outlook.whole_plan), default=0)
        return safest < outlook.chance(pattern_of(self.event["cards"])) + _CLEARLY_SAFER


def tells(events: Iterable[Event], table: Json) -> list[list[Tell]]:
    """Each seat's latest lead, offer and answer since it last discarded. `table` is the view's unchanging part."""
    found: list[dict[str, Tell]] = [{} for _ in range(SEATS)]
    counts, claimed = [HAND_SIZE] * SEATS, [0] * SEATS
    claimed_plays: list[list[list[str]]] = [[] for _ in range(SEATS)]
    beaten: list[str] = []
    trick: list[list[str]] = []
    folded: list[int] = []
    lifts: list[Json] = []
    for event in events:
        kind, seat = event["e"], event["seat"]
        if kind in ("fold", "lift", "play") and not trick:
            is_answer = kind != "play" and bool(folded)
            view = {
                **table,
                "phase": "offer" if is_answer else "lead",
                "turn": seat,
                "counts": counts.copy(),
                "claimed": claimed.copy(),
                "total": sum(claimed),
                "claimed_plays": [plays.copy() for plays in claimed_plays],
                "beaten": beaten.copy(),
                "folded": folded.copy(),
                "lifts": lifts.copy(),
                "trick": [],
                "discards": [],
            }
            found[seat]["answer" if is_answer else kind] = Tell(event, view)
        if kind == "fold":
            folded.append(seat)
        elif kind == "lift":
            lifts.append({"seat": seat, "against": event["against"]})
        elif kind == "play":
            counts[seat] -= len(event["cards"])
            trick.append(event["cards"])
            folded = []
        elif kind == "claim":
            claimed_plays[seat].append(trick.pop())
            claimed[seat] += len(event["cards"])
            beaten += [card for cards in trick for card in cards]
            trick = []
        elif kind == "discard":
            counts[seat] -= event["count"]
            found[seat] = {}
    return [list(each.values()) for each in found]
