"""The game as rooms and the judge see it: its fixed facts, and how a hand starts or loads."""

from collections.abc import Sequence

from engine.baifen import coach, rules
from engine.baifen.bot import choose_move
from engine.baifen.cards import DECK, HAND_SIZE, SEATS
from engine.baifen.hand import BaifenHand
from engine.baifen.sampler import BaifenSampler
from engine.baifen.state import State
from engine.baifen.words import CALLS, WORDS
from engine.coaching import Explanation
from engine.game import CARD_S, TRICK_S, Deal, Game, Hand, Json
from engine.moves import Move
from engine.options import Option, Options
from engine.words import Text

OPTIONS = (
    Option("min_bid", Text("起叫分", "Lowest bid"), [(n, Text(f"{n}分", str(n))) for n in (60, 65, 70, 75, 80)], 80),
    Option(
        "trump_time",
        Text("叫主时机", "Trumps are named"),
        (("before", Text("拿底前叫主", "Before taking the kitty")), ("after", Text("扣底后叫主", "After burying"))),
        "before",
    ),
    Option(
        "teams",
        Text("组队方式", "Sides"),
        (
            ("call", Text("叫帮手", "Call a helper")),
            ("opposite", Text("对家一组", "Partners sit opposite")),
            ("solo", Text("三打一", "Three against one")),
        ),
        "call",
    ),
)

# What decides the rest of the hand stays as long as a trick does. Any other event with a call takes a card's time.
BEATS = {
    "declarer": CARD_S,
    "grab": TRICK_S,
    "call": TRICK_S,
    "void_call": TRICK_S,
    "take_kitty": CARD_S,
    "bury": CARD_S,
    "trick": TRICK_S,
}


class Baifen(Game):
    id = "baifen"
    name = Text("陕西打百分", "Shaanxi Da Baifen")
    seat_counts = (SEATS,)
    options = OPTIONS
    words = WORDS
    calls = CALLS
    sampler = BaifenSampler
    beats = BEATS

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return (HAND_SIZE,) * SEATS

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return BaifenHand(rules.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return BaifenHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose_move(view, legal)

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        return coach.explain(view, move)
