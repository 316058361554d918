"""Everything that a hand remembers. The names of the fields are its saved form, so they must stay."""

from dataclasses import dataclass, field
from typing import ClassVar

from engine.baifen.cards import SEATS, points_in
from engine.game import Json
from engine.saving import Keys
from engine.skeleton import BaseState


def _list_per_seat() -> list[list[str]]:
    return [[] for _ in range(SEATS)]


@dataclass(slots=True)
class State(BaseState):
    NESTED: ClassVar = {"bids": Keys("seat", "do", "value", "cards")}

    min_bid: int
    trump_time: str
    teams: str
    dealer: int
    """The opener (先叫), who bids first."""
    hands: list[list[str]]
    """In display order."""
    kitty: list[str]
    """The six cards dealt face down (底牌). Once taken, this only records which they were."""
    turn: int
    step: str = "bid"
    """`bid`, `trump`, `call`, `bury`, `play` or `over`."""

    bids: list[Json] = field(default_factory=list)
    """Each move of the auction, with its `seat`."""
    passed: list[int] = field(default_factory=list)
    contract: int = 0
    """The highest bid so far."""
    grabbed: bool = False
    declarer: int | None = None

    trump: str | None = None
    kitty_taken: bool = False
    buried: list[str] = field(default_factory=list)
    called: str | None = None
    void_call: str | None = None
    """A first call that turned up in the kitty."""
    helper: int | None = None
    sides_public: bool = False

    trick: list[str] = field(default_factory=list)
    """The cards of the trick in progress, from the lead on."""
    played: list[list[str]] = field(default_factory=_list_per_seat)
    """Each seat's cards in finished tricks."""
    winners: list[int] = field(default_factory=list)
    point_cards: list[list[str]] = field(default_factory=_list_per_seat)
    """The 5s, 10s and kings in the tricks that each seat won."""

    def defenders(self) -> list[int]:
        """闲家: the seats that are neither declarer (庄家) nor helper (帮手)."""
        return [seat for seat in range(SEATS) if seat != self.declarer and seat != self.helper]

    def defenders_points(self) -> int:
        return sum(points_in(self.point_cards[seat]) for seat in self.defenders())
