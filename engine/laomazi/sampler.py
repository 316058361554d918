"""For the search: the other two hands, as the plays, the passes and their duties allow."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from engine.game import Game, Hand, Json
from engine.laomazi import bot
from engine.laomazi.cards import (
    ABOVE,
    DECK,
    DECK_PLACE,
    HAND_SIZE,
    OPENING_CARD,
    RANKS,
    SEATS,
    TALLY_OF_RANK,
    TWO,
    at_least,
    ranks_in,
    tally_of,
)
from engine.laomazi.choices import answers
from engine.laomazi.duties import (
    HIGHEST_PAIR,
    HIGHEST_SINGLE,
    allowed_by,
    answer_duties,
    forfeited_by_pass,
    lead_duties,
)
from engine.laomazi.hand import LaomaziHand
from engine.laomazi.patterns import PAIR, SINGLE, Play, play_of
from engine.laomazi.state import NEXT_SEAT
from engine.moves import Move
from engine.search.knowledge import Knowledge
from engine.search.redealing import IMPOSSIBLE, redeal
from engine.search.sampler import Choice, Sampler
from engine.shuffle import Draws

_POINTS_A_REGRET = 0.012
_MOST_LAG = 4
_PASSED_AN_EASY_ANSWER = 1.5


class _Turn(NamedTuple):
    """A play or a pass of one seat."""

    played_before: int
    """The tally of all that the seat had played by then."""
    table: Play | None
    next_count: int
    play: Play | None


class LaomaziSampler(Sampler):
    play_outs = 600
    spread = 2.0

    def __init__(self, game: Game, known: Knowledge) -> None:
        super().__init__(game, known)
        self._others = [seat for seat in range(SEATS) if seat != known.seat]
        self._turns: list[list[_Turn]] = [[] for _ in range(SEATS)]
        self._played = [0] * SEATS
        self._follow_events()
        self._unseen, self._known_to_hold = self._unseen_cards(), self._holder_of_the_opening_card()
        self._fits: list[Callable[[int], float]] = [cache(partial(self._misfit, seat)) for seat in self._others]
        self._decided: dict[tuple[int, int, int, int, int], Move] = {}

    def choices(self) -> list[Choice]:
        regrets = list(map(bot.regret_in(self.known.view), self.known.legal))
        least = min(regrets)
        return [
            Choice(move, 0 if regret == least else min((regret - least) * _POINTS_A_REGRET, _MOST_LAG))
            for move, regret in zip(self.known.legal, regrets, strict=True)
        ]

    def sample(self, draws: Draws) -> Json:
        view, seat = self.known.view, self.known.seat
        sizes = [view["counts"][other] for other in self._others]
        hands = redeal(draws, self._unseen, sizes, lambda pile, cards: self._fits[pile](tally_of(cards)))
        hands = [sorted(cards, key=DECK_PLACE.__getitem__) for cards in hands]
        hands.insert(seat, view["hand"])
        return {
            **{key: view[key] for key in ("dealer", "opener", "plays", "passed", "bombs")},
            "options": self.known.options,
            "turn": seat,
            "hands": hands,
            "voided": [self._voided(each, tally_of(cards)) for each, cards in enumerate(hands)],
            "calls": [[] if left is None else [left] for left in view["called"]],
        }

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        assert isinstance(hand, LaomaziHand)
        state, following = hand.state, NEXT_SEAT[seat]
        held, table = state.held[seat], state.to_beat
        rivals = [len(state.hands[following]), len(state.hands[NEXT_SEAT[following]])]
        key = (held, 0 if table is None else table.tally, rivals[0], rivals[1], len(legal))
        if (move := self._decided.get(key)) is None:
            warned = [legal[-1]] if table and legal[-1]["do"] == "pass" and forfeited_by_pass(held, table) else []
            move = self._decided[key] = min(legal, key=bot.regret_of(held, rivals, table is None, warned))
        return move

    def _follow_events(self) -> None:
        counts, table, passes = [HAND_SIZE] * SEATS, None, 0
        for event in self.known.events_of("play", "pass"):
            seat = event["seat"]
            play = play_of(sum(TALLY_OF_RANK[rank] for rank in event["cards"])) if "cards" in event else None
            self._turns[seat].append(_Turn(self._played[seat], table, counts[NEXT_SEAT[seat]], play))
            if play is not None:
                self._played[seat] += play.tally
                counts[seat] -= len(play.cards)
                table, passes = play, 0
            elif (passes := passes + 1) == SEATS - 1:
                table = None

    def _unseen_cards(self) -> list[str]:
        """Suits play no part, so any cards of the right ranks will do."""
        unseen = [card for card in DECK if card not in self.known.view["hand"]]
        for _, ranks in self.known.view["plays"]:
            for rank in ranks:
                unseen.remove(next(card for card in unseen if card[:-1] == rank))
        return unseen

    def _holder_of_the_opening_card(self) -> int | None:
        """An opener who has shown the suits of all the 3s that it played may be known to have kept that one."""
        view = self.known.view
        shown = [face for faces in view.get("faces", [["3"]]) for face in faces]
        return None if "3" in shown or OPENING_CARD in shown else int(view["opener"])

    def _misfit(self, seat: int, held_now: int) -> float:
        misfit = IMPOSSIBLE * (seat == self._known_to_hold and not held_now & 15 * TALLY_OF_RANK["3"])
        for played_before, table, next_count, play in self._turns[seat]:
            held = held_now + self._played[seat] - played_before
            duties = answer_duties(held, table, next_count, self.known.options) if table else []
            for duty in duties if table else lead_duties(held, next_count):
                if play is None or not allowed_by(duty, [play.move], held):
                    # Counting the ranks that are too high lets a redeal shed them one by one.
                    copies, beaten = {HIGHEST_SINGLE: 1, HIGHEST_PAIR: 2}.get(duty), play or table
                    too_high = at_least(held, copies) & ABOVE[beaten.top] if copies and beaten else 0
                    misfit += IMPOSSIBLE * max(too_high.bit_count(), 1)
            if play is None and table is not None and _has_easy_answer(held, table):
                misfit += _PASSED_AN_EASY_ANSWER
        return misfit

    def _voided(self, seat: int, held_now: int) -> list[str]:
        forfeited = 0
        for played_before, table, _, play in self._turns[seat]:
            if play is None and table is not None:
                forfeited |= forfeited_by_pass(held_now + self._played[seat] - played_before, table)
        return [RANKS[rank] for rank in ranks_in(forfeited)]


def _has_easy_answer(held: int, table: Play) -> bool:
    """One that breaks no set and does not spend the 2."""
    if table.shape not in (SINGLE, PAIR):
        return bool(answers(held, table))
    exact = at_least(held, table.copies) - at_least(held, table.copies + 1)
    return bool(exact & table.beaten_from & ~ABOVE[TWO - 1])
