"""All that a hand in play consists of, and its saved form."""

from copy import deepcopy
from dataclasses import dataclass, field

from engine.claim import Claim
from engine.game import Event, Json
from engine.options import Options
from engine.paohuzi.options import extra_is_on
from engine.paohuzi.seat import Seat

# The stages. In each, `turn` is the seat that the comment speaks of, and `card` the card.
OPENING = "opening"  # the dealer has shown its last card, and opening wins are asked for
OWES_FIRST = "owes_first"  # the dealer owes the first discard
OWES = "owes"  # a seat owes any later discard
FIRST_DISCARD = "first_discard"  # the dealer's first discard is on offer
DISCARD = "discard"  # a seat's later discard is on offer
DRAWN = "drawn"  # a seat's draw is on offer
LAID = "laid"  # a seat has laid its draw as a wei or ti, and is asked whether it wins

ON_OFFER = (FIRST_DISCARD, DISCARD, DRAWN)


@dataclass(slots=True)
class State:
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
    decision: int = 0
    win: Json | None = None
    """The winner's account, as `scoring.score_win` made it."""
    result: Json | None = None
    events: list[Event] = field(default_factory=list)

    def after(self, seat: int) -> int:
        return (seat + 1) % len(self.seats)

    def huangfan(self) -> bool:
        """黄番: whether a drawn hand has doubled this one's payment."""
        return self.draws > 0 and extra_is_on(self.options, "huangfan")

    def save(self) -> Json:
        return {
            "options": dict(self.options),
            "draws": self.draws,
            "dealer": self.dealer,
            "shown": self.shown,
            "seats": [seat.save() for seat in self.seats],
            "wall": list(self.wall),
            "buried": list(self.buried),
            "stage": self.stage,
            "turn": self.turn,
            "card": self.card,
            "claim": self.claim.save() if self.claim else None,
            "decision": self.decision,
            "win": deepcopy(self.win),
            "result": deepcopy(self.result),
        }

    @classmethod
    def load(cls, saved: Json) -> "State":
        return cls(
            options=dict(saved["options"]),
            draws=saved["draws"],
            dealer=saved["dealer"],
            shown=saved["shown"],
            seats=[Seat.load(seat) for seat in saved["seats"]],
            wall=list(saved["wall"]),
            buried=list(saved["buried"]),
            stage=saved["stage"],
            turn=saved["turn"],
            card=saved["card"],
            claim=Claim.load(saved["claim"]) if saved["claim"] else None,
            decision=saved["decision"],
            win=deepcopy(saved["win"]),
            result=deepcopy(saved["result"]),
        )
