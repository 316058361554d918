"""听牌提示: the tiles that would complete a seat's hand, worked out from its view alone."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from engine.game import Json
from engine.huashui.patterns import is_complete
from engine.huashui.scoring import value_lines
from engine.huashui.state import OTHERS
from engine.huashui.tiles import KINDS, ONE, tally_of
from engine.options import Options
from engine.waits import Ready, Wait, unseen


def ready_hands(view: Json, seat: int, options: Options) -> list[Ready]:
    hand: list[str] = view["hand"]
    seen = seen_tiles(view)
    discards: list[str | None] = list(dict.fromkeys(hand)) if len(hand) % 3 == 2 else [None]
    found: list[Ready] = []
    for discard in discards:
        kept = list(hand)
        if discard is not None:
            kept.remove(discard)
        tally, has_melds = tally_of(kept), bool(view["melds"][seat])
        winning = [kind for kind in KINDS if is_complete(tally + ONE[kind], has_melds)]
        if winning:
            found.append({"discard": discard, "waits": [_wait(view, seat, options, kept, k, seen) for k in winning]})
    return found


def seen_tiles(view: Json) -> Counter[str]:
    offer = view["offer"]
    being_added = [offer["tile"]] if offer and offer["kong"] else []
    melded = (meld["cards"] for melds in view["melds"] for meld in melds)
    return Counter(chain(view["hand"], being_added, *view["discards"], *melded))


def _wait(view: Json, seat: int, options: Options, kept: list[str], kind: str, seen: Mapping[str, int]) -> Wait:
    """The worth is what the win itself is owed. Kongs and 跟庄 are left out, since they are paid whoever wins."""
    lines = value_lines(options, view["melds"][seat], [*kept, kind], "zimo", view["big"])
    value = sum(line["points"] for line in lines)
    barred = view.get("missed_win") or all(other in view["burst"] for other in OTHERS[seat])
    return {
        "card": kind,
        "unseen": unseen(kind, seen),
        "points": None if barred else value,
        "self_drawn": value * len(OTHERS[seat]),
        "titles": [line["title"] for line in lines],
    }
