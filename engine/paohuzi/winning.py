"""Whether a seat's cards win (胡, hu), and every way to read them as seven groups."""

from engine.paohuzi.cards import ONE
from engine.paohuzi.groups import SET_OF, Group, splits
from engine.paohuzi.seat import Seat

GROUPS_TO_WIN = 7
HUXI_TO_WIN = 15

Reading = list[Group]


def readings(seat: Seat, card: str | None, least_huxi: int = HUXI_TO_WIN) -> list[Reading]:
    """Each way to win with the card, or (None) with the cards as they stand."""
    has_four = seat.fours > 0
    for group in seat.locked:
        has_four = has_four or group.kind == "ti"
    found = []
    # A three of the card may stay as it is while the card joins the free ones (破跑胡)...
    for split in splits(seat.free + ONE[card] if card else seat.free, has_four):
        found.append([*seat.table, *seat.locked, *split])
    # ...or become a pao (跑胡).
    if card in seat.threes:
        three, pao = seat.threes[card], SET_OF["pao"][card]
        for split in splits(seat.free, True):
            found.append([pao if group is three else group for group in seat.table + seat.locked] + list(split))
    return found and [groups for groups in found if len(groups) == GROUPS_TO_WIN and huxi_of(groups) >= least_huxi]


def huxi_of(groups: Reading) -> int:
    return sum(group.huxi for group in groups)
