"""The game as rooms and the judge see it: its fixed facts, and how a hand starts or loads."""

from collections.abc import Sequence

from engine.coaching import Explanation
from engine.game import Deal, Game, Hand, Json
from engine.laomazi import coach, rules
from engine.laomazi.bot import choose_move
from engine.laomazi.cards import DECK, HAND_SIZE, SEATS
from engine.laomazi.duties import KING_FORCES_ACE, KINGS_FORCE_ACES
from engine.laomazi.hand import LaomaziHand
from engine.laomazi.sampler import LaomaziSampler
from engine.laomazi.state import State
from engine.laomazi.words import CALLS, WORDS
from engine.moves import Move
from engine.options import Options, switch
from engine.words import Text


class Laomazi(Game):
    id = "laomazi"
    name = Text("捉老麻子", "Zhuo Laomazi")
    seat_counts = (SEATS,)
    options = (
        switch(KING_FORCES_ACE, Text("见K必出A", "An ace must beat a king"), True),
        switch(KINGS_FORCE_ACES, Text("见对K必出对A", "Two aces must beat two kings"), True),
    )
    words = WORDS
    calls = CALLS
    sampler = LaomaziSampler

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return (HAND_SIZE,) * SEATS

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return LaomaziHand(rules.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return LaomaziHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose_move(view, legal)

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        return coach.explain(view, move)
