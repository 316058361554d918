"""Paohuzi as rooms, the judge and bots meet it."""

from collections.abc import Sequence

from engine.game import Deal, Game, Hand, Json
from engine.moves import Move, find_move
from engine.options import Options
from engine.paohuzi import play, view
from engine.paohuzi.bot import choose
from engine.paohuzi.cards import DECK
from engine.paohuzi.offers import discards
from engine.paohuzi.options import OPTIONS
from engine.paohuzi.refusals import refusal
from engine.paohuzi.state import State
from engine.paohuzi.words import CALLS, WORDS
from engine.words import BadSetup, Text

_HAND_SIZE = 20
_MOST_DRAWS = 2**31


class PaohuziHand(Hand):
    __slots__ = ("_discards", "_waiting", "decision", "events", "result", "state")

    def __init__(self, state: State) -> None:
        self.state = state
        self._catch_up()

    def _catch_up(self) -> None:
        state = self.state
        self.events, self.decision, self.result = state.events, state.decision, state.result
        self._waiting = state.claim.waiting() if state.claim else [] if state.result else [state.turn]
        self._discards: list[Move] | None = None

    def waiting(self) -> Sequence[int]:
        return self._waiting

    def legal(self, seat: int) -> list[Move]:
        state = self.state
        if state.claim:
            return state.claim.legal(seat)
        if state.result or seat != state.turn:
            return []
        if self._discards is None:
            self._discards = discards(state.seats[seat])
        return self._discards

    def _apply(self, seat: int, move: Move) -> None:
        state = self.state
        listed = find_move(move, self.legal(seat))
        if listed is None:
            raise refusal(state, seat, move)
        state.events = []
        if state.claim:
            play.answer(state, state.claim, seat, listed)
        else:
            play.discard(state, listed["cards"][0])
        self._catch_up()

    def public_view(self) -> Json:
        return view.public_view(self.state)

    def private_view(self, seat: int) -> Json:
        return view.private_view(self.state, seat)

    def summary(self) -> Json:
        if self.result is None:
            raise ValueError("A hand has no summary until it is over")
        return view.summary(self.state, self.result)

    def save(self) -> Json:
        return self.state.save()


class Paohuzi(Game):
    id = "paohuzi"
    name = Text("常德跑胡子", "Changde Paohuzi")
    seat_counts = (2, 3)
    options = OPTIONS
    words = WORDS
    calls = CALLS

    def seats(self, options: Options) -> int:
        return int(options["seats"])

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return [_HAND_SIZE + (seat == dealer) for seat in range(options["seats"])]

    def read_carry(self, given: Json) -> Json:
        draws = given.get("draws", 0)
        if given.keys() - {"draws"} or type(draws) is not int or not 0 <= draws < _MOST_DRAWS:
            text = Text(
                "carry 只能有 draws，即连续荒庄的局数", "carry holds only `draws`, a count of drawn hands from 0"
            )
            raise BadSetup("bad_carry", text)
        return {"draws": draws}

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return PaohuziHand(play.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return PaohuziHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose(view, legal)
