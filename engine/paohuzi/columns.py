"""A hand arranged in columns, the way players hold it. It is a suggestion and binds nobody."""

from engine.game import Json
from engine.paohuzi.cards import CARDS, ONE, SHORT, TWIN, lowest
from engine.paohuzi.groups import RUNS
from engine.paohuzi.seat import Seat

_SCORING_RUNS = [run for run in RUNS if run.huxi]
_PLAIN_RUNS_FROM = {card: [run for run in RUNS if not run.huxi and run.cards[0] == card] for card in CARDS}
_TWOS = SHORT >> 2
_LOOSE_PER_COLUMN = 3


def columns(seat: Seat) -> list[Json]:
    """Kan first, locked; then scoring runs, pairs, other runs, and the loose cards by number."""
    free = seat.free
    formed: list[list[str]] = []
    for run in _SCORING_RUNS:
        while not (free - run.packed) & SHORT:
            free -= run.packed
            formed.append(list(run.cards))
    pairs = {}
    while free & _TWOS:
        card = lowest(free & _TWOS)
        free -= 2 * ONE[card]
        pairs[card] = [card, card]
    formed += pairs.values()
    loose: list[str] = []
    while free:
        card = lowest(free)
        for run in _PLAIN_RUNS_FROM[card]:
            if not (free - run.packed) & SHORT:
                free -= run.packed
                formed.append(list(run.cards))
                break
        else:
            free -= ONE[card]
            # Beside a pair of its number, a single card makes a mixed group.
            pairs.get(TWIN[card], loose).append(card)
    formed += [loose[first : first + _LOOSE_PER_COLUMN] for first in range(0, len(loose), _LOOSE_PER_COLUMN)]
    locked: list[Json] = [{"cards": list(group.cards), "locked": True} for group in seat.locked]
    return locked + [{"cards": cards} for cards in formed]
