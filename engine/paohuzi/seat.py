"""One seat's cards: its concealed hand, the groups on its table, its pile and the cards that it has passed."""

from collections.abc import Iterable

from engine.game import Json
from engine.paohuzi.cards import ONE, SHORT, copies, in_order, pack
from engine.paohuzi.groups import SET_OF, Group, make_group

_DIGITS = SHORT >> 3


class Seat:
    __slots__ = ("columns", "fours", "free", "hand", "huxi", "locked", "passed", "pile", "table", "takes", "threes")

    def __init__(self, hand: Iterable[str]) -> None:
        self.hand = in_order(hand)
        self.table: list[Group] = []
        self.pile: list[str] = []
        self.passed: list[str] = []
        """过张: cards that the seat may no longer chi or peng."""
        self.takes = 0
        """How many drawn or discarded cards the seat has taken."""

        # The rest follows from the above and is not saved.
        self.free = 0
        """The cards of the hand that are in no kan or unlaid ti, packed."""
        self.locked: list[Group] = []
        """Each kan of the hand, and each ti that it has yet to lay."""
        self.threes: dict[str, Group] = {}
        """The kan, wei or peng of each card that has one."""
        self.fours = 0
        """How many pao and ti are on the table."""
        self.huxi = 0
        """Of the table alone."""
        self.columns: list[Json] | None = None
        """The view's arrangement of the hand, until the hand changes."""
        self._lock()

    def receive(self, card: str) -> None:
        """Take a replacement (补牌), the only card that ever joins a hand."""
        self.hand = in_order([*self.hand, card])
        self._lock()

    def give_up(self, card: str) -> None:
        """Remove a free card from the hand."""
        self.hand.remove(card)
        self.free -= ONE[card]
        self.columns = None

    def mark_passed(self, card: str) -> None:
        if card not in self.passed:
            self.passed.append(card)

    def forced_by_draw(self, card: str) -> str | None:
        """The kind of group that the seat must lay if it draws this card."""
        if copies(self.free, card) == 2:
            return "chouwei" if card in self.passed else "wei"
        return "ti" if card in self.threes and self.threes[card].kind != "peng" else None

    def lay_dealt_ti(self, ti: Group) -> None:
        self._unlock(ti)
        self._put(ti)

    def lay_three(self, kind: str, card: str) -> None:
        """A peng or wei: the card and two copies from the hand."""
        self.give_up(card)
        self.give_up(card)
        self._put(SET_OF[kind][card])
        self.takes += 1

    def lay_four(self, kind: str, card: str) -> None:
        """A pao or ti: the card and the seat's three of it, in their place if they were on the table."""
        three, four = self.threes.pop(card), SET_OF[kind][card]
        if three.kind == "kan":
            self._unlock(three)
            self._put(four)
        else:
            self.table[self.table.index(three)] = four
            self.huxi += four.huxi - three.huxi
            self.fours += 1
        self.takes += 1

    def lay_chi(self, groups: list[Group], card: str) -> None:
        from_hand = [held for group in groups for held in group.cards]
        from_hand.remove(card)
        for held in from_hand:
            self.give_up(held)
        for group in groups:
            self._put(group)
        self.takes += 1

    def _put(self, group: Group) -> None:
        self.table.append(group)
        self.huxi += group.huxi
        if len(group.cards) == 4:
            self.fours += 1
        elif group.kind in SET_OF:
            self.threes[group.cards[0]] = group

    def _unlock(self, group: Group) -> None:
        self.locked.remove(group)
        self.hand = [card for card in self.hand if card != group.cards[0]]
        self.columns = None

    def _lock(self) -> None:
        """Tell the hand's free cards from its locked ones."""
        self.free = pack(self.hand)
        self.locked = []
        self.columns = None
        # Adding 5 to a digit sets its top bit from three copies up.
        three_or_more = (self.free + 5 * _DIGITS & SHORT) >> 3
        for card in dict.fromkeys(self.hand) if three_or_more else ():
            if three_or_more & ONE[card]:
                group = SET_OF["kan" if self.hand.count(card) == 3 else "ti"][card]
                self.locked.append(group)
                self.free -= group.packed
                self.threes.pop(card, None)
                if group.kind == "kan":
                    self.threes[card] = group

    def save(self) -> Json:
        return {
            "hand": list(self.hand),
            "table": [[group.kind, *group.cards] for group in self.table],
            "pile": list(self.pile),
            "passed": list(self.passed),
            "takes": self.takes,
        }

    @classmethod
    def load(cls, saved: Json) -> "Seat":
        seat = cls(saved["hand"])
        for kind, *cards in saved["table"]:
            seat._put(make_group(kind, tuple(cards)))
        seat.pile, seat.passed, seat.takes = list(saved["pile"]), list(saved["passed"]), saved["takes"]
        return seat
