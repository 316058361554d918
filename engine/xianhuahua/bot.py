"""A player that cashes the plays that are likely to stand, and folds only when it has nothing left to try."""

from collections import Counter
from functools import cached_property
from math import exp

from engine.game import Json
from engine.moves import Move
from engine.xianhuahua.cards import CAP, CARDS, CI, ENOUGH, mask_of, without
from engine.xianhuahua.odds import Odds
from engine.xianhuahua.patterns import Pattern, is_xi_play, leads, pattern_of
from engine.xianhuahua.scoring import ENOUGH_CHIPS, LIFT_CHIPS
from engine.xianhuahua.state import OTHERS
from engine.xianhuahua.titles import FISH, PATTERN_CHIPS, SPECIAL_CHIPS, STANDING_LEADS, Moment

_POSSIBLE = 0.15
"""A play that stands less often than this is left out of the plan."""
_WORTH_A_TRY = 0.25
"""A seat that has enough leads such a play before it offers to settle."""
SAFE = 0.9
_HOPELESS = 5.0
"""A seat that expects fewer cards than this, and has no safe lead left, offers a draw."""
_HOPELESS_AT_THE_START = 2.0
"""The same before any play. With more, a person would at least try a lead."""
_LIFT_MARGIN = 0.5
"""Cards beyond enough that give a lifter an even chance, since it has yet to win the lead."""
_SPREAD = 0.7
"""The scale, in cards, on which a lifter's chance rises with what it expects."""
_COST_OF_A_FAILED_LIFT = {False: 1, True: 9}
"""In chips, by whether the folder has enough. If it has, it earns the lift chips and gets to add to its value."""
_LEAD_SHARE = 0.5
"""How much more the winners in hand are worth to the seat that has the lead."""


def choose_move(view: Json, legal: list[Move]) -> Move:
    return choose_as(Outlook, view, legal)


def choose_as(temper: type["Outlook"], view: Json, legal: list[Move]) -> Move:
    bare = {move["do"]: move for move in legal if move["do"] != "play"}
    if "grab" in bare:
        return bare["grab"]
    outlook = temper(view)
    if "discard" in bare:
        return {"do": "discard", "cards": outlook.worst_cards(bare["discard"]["choose"])}
    if "lift" in bare:
        return bare["lift" if outlook.should_lift() else "fold"]
    plays = {pattern_of(move["cards"]): move for move in legal if move["do"] == "play"}
    if view["phase"] == "follow":
        return plays[max(plays, key=outlook.worth_of_beating)]
    if "fold" in bare and outlook.should_fold():
        return bare["fold"]
    lead = outlook.best_lead(list(plays))
    # A squeeze can only take away beaters, and is wasted on a lead that has none.
    if "squeeze" in bare and outlook.chance(lead) < 1:
        return bare["squeeze"]
    return plays[lead]


