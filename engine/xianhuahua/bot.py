"""A player that counts the cards that it has not seen, and plays what is likely to stand."""

from collections import Counter
from functools import lru_cache
from math import comb, prod

from engine.game import Json
from engine.moves import Move
from engine.xianhuahua.cards import CAP, CARDS, CI, DECK, ENOUGH, mask_of
from engine.xianhuahua.patterns import Pattern, is_xi_play, leads, pattern_of
from engine.xianhuahua.state import OTHERS
from engine.xianhuahua.titles import FISH, PATTERN_CHIPS, SPECIAL_CHIPS, STANDING_LEADS, Moment

_LIKELY = 0.6
_SAFE = 0.9
_HOPELESS = 4.0
"""A seat that expects fewer cards than this plays for a draw."""
_LIFT_MARGIN = 1.0
"""Cards beyond enough that a lifter wants to expect, since it has yet to win the lead."""


def choose_move(view: Json, legal: list[Move]) -> Move:
    bare = {move["do"]: move for move in legal if move["do"] != "play"}
    if "grab" in bare:
        return bare["grab"]
    outlook = _Outlook(view)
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


class _Outlook:
    """What one seat can work out from its view."""

    def __init__(self, view: Json) -> None:
        self.view = view
        self.hand: list[str] = view["hand"]
        self.room: int = CAP - view["total"]
        self.claimed: list[int] = view["claimed"]
        self.gone = view["beaten"] + [card for plays in view["claimed_plays"] for play in plays for card in play]
        on_table = [card for step in view["trick"] for card in step["cards"]] if view["phase"] == "follow" else []
        self.unseen = Counter(DECK) - Counter(self.hand + view["discards"] + self.gone + on_table)
        self.seat: int | None = view["turn"]
        # In a squeeze the view names no seat, but nobody will keep many more cards than there is room for.
        self.rival_counts = (
            [min(self.room, self.unseen.total() // 2)] * 2
            if self.seat is None
            else [view["counts"][other] for other in OTHERS[self.seat]]
        )
        self._chances: dict[Pattern, float] = {}

    def chance(self, pattern: Pattern) -> float:
        """Roughly how likely it is that neither rival can beat the pattern."""
        if pattern not in self._chances:
            pool = self.unseen.total()
            needs = [Counter(beater.cards).items() for beater in pattern.beaters]
            self._chances[pattern] = prod(
                1 - prod(_chance_of_holding(copies, self.unseen[card], count, pool) for card, copies in need)
                for need in needs
                for count in self.rival_counts
            )
        return self._chances[pattern]

    def plan(self, hand: list[str], room: int) -> list[Pattern]:
        """Likely winners that share no card and fit the room, the most valuable first."""
        likely = [pattern for pattern in leads(mask_of(hand), room) if self.chance(pattern) >= _LIKELY]
        left, plan = Counter(hand), []
        for pattern in sorted(likely, key=self._worth, reverse=True):
            cards = Counter(pattern.cards)
            if cards <= left and len(pattern.cards) <= room:
                plan.append(pattern)
                left -= cards
                room -= len(pattern.cards)
        return plan

    def expected_cards(self, plan: list[Pattern]) -> float:
        return sum(self.chance(pattern) * len(pattern.cards) for pattern in plan)

    def should_lift(self) -> bool:
        mine: int = self.claimed[self.view["turn"]]
        if mine >= ENOUGH:
            # With two seats at enough the third can never get there, so playing on risks nothing.
            return self._two_have_enough()
        return mine + self.expected_cards(self.plan(self.hand, self.room)) >= ENOUGH + _LIFT_MARGIN

    def should_fold(self) -> bool:
        mine: int = self.claimed[self.view["turn"]]
        plan = self.plan(self.hand, self.room)
        if mine >= CI:
            # Nobody else can reach enough now, so playing on risks nothing.
            return not plan
        if mine >= ENOUGH:
            # A lift by a seat that has enough could wipe out every chip.
            return not self._two_have_enough() and all(self.chance(pattern) < _SAFE for pattern in plan)
        return max(self.claimed) < ENOUGH and mine + self.expected_cards(plan) < _HOPELESS

    def best_lead(self, patterns: list[Pattern]) -> Pattern:
        plan = self.plan(self.hand, self.room)
        if plan:
            return max(plan, key=self._urgency)
        return max(patterns, key=lambda pattern: self.chance(pattern) * len(pattern.cards))

    def worth_of_beating(self, pattern: Pattern) -> tuple[float, int]:
        size = len(pattern.cards)
        rest = list((Counter(self.hand) - Counter(pattern.cards)).elements())
        later = self.expected_cards(self.plan(rest, self.room - size))
        # Winners in hand are worth more to the seat that has the lead.
        return self.chance(pattern) * (size + later / 2) + later, -CARDS[pattern.cards[0]].rank

    def worst_cards(self, count: int) -> list[str]:
        planned = [card for pattern in self.plan(self.hand, self.room) for card in pattern.cards]
        spare = Counter(self.hand) - Counter(planned)
        return sorted(spare.elements(), key=lambda card: CARDS[card].rank + 2 * spare[card])[:count]

    def _two_have_enough(self) -> bool:
        return sorted(self.claimed)[1] >= ENOUGH

    def _worth(self, pattern: Pattern) -> float:
        chips = PATTERN_CHIPS.get(pattern.kind, 0)
        if pattern in STANDING_LEADS:
            title, is_earned = STANDING_LEADS[pattern]
            if is_earned(Moment(self.gone, self.seat == self.view["dealer"], len(pattern.cards) == self.room)):
                chips += SPECIAL_CHIPS[title]
        return self.chance(pattern) * (len(pattern.cards) + chips)

    def _urgency(self, pattern: Pattern) -> tuple[bool, bool, float]:
        """Xi earn chips only when they come first, and so does the dealer's opening fish."""
        return is_xi_play(pattern), pattern is FISH and self.view["total"] == 0, self.chance(pattern)


@lru_cache(maxsize=8192)
def _chance_of_holding(copies: int, unseen_copies: int, hand_size: int, pool: int) -> float:
    """That a hand drawn from the unseen pool has at least this many copies of a card."""
    hands = sum(
        comb(unseen_copies, held) * comb(pool - unseen_copies, hand_size - held)
        for held in range(copies, min(unseen_copies, hand_size) + 1)
    )
    return hands / comb(pool, hand_size)
