"""Everything that a hand remembers. The names of the fields are its saved form, so they must stay."""

from dataclasses import dataclass, field
from typing import ClassVar

from engine.claim import Claim
from engine.game import Json
from engine.moves import Move
from engine.options import Options
from engine.paohuzi.options import extra_is_on
from engine.paohuzi.seat import Seat
from engine.saving import Keys
from engine.skeleton import BaseState

# The stages. In each, `turn` is the seat that the comment speaks of, and `card` the card.
OPENING = "opening"  # the dealer has shown its last card, and opening wins are asked for
OWES_FIRST = "owes_first"  # the dealer owes the first discard
OWES = "owes"  # a seat owes any later discard
FIRST_DISCARD = "first_discard"  # the dealer's first discard is on offer
DISCARD = "discard"  # a seat's later discard is on offer
DRAWN = "drawn"  # a seat's draw is on offer
LAID = "laid"  # a seat has laid its draw as a wei or ti, and is asked whether it wins

ON_OFFER = (FIRST_DISCARD, DISCARD, DRAWN)

_WIN = Keys(
    *("seat", "card", "from", "zimo", "huxi", "tun", "fan", "base_tun", "huangfan", "uncapped", "payment"),
    groups=Keys("kind", "cards", "huxi"),
    fans=Keys("title", "fan"),
)
_RESULT = Keys("scores", "next_dealer", "winner", "huxi", "tun", "fan", "titles", carry=Keys("draws"))


@dataclass(slots=True)
class State(BaseState):
    NESTED: ClassVar = {"seats": Seat, "claim": Claim, "win": _WIN, "result": _RESULT}

    options: Options
    draws: int
    """Hands drawn (荒庄) in a row before this one."""
    dealer: int
    shown: str
    """亮张: the dealer's last card."""
    seats: list[Seat]
    wall: list[str]
    buried: list[str]
    stage: str
    """A finished hand keeps the stage that it ended in."""
    turn: int
    card: str
    claim: Claim | None = None
    win: Json | None = None
    """The winner's account, as `scoring.score_win` made it."""
    result: Json | None = None

    turn_moves: list[Move] | None = field(init=False, default=None)
    """The legal discards of this turn, once they have been listed. Not saved."""

    def after(self, seat: int) -> int:
        return (seat + 1) % len(self.seats)

    def huangfan(self) -> bool:
        """黄番: whether a drawn hand has doubled this one's payment."""
        return self.draws > 0 and extra_is_on(self.options, "huangfan")
