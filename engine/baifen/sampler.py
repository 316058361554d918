"""For the search: the other hands and the kitty, as the auction, the call and the suits not followed allow."""

from engine.baifen import bot
from engine.baifen.cards import BIG_JOKER, DECK, HEIGHT, KITTY_SIZE, POINTS, SEATS, SUIT_UNDER, SUITS, in_order
from engine.baifen.hand import BaifenHand
from engine.game import Game, Hand, Json
from engine.moves import Move
from engine.search.knowledge import Knowledge
from engine.search.redealing import IMPOSSIBLE, redeal, unseen_cards
from engine.search.sampler import Choice, Sampler
from engine.shuffle import Draws

_FACE_DOWN = SEATS
"""The pile of the kitty, or of the buried cards once it is taken."""
_BURIED_A_GOOD_CARD = 3.0
_USUAL_TRUMPS = 5
_A_TRUMP_SHORT = 0.8
_USUAL_BIDDERS_STRENGTH = 30
_A_POINT_OF_STRENGTH_SHORT = 0.25
_ALIKE_LAG = 2.0
"""For a choice that another all but stands for."""


class BaifenSampler(Sampler):
    play_outs = 600
    spread = 0.5

    def __init__(self, game: Game, known: Knowledge) -> None:
        super().__init__(game, known)
        view, seat = known.view, known.seat
        self._played: list[list[str]] = [[] for _ in range(SEATS)]
        self._barred: list[set[str]] = [set() for _ in range(SEATS + 1)]
        self._follow_tricks()
        self._follow_calls()
        self._unseen = unseen_cards(DECK, view["hand"], view.get("buried", ()), *self._played)
        self._sizes = [0 if other == seat else count for other, count in enumerate(view["counts"])]
        self._sizes.append(len(self._unseen) - sum(self._sizes))
        # The opener has to bid, so its first bid says nothing.
        self._bidders = {bid["seat"] for bid in view["bids"][1:] if bid["do"] != "pass"} - {seat}

    def choices(self) -> list[Choice]:
        view, (first, *others) = self.known.view, super().choices()
        if view["step"] == "bury":
            return [first, *(Choice(move, self.spread / 2) for move in _other_burials(view["hand"], first.move))]
        return [
            first,
            *(Choice(move, _ALIKE_LAG if self._is_needless(move, first.move) else lag) for move, lag in others),
        ]

    def sample(self, draws: Draws) -> Json:
        view, seat, options = self.known.view, self.known.seat, self.known.options
        *hands, face_down = redeal(draws, self._unseen, self._sizes, self._misfit)
        hands = [view["hand"] if other == seat else in_order(cards, view["trump"]) for other, cards in enumerate(hands)]
        holders = (other for other, cards in enumerate(hands) if view["called"] in cards)
        return {
            **{key: options[key] for key in ("min_bid", "trump_time", "teams")},
            **{key: view[key] for key in _SAVED_AS_SHOWN if key in view},
            "hands": hands,
            "kitty": view.get("kitty", face_down),
            "buried": view.get("buried", face_down if view["kitty_taken"] else []),
            "passed": [bid["seat"] for bid in view["bids"] if bid["do"] == "pass"],
            "contract": view["contract"] or 0,
            "grabbed": any(bid["do"] == "grab" for bid in view["bids"]),
            "helper": view.get("helper", next(holders, None)),
            "sides_public": "defenders" in view,
            "trick": [play["card"] for play in view.get("trick", ())],
        }

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        assert isinstance(hand, BaifenHand)
        state = hand.state
        if state.step != "play":
            return super().policy(hand, seat, legal)
        assert state.trump is not None
        assert state.declarer is not None
        seen = (state.trick, state.buried if seat == state.declarer else (), *state.played)
        defenders = state.defenders() if state.sides_public else None
        sides = bot.Sides(state.declarer, seat == state.helper, defenders)
        return bot.Player(seat, state.hands[seat], state.trump, state.trick, seen, sides).play(legal)

    def _follow_tricks(self) -> None:
        plays = list(self.known.events_of("play"))
        for number, play in enumerate(plays):
            suit_of = SUIT_UNDER[self.known.view["trump"]]
            [card], [lead] = play["cards"], plays[number - number % SEATS]["cards"]
            self._played[play["seat"]].append(card)
            if suit_of[card] != suit_of[lead]:
                self._barred[play["seat"]].update(other for other in DECK if suit_of[other] == suit_of[lead])

    def _follow_calls(self) -> None:
        view = self.known.view
        grabbed = [BIG_JOKER] if any(self.known.events_of("grab")) else []
        for pile, barred in enumerate(self._barred):
            if pile in (view["declarer"], _FACE_DOWN):
                barred.add(view["called"])
            else:
                barred.update([*grabbed, view.get("void_call", "")])

    def _misfit(self, pile: int, cards: list[str]) -> float:
        view = self.known.view
        misfit, trump = IMPOSSIBLE * len(self._barred[pile].intersection(cards)), view["trump"]
        if not cards:
            return 0
        if pile == _FACE_DOWN:
            if view["kitty_taken"] and trump is not None:
                good = sum(SUIT_UNDER[trump][card] == trump or HEIGHT[card] == HEIGHT["AS"] for card in cards)
                misfit += _BURIED_A_GOOD_CARD * good
        elif pile == view["declarer"] and trump is not None:
            trumps = sum(SUIT_UNDER[trump][card] == trump for card in cards + self._played[pile])
            misfit += _A_TRUMP_SHORT * max(_USUAL_TRUMPS + (pile in self._bidders) - trumps, 0)
        elif pile in self._bidders:
            strength = max(bot.strength(cards + self._played[pile], suit) for suit in SUITS)
            misfit += _A_POINT_OF_STRENGTH_SHORT * max(_USUAL_BIDDERS_STRENGTH - strength, 0)
        return misfit

    def _is_needless(self, move: Move, first: Move) -> bool:
        """A jump in the bidding, a call of a low card, or a card that plays just like another."""
        view, legal = self.known.view, self.known.legal
        if move["do"] == "bid":
            return move != legal[0]
        if move["do"] == "call":
            is_trump: bool = SUIT_UNDER[view["trump"]][move["value"]] == view["trump"]
            return HEIGHT[move["value"]] < HEIGHT["AS"] - 2 * is_trump
        if move["do"] != "play":
            return False
        [card], suit_of = move["cards"], SUIT_UNDER[view["trump"]]
        live = [HEIGHT[other] for other in self._unseen if suit_of[other] == suit_of[card]]
        live += [HEIGHT[play["card"]] for play in view["trick"] if suit_of[play["card"]] == suit_of[card]]

        def rank_of(one: str) -> tuple[str, int, int]:
            return suit_of[one], POINTS[one], sum(height > HEIGHT[one] for height in live)

        alike = [other for other in legal if rank_of(other["cards"][0]) == rank_of(card)]
        return bool(move != (first if first in alike else alike[-1]))


_SAVED_AS_SHOWN = (
    *("dealer", "turn", "step", "bids", "declarer", "trump", "kitty_taken", "called", "void_call"),
    *("played", "winners", "point_cards"),
)


def _other_burials(hand: list[str], first: Move) -> list[Move]:
    """The burials that empty one suit, or keep it whole, and otherwise stay close to the first."""
    by_preference = [*first["cards"], *sorted(set(hand) - {*first["cards"]}, key=lambda card: (HEIGHT[card], card))]
    found = {frozenset(first["cards"]): first}
    for suit in SUITS:
        inside = [card for card in by_preference if card[-1] == suit and HEIGHT[card] < HEIGHT["AS"]]
        outside = [card for card in by_preference if card not in inside]
        for cards in ((inside + outside)[:KITTY_SIZE], (outside + inside)[:KITTY_SIZE]):
            found.setdefault(frozenset(cards), {"do": "bury", "cards": cards})
    return list(found.values())[1:]
