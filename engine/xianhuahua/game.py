"""The game as rooms and the judge see it: its fixed facts, and how a hand starts or loads."""

from collections.abc import Sequence
from typing import ClassVar

from engine.coaching import Explanation
from engine.game import CARD_S, TRICK_S, Deal, Game, Hand, Json
from engine.moves import Move
from engine.options import Option, Options
from engine.shuffle import Draws
from engine.words import Text
from engine.xianhuahua import coach, rules
from engine.xianhuahua.bot import choose_move
from engine.xianhuahua.cards import DECK, HAND_SIZE, SEATS, cut_winner
from engine.xianhuahua.hand import XianhuahuaHand
from engine.xianhuahua.sampler import XianhuahuaSampler
from engine.xianhuahua.state import State
from engine.xianhuahua.words import CALLS, WORDS


class Xianhuahua(Game):
    id = "xianhuahua"
    name = Text("陕西掀花花", "Shaanxi Xianhuahua")
    seat_counts = (SEATS,)
    options = (
        Option(
            "trick",
            Text("吃牌", "A trick lasts"),
            (("until_unbeaten", Text("吃到要不起", "Until unbeaten")), ("once", Text("每轮一圈", "Once round"))),
            "until_unbeaten",
        ),
        Option(
            "lift_loss",
            Text("掀牌者够牌", "If the lifter reaches enough"),
            (
                ("all", Text("被掀无芯子", "The lifted seat gets no chips")),
                ("bonus", Text("被掀不加芯", "The lifted seat only misses the lift chips")),
            ),
            "all",
        ),
    )
    words = WORDS
    calls = CALLS
    sampler = XianhuahuaSampler
    # The table explains the cut, a fold, a lift and a squeeze in a sentence, which takes time to read.
    beats: ClassVar = {
        "cut": CARD_S,
        "cut_won": 1.8,
        "begin": 0.6,
        "grab": 1.8,
        "play": CARD_S,
        "skip": 0.4,
        "claim": TRICK_S,
        "fold": TRICK_S,
        "lift": 1.8,
        "squeeze": 1.5,
        "discard": 0.5,
        "end": CARD_S,
    }

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return (HAND_SIZE,) * SEATS

    def first_dealer(self, options: Options, draws: Draws) -> tuple[int, list[str] | None]:
        cut = draws.shuffled(DECK)[:SEATS]
        return cut_winner(cut), cut

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return XianhuahuaHand(rules.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return XianhuahuaHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose_move(view, legal)

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        return coach.explain(view, seat, move)
