"""What the events of a hand show about the cards that each seat holds now."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from engine.game import Event
from engine.paohuzi.cards import CARDS
from engine.paohuzi.state import DISCARD, DRAWN, FIRST_DISCARD, LAID, OPENING, OWES, OWES_FIRST
from engine.search.knowledge import Knowledge

_KAN, _TI = 3, 4


class Evidence:
    def __init__(self, known: Knowledge) -> None:
        view = known.view
        self._seats = range(len(view["counts"]))
        self.ruled_out: list[defaultdict[str, set[int]]] = [defaultdict(set) for _ in self._seats]
        """For each seat and card, the numbers of copies that its hand cannot have."""
        self.passed: list[list[str]] = [[] for _ in self._seats]
        """As far as the table can tell."""
        self.takes = [0 for _ in self._seats]
        self.card: str = view["shown"]
        self._offer: Event | None = None
        self._offers = 0
        self._rule_out(view["dealer"], view["shown"], [0])
        for event in known.events:
            self._follow(event)
        if view["offer"] and view["offer"]["drawn"]:
            self._rule_out(view["offer"]["seat"], self.card, [2, _KAN])
        if any(move["do"] in ("chi", "peng") for move in known.legal):
            self._nobody_has_a_kan()
        for seat in self._seats if self._offers else [view["dealer"]]:
            for card in CARDS:
                self._rule_out(seat, card, [_TI])
        self.stage = self._stage(known)

    def _stage(self, known: Knowledge) -> str:
        if (offer := known.view["offer"]) is not None:
            return DRAWN if offer["drawn"] else FIRST_DISCARD if self._offers == 1 else DISCARD
        if known.legal[0]["do"] == "discard":
            return OWES if self._offers else OWES_FIRST
        return LAID if self._offers else OPENING

    def _follow(self, event: Event) -> None:
        kind, seat, card = event["e"], event.get("seat", 0), event.get("card", "")
        if kind in ("draw", "discard"):
            self.card, self._offer, self._offers = card, event, self._offers + 1
        if kind == "discard":
            self._give_up(seat, [card])
            self._pass(seat)
        elif kind == "bupai":
            # Its hand has gained a card that nobody saw, so what was known of its counts no longer holds.
            self.ruled_out[seat].clear()
        elif kind in ("chi", "bi"):
            from_hand = list(event["cards"])
            if kind == "chi":
                self._offer_ends(seat, event)
                from_hand.remove(card)
            self._give_up(seat, from_hand)
        elif kind in ("pile", "peng", "wei", "chouwei", "pao") or (kind == "ti" and self._is_own_draw(seat, card)):
            self._offer_ends(seat, event)
        if kind in ("chi", "bi", "peng", "wei", "chouwei", "pao", "ti"):
            # Whatever copies it held are on its table now, or follow as bi.
            self.ruled_out[seat][card] = {1, 2, _KAN}

    def _is_own_draw(self, seat: int, card: str) -> bool:
        offer = self._offer
        return offer is not None and (offer["e"], offer["seat"], offer["card"]) == ("draw", seat, card)

    def _offer_ends(self, seat: int, event: Event) -> None:
        assert self._offer is not None
        giver, is_drawn = self._offer["seat"], self._offer["e"] == "draw"
        self.takes[seat] += event["e"] != "pile"
        if event["e"] in ("pile", "peng", "chi"):
            self._nobody_has_a_kan()
            if is_drawn:
                self._rule_out(giver, self.card, [2])
        line = [giver] * is_drawn + [(giver + 1) % len(self._seats)]
        for other in {"pile": line, "chi": line[: line.index(seat) if seat in line else 0]}.get(event["e"], []):
            self._pass(other)
        self._offer = None

    def _nobody_has_a_kan(self) -> None:
        for seat in self._seats:
            self._rule_out(seat, self.card, [_KAN])

    def _give_up(self, seat: int, cards: list[str]) -> None:
        """Free cards leave the hand, so it held no kan of them."""
        for card, copies in Counter(cards).items():
            counts = self.ruled_out[seat][card] | {_KAN, _TI}
            self.ruled_out[seat][card] = {count - copies for count in counts} | {_KAN}

    def _pass(self, seat: int) -> None:
        if self.card not in self.passed[seat]:
            self.passed[seat].append(self.card)

    def _rule_out(self, seat: int, card: str, counts: Iterable[int]) -> None:
        self.ruled_out[seat][card].update(counts)
