"""The course of a hand: turns, claims, melds and its end."""

from collections.abc import Sequence

from engine.claim import Claim
from engine.game import Event, Hand, Json
from engine.huashui import scoring, view
from engine.huashui.legal import DISCARD, PASS, PUNG, WIN, make_offers, strength, turn_moves
from engine.huashui.refusals import refusal
from engine.huashui.table import OTHERS, Table
from engine.huashui.tiles import copies
from engine.moves import Move


class HuashuiHand(Hand):
    __slots__ = ("_turn_moves", "decision", "events", "result", "table")

    def __init__(self, table: Table, decision: int, events: list[Event]) -> None:
        self.table = table
        self.decision = decision
        self.events = events
        self.result = None if table.account is None else table.account["result"]
        self._turn_moves: list[Move] | None = None

    def waiting(self) -> Sequence[int]:
        table = self.table
        if table.claim is not None:
            return table.claim.waiting()
        return (table.turn,) if self.result is None else ()

    def legal(self, seat: int) -> list[Move]:
        table = self.table
        if table.claim is not None:
            return table.claim.legal(seat)
        if seat != table.turn or self.result is not None:
            return []
        if self._turn_moves is None:
            self._turn_moves = turn_moves(table)
        return self._turn_moves

    def on_clock(self, seat: int) -> Move | None:
        """Seats are timed only where two or three were offered a win on one tile, even after some have answered."""
        claim = self.table.claim
        if claim is None or WIN not in claim.legal(seat):
            return None
        return PASS if sum(WIN in moves for moves in claim.offers.values()) > 1 else None

    def public_view(self) -> Json:
        return view.public_view(self.table)

    def private_view(self, seat: int) -> Json:
        return view.private_view(self.table, seat, self.legal(seat))

    def summary(self) -> Json:
        return view.summary(self.table)

    def save(self) -> Json:
        return {**self.table.save(), "decision": self.decision}

    def _apply(self, seat: int, move: Move) -> None:
        table = self.table
        cards = move.get("cards")
        # Most moves are discards, which can be checked without listing the legal moves.
        if table.claim is None and cards and cards[0] in table.hands[seat] and move == DISCARD[cards[0]]:
            self.events = []
            self._discard(seat, cards[0])
            return
        legal = self.legal(seat)
        if move not in legal:
            raise refusal(table, seat, move)
        self.events = []
        if table.claim is not None:
            self._answer(table.claim, seat, legal[legal.index(move)])
        elif move == WIN:
            self._win([seat], "gangkai" if table.turn_from == "kong" else "zimo", table.drawn)
        else:
            self._declare_kong(seat, move["cards"][0])

    def _discard(self, seat: int, tile: str) -> None:
        table = self.table
        table.take(seat, tile)
        table.discards[seat].append(tile)
        table.last_discarder = seat
        self.events.append({"e": "discard", "seat": seat, "tile": tile, "say": tile})
        if len(table.opening) < 4:
            table.opening.append(tile)
            if table.opening.count(tile) == 4:
                table.side_debts += scoring.following_debts(table.dealer)
                self.events.append({"e": "genzhuang", "seat": table.dealer, "say": "genzhuang"})
        self._offer(tile, robbing=False)

    def _declare_kong(self, seat: int, tile: str) -> None:
        table = self.table
        if copies(table.tallies[seat], tile) == 4:
            table.take(seat, tile, 4)
            table.melds[seat].append({"kind": "concealed_kong", "cards": [tile] * 4, "down": 3})
            self.events.append({"e": "kong", "seat": seat, "tile": tile, "kind": "concealed_kong", "say": "kong"})
            self._kong_made(seat, "concealed_kong", OTHERS[seat])
        else:
            table.take(seat, tile)
            self.events.append({"e": "adding", "seat": seat, "tile": tile, "say": "kong"})
            self._offer(tile, robbing=True)

    def _offer(self, tile: str, robbing: bool) -> None:
        table = self.table
        table.drawn = None
        offers, bars = make_offers(table, tile, robbing)
        table.kept_from = [None] * 4
        for seat, why in bars.items():
            table.kept_from[seat] = {"tile": tile, "why": why}
            self.events.append({"e": "kept_from", "seat": seat, "to": seat, "tile": tile, "why": why})
        if offers:
            table.offer = {"seat": table.turn, "tile": tile, "kong": robbing}
            table.claim = Claim(offers)
            self.decision += 1
        else:
            self._nobody_takes(tile, robbing)

    def _answer(self, claim: Claim, seat: int, answer: Move) -> None:
        table = self.table
        assert table.offer is not None
        tile, robbing = table.offer["tile"], table.offer["kong"]
        claim.answers[seat] = answer
        if answer == PASS:
            if WIN in claim.offers[seat]:
                table.missed_win[seat] = True
            if PUNG in claim.offers[seat]:
                table.missed_pungs[seat].append(tile)
            self.events.append({"e": "pass", "seat": seat, "to": seat, "say": "pass"})
        else:
            self.events.append({"e": "answer", "seat": seat, "to": seat, "do": answer["do"]})
        takers = claim.takers(strength)
        if takers is None:
            return
        table.claim = table.offer = None
        if not takers:
            self._nobody_takes(tile, robbing)
        elif claim.answers[takers[0]] == WIN:
            if robbing:
                table.discards[table.turn].append(tile)
                table.last_discarder = table.turn
            self._win(takers, "qianggang" if robbing else "dianpao", tile)
        else:
            self._meld_discard(takers[0], tile, claim.answers[takers[0]])

    def _nobody_takes(self, tile: str, robbing: bool) -> None:
        table = self.table
        seat = table.turn
        if robbing:
            meld = next(meld for meld in table.melds[seat] if meld["cards"][0] == tile)
            meld.update(kind="added_kong", cards=[tile] * 4)
            self.events.append({"e": "kong", "seat": seat, "tile": tile, "kind": "added_kong"})
            self._kong_made(seat, "added_kong", OTHERS[seat])
        elif table.wall:
            self._draw((seat + 1) % 4, table.wall.pop(0), "draw")
        else:
            self.events.append({"e": "liuju", "seat": seat, "say": "liuju"})
            self._end(scoring.drawn_account(table))

    def _meld_discard(self, seat: int, tile: str, answer: Move) -> None:
        table = self.table
        discarder = table.turn
        table.discards[discarder].pop()
        table.last_discarder = None
        verb = answer["do"]
        kind, size = ("pung", 3) if verb == "pung" else ("claimed_kong", 4)
        table.take(seat, tile, size - 1)
        table.melds[seat].append({"kind": kind, "cards": [tile] * size, "from": discarder})
        self.events.append({"e": verb, "seat": seat, "tile": tile, "kind": kind, "from": discarder, "say": verb})
        if verb == "pung":
            self._start_turn(seat, "pung")
        else:
            self._kong_made(seat, kind, (discarder,))

    def _kong_made(self, seat: int, kind: str, payers: Sequence[int]) -> None:
        self.table.side_debts += scoring.kong_debts(seat, kind, payers)
        self._draw(seat, self.table.wall.pop(), "kong")

    def _draw(self, seat: int, tile: str, turn_from: str) -> None:
        self.table.give(seat, tile)
        self.table.drawn = tile
        self.events.append({"e": "draw" if turn_from == "draw" else "replacement", "seat": seat})
        self._start_turn(seat, turn_from)

    def _start_turn(self, seat: int, turn_from: str) -> None:
        table = self.table
        table.turn, table.turn_from = seat, turn_from
        table.lift_bars(seat)
        self._turn_moves = None
        self.decision += 1

    def _win(self, winners: list[int], way: str, tile: str | None) -> None:
        say = "win" if way == "dianpao" else way
        self.events += [{"e": "win", "seat": seat, "tile": tile, "way": way, "say": say} for seat in winners]
        self._end(scoring.won_account(self.table, winners, way, tile))

    def _end(self, account: Json) -> None:
        self.table.account = account
        self.result = account["result"]
        self.decision += 1
