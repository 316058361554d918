"""The titles that a seat's tricks earn, and what each is worth in chips (xinzi, 芯子).

`words.WORDS` gives each title's characters and meaning.
"""

from collections.abc import Callable
from typing import NamedTuple

from engine.xianhuahua.cards import CAP
from engine.xianhuahua.patterns import Pattern, is_xi_play, pattern_of
from engine.xianhuahua.state import State

PATTERN_CHIPS = {
    "liangzi": 2,
    "yu_liangzi": 2,
    "bai_liangzi": 2,
    "liang_baoliang": 4,
    "shuangxi_baoliang": 4,
    "sanxi_baoliang": 5,
    "xi_dui": 2,
    "san_xi": 3,
    "xi_liangzi": 2,
    "niu_dui": 2,
    "san_niu": 3,
    "niu_liangzi": 2,
    "si_niu": 4,
    "si_xi": 4,
    "si_tian": 2,
}
"""A claimed play earns the title that is its kind. The last three take more than one play."""

SPECIAL_CHIPS = {
    "du_hu": 5,
    "san_hu": 15,
    "gu_meizi": 10,
    "hongshi_dui": 10,
    "jinshou_yu": 10,
    "kaichang_yu": 10,
    "shuang_kaichang": 20,
}

_WHEN_LATE = {"xi_dui": None, "san_xi": None, "shuangxi_baoliang": "liangzi", "sanxi_baoliang": "liangzi"}
"""Xi first, not after (喜前不喜后): what a play still earns once its seat has had a standing lead without xi."""

_PAIR_BY_PAIR = (("si_niu", "niu_dui", ("9r", "9b")), ("si_xi", "xi_dui", ("5r", "5b")))
"""The title for all four as two pairs, the title that it replaces, and the cards."""

FISH = pattern_of(["2", "3", "4"])
_OPENINGS = {1: "kaichang_yu", 2: "shuang_kaichang"}


class Moment(NamedTuple):
    """What a special title may ask about a standing lead."""

    gone: list[str]
    by_dealer: bool
    ends_hand: bool


STANDING_LEADS: dict[Pattern, tuple[str, Callable[[Moment], bool]]] = {
    pattern_of(["Q"]): ("du_hu", lambda at: at.gone.count("K") == 4),
    pattern_of(["Q", "Q", "Q"]): ("san_hu", lambda at: at.by_dealer),
    pattern_of(["10"]): ("gu_meizi", lambda at: at.gone.count("K") == at.gone.count("Q") == 4),
    pattern_of(["J", "J"]): ("hongshi_dui", lambda at: True),
    FISH: ("jinshou_yu", lambda at: at.ends_hand),
}


def pattern_titles(state: State, seat: int) -> list[str]:
    titles, pairs, kings = [], [], []
    xi_is_late = False
    for winner, play, beaten in state.tricks:
        if winner != seat:
            continue
        is_xi = is_xi_play(play)
        is_late = is_xi and xi_is_late
        title = _WHEN_LATE.get(play.kind, play.kind) if is_late else play.kind
        if title is not None and title in PATTERN_CHIPS:
            titles.append(title)
        if len(play.cards) == 2 and not is_late:
            pairs += play.cards
        if "K" in play.cards:
            kings.append(play.cards.count("K"))
        if not beaten and not is_xi:
            xi_is_late = True
    for title, replaced, (red, black) in _PAIR_BY_PAIR:
        if pairs.count(red) + pairs.count(black) == 4:
            titles = [*(kept for kept in titles if kept != replaced), title]
    if sum(kings) == 4 and len(kings) > 1:
        titles.append("si_tian")
    return titles


def special_titles(state: State, seat: int) -> list[str]:
    titles = _opening_titles(state) if seat == state.dealer else []
    gone: list[str] = []
    total = 0
    for trick in state.tricks:
        winner, play, beaten = trick
        total += len(play.cards)
        if winner == seat and not beaten and play in STANDING_LEADS:
            title, is_earned = STANDING_LEADS[play]
            ends_hand = total == CAP or (trick is state.tricks[-1] and not state.hands[seat])
            if is_earned(Moment(gone, seat == state.dealer, ends_hand)):
                titles.append(title)
        gone += play.cards + beaten
    return titles


def _opening_titles(state: State) -> list[str]:
    fish = 0
    for _, play, beaten in state.tricks:
        # Until a lead is beaten, every trick is the dealer's standing lead.
        if beaten or (play is not FISH and not is_xi_play(play)):
            break
        fish += play is FISH
    return [_OPENINGS[min(fish, 2)]] if fish else []
