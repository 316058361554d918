"""The course of a hand: grabbing, tricks, folds (扣牌), lifts (掀牌) and squeezes (紧牌)."""

from collections.abc import Callable, Sequence

from engine.game import Event, Hand, Json
from engine.moves import Move
from engine.xianhuahua import view
from engine.xianhuahua.cards import CAP, CI, SEATS, in_order
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.patterns import Pattern, can_beat, find_pattern, leads
from engine.xianhuahua.refusals import refusal
from engine.xianhuahua.scoring import result_of
from engine.xianhuahua.table import OTHERS, Lift, Table, Trick

_SQUEEZE_FROM_TOTAL = 6

_FOLD: Move = {"do": "fold"}
_SQUEEZE: Move = {"do": "squeeze"}
_ANSWERS: dict[str, list[Move]] = {"grab": [{"do": "grab"}, {"do": "decline"}], "offer": [_FOLD, {"do": "lift"}]}

# The refusal for a verb that the phase does not take.
_DEMANDS = {"grab": "must_answer_grab", "follow": "must_beat", "offer": "must_answer_fold", "squeeze": "must_discard"}
_NOT_ON_LEAD = {"grab": "no_grab", "decline": "no_grab", "lift": "no_offer"}


class XianhuahuaHand(Hand):
    __slots__ = ("_layouts", "_legal", "decision", "events", "result", "table")

    def __init__(self, table: Table, decision: int) -> None:
        self.table = table
        self.decision = decision
        self.events = []
        self.result = result_of(table) if table.phase == "over" else None
        self._legal: list[Move] | None = None
        self._layouts: list[Json | None] = [None] * SEATS

    @classmethod
    def dealt(cls, table: Table) -> "XianhuahuaHand":
        hand = cls(table, 0)
        hand.events.append({"e": "deal", "seat": table.dealer})
        hand._ask_to_grab(0)
        return hand

    def waiting(self) -> Sequence[int]:
        table = self.table
        if table.phase == "squeeze":
            return [seat for seat in range(SEATS) if table.to_discard[seat]]
        return () if table.phase == "over" else (table.turn,)

    def legal(self, seat: int) -> list[Move]:
        table = self.table
        if table.phase == "squeeze":
            return [{"do": "discard", "choose": table.to_discard[seat]}] if table.to_discard[seat] else []
        if seat != table.turn or table.phase == "over":
            return []
        if self._legal is None:
            self._legal = self._find_legal(seat)
        return self._legal

    def public_view(self) -> Json:
        return view.public_view(self.table)

    def private_view(self, seat: int) -> Json:
        layout = self._layouts[seat]
        if layout is None:
            layout = self._layouts[seat] = view.layout(self.table, seat)
        prompts = view.prompts(self.table, seat)
        return {**layout, "prompts": prompts} if prompts else layout

    def summary(self) -> Json:
        return view.summary(self.table)

    def save(self) -> Json:
        return {**self.table.save(), "decision": self.decision}

    def _find_legal(self, seat: int) -> list[Move]:
        table = self.table
        held = table.masks[seat]
        if table.top is not None:
            return [beater.move for beater in table.top.beaters if beater.mask & held == beater.mask]
        if table.phase != "lead":
            return _ANSWERS[table.phase]
        moves = [pattern.move for pattern in leads(held, table.room)]
        if not table.bound:
            moves.append(_FOLD)
        if self._squeeze_bar(seat) is None:
            moves.append(_SQUEEZE)
        return moves

    def _apply(self, seat: int, move: Move) -> None:
        phase, verb = self.table.phase, move["do"]
        with_cards = _CARD_MOVES.get((phase, verb))
        if with_cards is not None:
            if len(move) != 2 or "cards" not in move:
                raise refusal("bad_move")
            with_cards(self, seat, move["cards"])
        else:
            bare = _BARE_MOVES.get((phase, verb))
            if bare is None:
                raise refusal(_DEMANDS.get(phase) or _NOT_ON_LEAD.get(verb, "not_allowed"))
            if len(move) != 1:
                raise refusal("bad_move")
            bare(self, seat)
        self._legal = None

    def _announce(self, event: Event) -> None:
        """Begin an accepted move that every seat sees."""
        self.events = [event]
        self.table.skipped = []

    def _ask_to_grab(self, first_place: int) -> None:
        # Each place from the dealer has its own decision number, asked or not, so the number betrays no decline.
        table = self.table
        for place in range(first_place, SEATS):
            seat = (table.dealer + place) % SEATS
            if best_grab(table.masks[seat]) is not None:
                table.turn, self.decision = seat, place + 1
                self.events.append({"e": "ask_grab", "seat": seat, "to": seat})
                return
        table.phase, table.turn, self.decision = "lead", table.dealer, SEATS + 1
        self.events.append({"e": "begin", "seat": table.dealer})

    def _grab(self, seat: int) -> None:
        self._announce({"e": "grab", "seat": seat, "cards": in_order(self.table.hands[seat]), "say": "grab"})
        self._finish("grab")

    def _decline(self, seat: int) -> None:
        self.events = [{"e": "decline", "seat": seat, "to": seat}]
        self._ask_to_grab((seat - self.table.dealer) % SEATS + 1)

    def _held_pattern(self, seat: int, cards: list[str]) -> Pattern:
        pattern = find_pattern(cards)
        if pattern is None:
            raise refusal("not_a_pattern" if self._holds(seat, cards) else "not_held")
        if pattern.mask & self.table.masks[seat] != pattern.mask:
            raise refusal("not_held")
        return pattern

    def _holds(self, seat: int, cards: list[str]) -> bool:
        hand = self.table.hands[seat]
        return all(cards.count(card) <= hand.count(card) for card in cards)

    def _lead(self, seat: int, cards: list[str]) -> None:
        table = self.table
        pattern = self._held_pattern(seat, cards)
        if len(cards) > table.room:
            raise refusal("over_cap")
        table.steps, table.folded, table.bound = [], [], False
        self._play(seat, pattern)

    def _follow(self, seat: int, cards: list[str]) -> None:
        pattern, top = self._held_pattern(seat, cards), self.table.top
        if top is None or pattern not in top.beaters:
            raise refusal("does_not_beat")
        self._play(seat, pattern)

    def _play(self, seat: int, pattern: Pattern) -> None:
        table, cards = self.table, pattern.cards
        self._announce({"e": "play", "seat": seat, "cards": cards, "kind": pattern.kind, "say": pattern.say})
        table.take(seat, cards)
        table.steps.append({"seat": seat, "cards": cards})
        self._layouts[seat] = None
        self.decision += 1
        for other in OTHERS[seat]:
            if table.once_round and other == table.leader:
                break
            if can_beat(table.masks[other], pattern):
                table.phase, table.turn, table.top = "follow", other, pattern
                return
            table.skipped.append(other)
            table.steps.append({"seat": other, "cards": []})
            self.events.append({"e": "skip", "seat": other, "say": "skip"})
        self._claim(seat, pattern)

    def _claim(self, seat: int, pattern: Pattern) -> None:
        table = self.table
        played: list[str] = []
        for step in table.steps:
            played += step["cards"]
        old_mark = view.MARKS[table.claimed[seat]]
        table.add_trick(Trick(seat, pattern, played[: -len(pattern.cards)]))
        mark = view.MARKS[table.claimed[seat]]
        say = "claim" if mark == old_mark else mark
        self.events.append({"e": "claim", "seat": seat, "cards": pattern.cards, "say": say})
        table.phase, table.leader, table.turn, table.top = "lead", seat, seat, None
        if not table.room:
            self._finish("full")
        elif not table.hands[seat]:
            self._finish("empty")

    def _fold(self, seat: int) -> None:
        table = self.table
        if table.bound:
            raise refusal("lifted_must_lead" if table.folded else "squeezer_must_lead")
        self._announce({"e": "fold", "seat": seat, "say": "fold"})
        table.folded.append(seat)
        if len(table.folded) == SEATS or table.claimed[table.leader] >= CI:
            self._finish("fold")
        else:
            table.phase, table.turn = "offer", (seat + 1) % SEATS
            self.decision += 1

    def _lift(self, seat: int) -> None:
        table = self.table
        self._announce({"e": "lift", "seat": seat, "against": table.leader, "say": "lift"})
        table.lifts.append(Lift(seat, table.leader))
        table.phase, table.turn, table.bound = "lead", table.leader, True
        self.decision += 1

    def _squeeze_bar(self, seat: int) -> str | None:
        """The refusal that a squeeze would get now."""
        room, hands = self.table.room, self.table.hands
        if CAP - room < _SQUEEZE_FROM_TOTAL:
            return "squeeze_too_early"
        one, other = OTHERS[seat]
        return None if len(hands[one]) > room or len(hands[other]) > room else "nothing_to_squeeze"

    def _squeeze(self, seat: int) -> None:
        table, bar = self.table, self._squeeze_bar(seat)
        if bar is not None:
            raise refusal(bar)
        self._announce({"e": "squeeze", "seat": seat, "keep": table.room, "say": "squeeze"})
        for other in OTHERS[seat]:
            table.to_discard[other] = max(len(table.hands[other]) - table.room, 0)
        table.squeezes.append(seat)
        table.phase, table.bound = "squeeze", True
        self.decision += 1

    def _discard(self, seat: int, cards: list[str]) -> None:
        table = self.table
        if len(cards) != table.to_discard[seat]:
            raise refusal("discard_count")
        if not self._holds(seat, cards):
            raise refusal("not_held")
        self._announce({"e": "discard", "seat": seat, "count": len(cards)})
        table.discards[seat] = in_order(table.discards[seat] + cards)
        table.take(seat, cards)
        table.to_discard[seat] = 0
        self._layouts[seat] = None
        if not any(table.to_discard):
            table.phase = "lead"
            self.decision += 1

    def _finish(self, end: str) -> None:
        self.table.phase, self.table.end = "over", end
        self.result = result_of(self.table)
        self.events.append({"e": "end", "end": end, "say": "settle" if self.result["winners"] else "draw"})


_CARD_MOVES: dict[tuple[str, str], Callable[[XianhuahuaHand, int, list[str]], None]] = {
    ("lead", "play"): XianhuahuaHand._lead,
    ("follow", "play"): XianhuahuaHand._follow,
    ("squeeze", "discard"): XianhuahuaHand._discard,
}
_BARE_MOVES: dict[tuple[str, str], Callable[[XianhuahuaHand, int], None]] = {
    ("grab", "grab"): XianhuahuaHand._grab,
    ("grab", "decline"): XianhuahuaHand._decline,
    ("lead", "fold"): XianhuahuaHand._fold,
    ("lead", "squeeze"): XianhuahuaHand._squeeze,
    ("offer", "fold"): XianhuahuaHand._fold,
    ("offer", "lift"): XianhuahuaHand._lift,
}
