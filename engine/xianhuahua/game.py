"""The game as rooms and the judge see it."""

from collections.abc import Sequence

from engine.game import Deal, Game, Hand, Json
from engine.moves import Move
from engine.options import Option, Options
from engine.shuffle import Draws
from engine.words import Text
from engine.xianhuahua.bot import choose
from engine.xianhuahua.cards import DECK, HAND_SIZE, SEATS, cut_winner
from engine.xianhuahua.play import XianhuahuaHand
from engine.xianhuahua.table import Table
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

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return (HAND_SIZE,) * SEATS

    def first_dealer(self, options: Options, draws: Draws) -> tuple[int, list[str] | None]:
        cut = draws.shuffled(DECK)[:SEATS]
        return cut_winner(cut), cut

    def read_carry(self, given: Json) -> Json:
        """Nothing passes between hands, and the rules ignore whatever is given."""
        return {}

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        table = Table(
            once_round=options["trick"] == "once",
            lift_wipes=options["lift_loss"] == "all",
            dealer=deal.dealer,
            cut=deal.cut and list(deal.cut),
            hands=[list(hand) for hand in deal.hands],
            leader=deal.dealer,
            turn=deal.dealer,
        )
        return XianhuahuaHand.dealt(table)

    def load(self, saved: Json) -> Hand:
        return XianhuahuaHand(Table.load(saved), saved["decision"])

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose(view, legal)