class Outlook:
    """What one seat can expect of its cards."""

    def __init__(self, view: Json) -> None:
        self.view = view
        self.hand: list[str] = view["hand"]
        self.held = mask_of(self.hand)
        self.room: int = CAP - view["total"]
        self.claimed: list[int] = view["claimed"]
        self.odds = Odds(view)
        self.chance = self.odds.chance

    @cached_property
    def whole_plan(self) -> list[Pattern]:
        return self.plan(self.held, self.room)

    def plan(self, held: int, room: int) -> list[Pattern]:
        """Possible winners that share no card and fit the room, the most valuable first."""
        possible = [pattern for pattern in leads(held, room) if self.chance(pattern) >= _POSSIBLE]
        plan = []
        for pattern in sorted(possible, key=self._worth, reverse=True):
            if pattern.mask & held == pattern.mask and len(pattern.cards) <= room:
                plan.append(pattern)
                held = without(held, pattern.cards)
                room -= len(pattern.cards)
        return plan

    def expected_cards(self, plan: list[Pattern]) -> float:
        return sum(self.chance(pattern) * len(pattern.cards) for pattern in plan)

    def should_lift(self) -> bool:
        seat, folder = self.view["turn"], self.view["folded"][0]
        plan = self.whole_plan
        if self.claimed[seat] >= ENOUGH:
            return self._standings_are_settled() and (bool(plan) or self.claimed[folder] >= ENOUGH)
        if self.claimed[seat] + self.room < ENOUGH:
            return False
        surplus = self.claimed[seat] + self.expected_cards(plan) - ENOUGH - _LIFT_MARGIN
        success = 1 / (1 + exp(-surplus / _SPREAD))
        # Reaching enough saves what the seat would pay now.
        saved = sum(self._value(other) for other in OTHERS[seat])
        earned = ENOUGH_CHIPS + sum(map(self._chips, plan))
        return success * (saved + earned) > (1 - success) * _COST_OF_A_FAILED_LIFT[self.claimed[folder] >= ENOUGH]

    def should_fold(self) -> bool:
        mine: int = self.claimed[self.view["turn"]]
        plan = self.whole_plan
        best = max(map(self.chance, plan), default=0)
        if mine >= CI:
            # Nobody else can reach enough now, so playing on risks nothing.
            return not plan
        if mine >= ENOUGH:
            # A lift by a seat that has enough could wipe out every chip.
            return sorted(self.claimed)[1] < ENOUGH and best < _WORTH_A_TRY
        if max(self.claimed) >= ENOUGH:
            return False
        if not self.view["total"]:
            return self.expected_cards(plan) < _HOPELESS_AT_THE_START
        # Each winner cashed first leaves the others less room in which to reach enough.
        return best < SAFE and mine + self.expected_cards(plan) < _HOPELESS

    def best_lead(self, patterns: list[Pattern]) -> Pattern:
        plan = self.whole_plan
        if plan:
            return max(plan, key=self._urgency)
        return max(
            patterns, key=lambda pattern: (self.chance(pattern) * len(pattern.cards), -min(pattern.ranks, default=0))
        )

    def worth_of_beating(self, pattern: Pattern) -> tuple[float, int]:
        size = len(pattern.cards)
        later = self.expected_cards(self.plan(without(self.held, pattern.cards), self.room - size))
        return self.chance(pattern) * (size + later * _LEAD_SHARE) + later, -CARDS[pattern.cards[0]].rank

    def worst_cards(self, count: int) -> list[str]:
        planned = [card for pattern in self.whole_plan for card in pattern.cards]
        spare = Counter(self.hand) - Counter(planned)
        return sorted(spare.elements(), key=lambda card: CARDS[card].rank + 2 * spare[card])[:count]

    def _standings_are_settled(self) -> bool:
        """No short seat can reach enough any more."""
        return all(count >= ENOUGH or count + self.room < ENOUGH for count in self.claimed)

    def _value(self, seat: int) -> int:
        """About what the seat would be paid if the hand ended now."""
        if self.claimed[seat] < ENOUGH:
            return 0
        plays = map(pattern_of, self.view["claimed_plays"][seat])
        lifts = sum(lift["against"] == seat for lift in self.view.get("lifts", ()))
        return ENOUGH_CHIPS + LIFT_CHIPS * lifts + sum(PATTERN_CHIPS.get(play.kind, 0) for play in plays)

    def _chips(self, pattern: Pattern) -> int:
        chips = PATTERN_CHIPS.get(pattern.kind, 0)
        deals = self.view["turn"] == self.view["dealer"]
        if pattern in STANDING_LEADS:
            title, is_earned = STANDING_LEADS[pattern]
            if is_earned(Moment(self.odds.gone, deals, len(pattern.cards) == self.room)):
                chips += SPECIAL_CHIPS[title]
        return chips

    def _worth(self, pattern: Pattern) -> float:
        return self.chance(pattern) * (len(pattern.cards) + self._chips(pattern))

    def _urgency(self, pattern: Pattern) -> tuple[bool, bool, float]:
        """Xi earn chips only when they come first, and so does the dealer's opening fish."""
        return is_xi_play(pattern), pattern is FISH and self.view["total"] == 0, self.chance(pattern)
