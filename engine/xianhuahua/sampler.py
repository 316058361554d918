"""For the search: the other hands and their discards. Beating is compulsory, so every skip rules something out."""

from collections import Counter
from operator import itemgetter
from typing import NamedTuple

from engine.game import Game, Hand, Json
from engine.moves import Move
from engine.search.knowledge import Knowledge
from engine.search.redealing import IMPOSSIBLE, redeal, unseen_cards
from engine.search.sampler import Choice, Sampler
from engine.shuffle import Draws
from engine.xianhuahua import bot
from engine.xianhuahua.cards import CARDS, DECK, SEATS, in_order, mask_of, without
from engine.xianhuahua.hand import XianhuahuaHand
from engine.xianhuahua.patterns import Pattern, pattern_of
from engine.xianhuahua.rivals import TEMPERS, tells
from engine.xianhuahua.state import OTHERS
from engine.xianhuahua.view import public_view

_DISCARDED_A_HIGH_CARD = 1.0
_HIGH_RANK = CARDS["9r"].rank
_POINTS_A_CARD = 2.0
_MOST_DEALS_A_SAMPLE = 5


class _Skip(NamedTuple):
    top: Pattern
    played_before: int
    """How many cards the seat had played by then."""
    discarded_before: int


class XianhuahuaSampler(Sampler):
    play_outs = 500
    spread = 3.0

    def __init__(self, game: Game, known: Knowledge) -> None:
        super().__init__(game, known)
        self._others = OTHERS[known.seat]
        self._played: list[list[str]] = [[] for _ in range(SEATS)]
        self._discarded = [0] * SEATS
        self._skips: list[list[_Skip]] = [[] for _ in range(SEATS)]
        self._tricks: list[Json] = []
        self._follow_events()
        self._unseen = unseen_cards(DECK, known.view["hand"], known.view["discards"], *self._played)
        self._decided: dict[object, Move] = {}
        table = {"dealer": known.view["dealer"], "once_round": known.options["trick"] == "once"}
        self._tells = tells(known.events_of("fold", "lift", "play", "claim", "discard"), table)
        self._tempers = [bot.Outlook] * SEATS
        """How each seat plays in the latest sample."""

    def choices(self) -> list[Choice]:
        view, (first, *others) = self.known.view, super().choices()
        if first.move["do"] == "discard":
            return [first, *(Choice(move, self.spread / 2) for move in _other_discards(view["hand"], first.move))]
        outlook = bot.Outlook(view)
        return [first, *(Choice(move, self.spread / 6 + _POINTS_A_CARD * _damage(outlook, move)) for move, _ in others)]

    def sample(self, draws: Draws) -> Json:
        view, seat, options = self.known.view, self.known.seat, self.known.options
        hands, discards = [view["hand"]] * SEATS, [view["discards"]] * SEATS
        for other, pile in zip(self._others, self._likely_piles(draws), strict=True):
            hands[other], discards[other] = pile[: view["counts"][other]], in_order(pile[view["counts"][other] :])
        leader = self._leader()
        return {
            **{key: view[key] for key in ("dealer", "phase", "bound", "folded", "lifts", "squeezes") if key in view},
            "once_round": options["trick"] == "once",
            "lift_wipes": options["lift_loss"] == "all",
            "cut": view.get("cut"),
            "hands": hands,
            "discards": discards,
            "leader": leader,
            "turn": leader if view["phase"] == "squeeze" else seat,
            "steps": view["trick"],
            "to_discard": view.get("to_discard", [0] * SEATS),
            "tricks": self._tricks,
        }

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        assert isinstance(hand, XianhuahuaHand)
        state = hand.state
        seen = (state.phase, state.bound, len(state.lifts), *state.claimed, *map(len, state.hands), *state.beaten)
        # The tempers differ only in folds and lifts, so they share their other decisions.
        temper = self._tempers[seat] if state.phase in ("lead", "offer") else bot.Outlook
        key = (seat, temper, state.masks[seat], state.top, len(legal), *seen, *(trick.play for trick in state.tricks))
        if (move := self._decided.get(key)) is None:
            view = {**public_view(state), "hand": state.hands[seat], "discards": state.discards[seat]}
            move = self._decided[key] = bot.choose_as(temper, view, legal)
        return move

    def _likely_piles(self, draws: Draws) -> list[list[str]]:
        """Of a few deals, the first that fits the rivals' tells, or else the one that fits most of them."""
        counts = self.known.view["counts"]
        sizes = [counts[other] + self._discarded[other] for other in self._others]
        tried = []
        for _ in range(_MOST_DEALS_A_SAMPLE):
            piles, tempers, misses = redeal(draws, self._unseen, sizes, self._misfit), self._tempers.copy(), 0
            for seat, pile in zip(self._others, piles, strict=True):
                tempers[seat] = TEMPERS[draws.below(len(TEMPERS))]
                cards = pile[: counts[seat]] + self._played[seat][::-1]
                misses += sum(not tell.fits(tempers[seat], cards) for tell in self._tells[seat])
            tried.append((misses, piles, tempers))
            if not misses:
                break
        _, piles, self._tempers = min(tried, key=itemgetter(0))
        return piles

    def _leader(self) -> int:
        view = self.known.view
        leaders = {
            "grab": [view["dealer"]],
            "follow": [step["seat"] for step in view["trick"]],
            "offer": view.get("folded", []),
            "squeeze": view.get("squeezes", [])[::-1],
        }
        leader: int = leaders.get(view["phase"], [self.known.seat])[0]
        return leader

    def _follow_events(self) -> None:
        trick: list[list[str]] = []
        for event in self.known.events_of("play", "skip", "claim", "discard"):
            seat = event["seat"]
            if event["e"] == "play":
                trick.append(event["cards"])
                self._played[seat] += event["cards"]
            elif event["e"] == "skip":
                self._skips[seat].append(_Skip(pattern_of(trick[-1]), len(self._played[seat]), self._discarded[seat]))
            elif event["e"] == "claim":
                beaten = [card for cards in trick[:-1] for card in cards]
                self._tricks.append({"seat": seat, "cards": event["cards"], "beaten": beaten})
                trick = []
            else:
                self._discarded[seat] += event["count"]

    def _misfit(self, pile: int, cards: list[str]) -> float:
        """A pile is a seat's hand followed by its discards, the latest first."""
        seat = self._others[pile]
        discards = cards[len(cards) - self._discarded[seat] :]
        misfit = _DISCARDED_A_HIGH_CARD * sum(CARDS[card].rank >= _HIGH_RANK for card in discards)
        for top, played_before, discarded_before in self._skips[seat]:
            if top.beaters:
                held = mask_of(cards[: len(cards) - discarded_before] + self._played[seat][played_before:])
                misfit += IMPOSSIBLE * sum(beater.mask & held == beater.mask for beater in top.beaters)
        return misfit


def _damage(outlook: bot.Outlook, move: Move) -> float:
    """By how many cards a play lowers what the hand can expect. Leading a spare loser costs none."""
    if "cards" not in move:
        return 0
    plan = [pattern_of(move["cards"]), *outlook.plan(without(outlook.held, move["cards"]), outlook.room)]
    return max(outlook.expected_cards(outlook.whole_plan) - outlook.expected_cards(plan), 0)


def _other_discards(hand: list[str], first: Move) -> list[Move]:
    """The discards that differ from the first by keeping one more copy of a card, and giving up the lowest kept."""
    thrown: list[str] = first["cards"]
    kept = sorted((Counter(hand) - Counter(thrown)).elements(), key=lambda card: CARDS[card].rank)
    found = []
    for saved in dict.fromkeys(reversed(thrown)):
        rest = list((Counter(thrown) - Counter([saved])).elements())
        found += [{"do": "discard", "cards": [*rest, lost]} for lost in kept[:1] if lost != saved]
    return found
