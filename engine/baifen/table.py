"""The state of one hand. Its fields are the saved form, so their names must stay."""

from dataclasses import dataclass, field, fields
from typing import Any

from engine.baifen.cards import SEATS, points_in
from engine.game import Json


def _one_list_a_seat() -> list[list[str]]:
    return [[] for _ in range(SEATS)]


@dataclass(slots=True)
class Table:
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
    decision: int = 0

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
    played: list[list[str]] = field(default_factory=_one_list_a_seat)
    """Each seat's cards in finished tricks."""
    winners: list[int] = field(default_factory=list)
    point_cards: list[list[str]] = field(default_factory=_one_list_a_seat)
    """The 5s, 10s and kings in the tricks that each seat won."""

    def defenders(self) -> list[int]:
        """闲家: the seats that are neither declarer (庄家) nor helper (帮手)."""
        return [seat for seat in range(SEATS) if seat != self.declarer and seat != self.helper]

    def defenders_points(self) -> int:
        return sum(points_in(self.point_cards[seat]) for seat in self.defenders())

    def save(self) -> Json:
        return {name: _copied(getattr(self, name)) for name in _FIELDS}

    @classmethod
    def load(cls, saved: Json) -> "Table":
        return cls(**_copied(saved))


_FIELDS = [each.name for each in fields(Table)]


def _copied(value: Any) -> Any:
    """`deepcopy` for plain JSON, at a fraction of its cost."""
    if type(value) is list:
        return [part if type(part) is str else _copied(part) for part in value]
    if type(value) is dict:
        return {key: _copied(part) for key, part in value.items()}
    return value
