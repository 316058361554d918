"""A bot that bids on long, high trumps, draws trumps as declarer, and saves one for the last trick."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.baifen.cards import (
    BIG_JOKER,
    DECK,
    HEIGHT,
    KITTY_SIZE,
    POINTS,
    SEATS,
    SUIT_UNDER,
    SUITS,
    beats,
    points_in,
    winning_place,
)
from engine.game import Json
from engine.moves import Move

_ACE = HEIGHT["AS"]
# The strength of a hand that is worth a bid of 80. Each point above or below moves the limit by one.
_STRENGTH_FOR_80 = 38
_HIGHER = {
    trump: {
        card: {other for other in DECK if suit_of[other] == suit_of[card] and beats(other, card, trump)}
        for card in DECK
    }
    for trump, suit_of in SUIT_UNDER.items()
}
_TRUMPS = {trump: {card for card in DECK if suit_of[card] == trump} for trump, suit_of in SUIT_UNDER.items()}


def choose_move(view: Json, legal: list[Move]) -> Move:
    hand, step = view["hand"], view["step"]
    if step == "bid":
        return _bid(hand, legal)
    if step == "trump":
        return {"do": "trump", "value": _best_suit(hand)}
    if step == "call":
        suit_of = SUIT_UNDER[view["trump"]]
        return max(legal, key=lambda move: HEIGHT[move["value"]] + 2.5 * (suit_of[move["value"]] == view["trump"]))
    if step == "bury":
        return {"do": "bury", "cards": _burial(hand, view["trump"] or _best_suit(hand))}
    trick = [play["card"] for play in view["trick"]]
    sides = Sides(view["declarer"], view.get("helping", False), view.get("defenders"))
    seen = (trick, view.get("buried", ()), *view["played"])
    return Player(view["turn"], hand, view["trump"], trick, seen, sides).play(legal)


def strength(hand: list[str], trump: str) -> int:
    suit_of = SUIT_UNDER[trump]
    return sum(3 + max(0, HEIGHT[card] - 11) if suit_of[card] == trump else 3 * (HEIGHT[card] == _ACE) for card in hand)


def _best_suit(hand: list[str]) -> str:
    return max(SUITS, key=lambda suit: strength(hand, suit))


def _bid(hand: list[str], legal: list[Move]) -> Move:
    limit = 80 + strength(hand, _best_suit(hand)) - _STRENGTH_FOR_80
    lowest = min((move for move in legal if move["do"] == "bid"), key=lambda move: move["value"], default=None)
    if lowest and (lowest["value"] <= limit or {"do": "pass"} not in legal):
        return lowest
    return {"do": "grab"} if limit >= 100 and BIG_JOKER in hand else {"do": "pass"}


def _burial(hand: list[str], trump: str) -> list[str]:
    """Keep trumps and aces. Short suits go first, to be trumped later, and points, since buried ones are safe."""
    suit_of = SUIT_UNDER[trump]

    def worth_keeping(card: str) -> tuple[int, int]:
        suit = suit_of[card]
        if suit == trump:
            return 2, HEIGHT[card]
        if HEIGHT[card] == _ACE or (HEIGHT[card] == _ACE - 1 and "A" + suit in hand):
            return 1, HEIGHT[card]
        return 0, 10 * sum(suit_of[other] == suit for other in hand) + HEIGHT[card] - 3 * POINTS[card]

    return sorted(hand, key=worth_keeping)[:KITTY_SIZE]


class Sides(NamedTuple):
    declarer: int
    helping: bool
    defenders: list[int] | None
    """None while the helper is hidden."""


class Player:
    """What the seat on turn can work out from its view."""

    def __init__(
        self, seat: int, hand: list[str], trump: str, trick: list[str], seen: Iterable[Iterable[str]], sides: Sides
    ) -> None:
        self.seat, self.hand, self.trump, self.trick = seat, hand, trump, trick
        self.suit_of = SUIT_UNDER[trump]
        self.seen = set(hand).union(*seen)
        self.trumps = [card for card in hand if self.suit_of[card] == trump]
        # While the helper is hidden, any seat not known to be a friend is taken for a foe.
        self.friends = [sides.declarer] if sides.helping else []
        self.declaring = seat == sides.declarer or sides.helping
        if sides.defenders is not None:
            self.declaring = seat not in sides.defenders
            self.friends = [other for other in range(SEATS) if (other not in sides.defenders) == self.declaring]

    def play(self, legal: list[Move]) -> Move:
        card = self.follow([move["cards"][0] for move in legal]) if self.trick else self.lead()
        return {"do": "play", "cards": [card]}

    def lead(self) -> str:
        masters = [card for card in self.hand if self._is_master(card)]
        trumps_out = not _TRUMPS[self.trump] <= self.seen
        if self.declaring and trumps_out and len(self.trumps) > 1 and self.trumps[0] in masters:
            return self.trumps[0]
        plain_masters = [card for card in masters if card not in self.trumps]
        return max(plain_masters, key=POINTS.__getitem__) if plain_masters else min(self.hand, key=self._cost)

    def follow(self, cards: list[str]) -> str:
        place = winning_place(self.trick, self.trump)
        best, last_to_play = self.trick[place], len(self.trick) == SEATS - 1
        friend_winning = (self.seat - len(self.trick) + place) % SEATS in self.friends
        if friend_winning and (last_to_play or self._holds_up(best)):
            return min(cards, key=lambda card: (card in self.trumps, -POINTS[card], HEIGHT[card]))
        winners = [card for card in cards if beats(card, best, self.trump)]
        if len(self.trumps) == 1 and len(cards) > 1 and points_in(self.trick) < 20:
            winners = [card for card in winners if card not in self.trumps]
        sure = [card for card in winners if last_to_play or self._holds_up(card)]
        if sure:
            return min(sure, key=lambda card: (-POINTS[card], HEIGHT[card]))
        return min([card for card in winners if not POINTS[card]] or cards, key=self._cost)

    def _is_master(self, card: str) -> bool:
        return _HIGHER[self.trump][card] <= self.seen

    def _holds_up(self, card: str) -> bool:
        """Likely to stay on top: the best left in its suit, or a trump on a plain lead."""
        return self.suit_of[card] != self.suit_of[self.trick[0]] or self._is_master(card)

    def _cost(self, card: str) -> int:
        return HEIGHT[card] + 2 * POINTS[card] + 15 * (card in self.trumps)
