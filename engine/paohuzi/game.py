"""The game as rooms and the judge see it: its fixed facts, and how a hand starts or loads."""

from collections.abc import Sequence

from engine.carry import bad_carry, carry_with_defaults
from engine.coaching import Explanation
from engine.game import CARD_S, TRICK_S, Deal, Game, Hand, Json
from engine.moves import Move
from engine.options import Options
from engine.paohuzi import coach, rules
from engine.paohuzi.bot import choose_move
from engine.paohuzi.cards import DECK
from engine.paohuzi.hand import PaohuziHand
from engine.paohuzi.options import OPTIONS
from engine.paohuzi.sampler import PaohuziSampler
from engine.paohuzi.state import State
from engine.paohuzi.waits import ready_hands
from engine.paohuzi.words import CALLS, WORDS
from engine.waits import Ready
from engine.words import Text

_HAND_SIZE = 20
_MOST_DRAWS = 2**31
_BEATS = {"show": CARD_S, "pile": 0.3, "hu": TRICK_S, "huangzhuang": TRICK_S}
"""Every other public event has a call, and so takes a card's time."""


class Paohuzi(Game):
    id = "paohuzi"
    name = Text("常德跑胡子", "Changde Paohuzi")
    seat_counts = (2, 3)
    options = OPTIONS
    words = WORDS
    calls = CALLS
    sampler = PaohuziSampler
    beats = _BEATS

    def seats(self, options: Options) -> int:
        return int(options["seats"])

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return [_HAND_SIZE + (seat == dealer) for seat in range(options["seats"])]

    def read_carry(self, given: Json) -> Json:
        draws = carry_with_defaults(given, draws=0)["draws"]
        if type(draws) is not int or not 0 <= draws < _MOST_DRAWS:
            raise bad_carry("连续荒庄的局数必须是从 0 起的整数", "`draws` must be a count of drawn hands, from 0")
        return {"draws": draws}

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return PaohuziHand(rules.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return PaohuziHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose_move(view, legal)

    def waits(self, view: Json, seat: int, options: Options) -> list[Ready]:
        return ready_hands(view, seat, options)

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        return coach.explain(view, seat, options, move)
