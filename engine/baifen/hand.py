"""One hand: sends each move to the step that it belongs to."""

from collections.abc import Callable, Sequence

from engine.baifen import auction, declaring, play, scoring, view
from engine.baifen.table import Table
from engine.baifen.words import refusal
from engine.game import Event, Hand, Json
from engine.moves import Move

_LEGAL: dict[str, Callable[[Table], list[Move]]] = {
    "bid": auction.legal,
    "trump": declaring.legal_trumps,
    "call": declaring.legal_calls,
    "bury": declaring.legal_burials,
    "play": play.legal,
}

# Each verb's step, its fields and what it does. The last raises before it changes anything.
_VERBS: dict[str, tuple[str, set[str], Callable[[Table, Move], list[Event]]]] = {
    "bid": ("bid", {"do", "value"}, auction.bid),
    "pass": ("bid", {"do"}, auction.drop_out),
    "grab": ("bid", {"do"}, auction.grab),
    "trump": ("trump", {"do", "value"}, declaring.name_trump),
    "call": ("call", {"do", "value"}, declaring.call),
    "bury": ("bury", {"do", "cards"}, declaring.bury),
    "play": ("play", {"do", "cards"}, play.play),
}


class BaifenHand(Hand):
    __slots__ = ("decision", "events", "result", "table")

    def __init__(self, table: Table, events: list[Event]) -> None:
        self.table = table
        self.events = events
        self.decision = table.decision
        self.result = scoring.result(table) if table.step == "over" else None

    def waiting(self) -> Sequence[int]:
        return (self.table.turn,) if self.result is None else ()

    def legal(self, seat: int) -> list[Move]:
        table = self.table
        return _LEGAL[table.step](table) if seat == table.turn and self.result is None else []

    def _apply(self, seat: int, move: Move) -> None:
        table = self.table
        if move["do"] not in _VERBS:
            raise refusal("not_allowed")
        step, fields, make = _VERBS[move["do"]]
        if step != table.step:
            raise refusal("not_allowed")
        if move.keys() != fields:
            raise refusal("bad_move")
        self.events = make(table, move)
        self.decision = table.decision = table.decision + 1
        if table.step == "over":
            self.result = scoring.result(table)
            self.events.append({"e": "end", "say": self.result["titles"][0]})

    def public_view(self) -> Json:
        return view.public_view(self.table)

    def private_view(self, seat: int) -> Json:
        return view.private_view(self.table, seat)

    def summary(self) -> Json:
        assert self.result is not None
        return view.summary(self.table, self.result)

    def save(self) -> Json:
        return self.table.save()
