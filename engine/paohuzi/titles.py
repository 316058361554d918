"""The titles (名堂) of each mode, and their fan (番, the multiplier).

`words.WORDS` gives each title's characters and meaning.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.options import Options
from engine.paohuzi.cards import BIG, RED, TWIN
from engine.paohuzi.options import DUOHONGDUI, HONGHEIDIAN, QUANMINGTANG, extra_is_on
from engine.paohuzi.winning import Reading


@dataclass(frozen=True, slots=True)
class Occasion:
    """How a win came about, which is the same for every reading of it."""

    card: str
    hand_before: list[str]
    """The hand just before the winning card came. Empty for a dealer who wins as dealt."""
    as_dealt: bool
    on_dealers_first: bool
    on_last_card: bool
    took_nothing: bool


class Win:
    """One reading of a win, with the counts that titles ask for."""

    def __init__(self, groups: Reading, occasion: Occasion) -> None:
        cards = [card for group in groups for card in group.cards]
        self.occasion = occasion
        self.red = sum(card in RED for card in cards)
        self.big = sum(card in BIG for card in cards)
        self.small = len(cards) - self.big
        self.kinds = {group.kind for group in groups}
        self.scoring_groups = sum(group.huxi > 0 for group in groups)
        self.fours = {group.cards[0] for group in groups if len(group.cards) == 4}


def _only_sets(win: Win) -> bool:
    return win.kinds.isdisjoint(("run", "mixed"))


def _back_to_back(win: Win) -> bool:
    card = win.occasion.card
    return sorted(win.occasion.hand_before) == sorted([card, TWIN[card]] * 2)


@dataclass(frozen=True, slots=True)
class Rising:
    """A title that pays `fan` for the least count of some cards, and one more for each card beyond it."""

    cards: Literal["red", "big", "small"]
    least: int
    fan: int

    def __call__(self, win: Win) -> int:
        count: int = getattr(win, self.cards)
        return self.fan + count - self.least if count >= self.least else 0


Fan = Callable[[Win], int]
"""A title's fan, or 0 where it does not hold."""

_BY_MODE: dict[str, dict[str, Fan]] = {
    QUANMINGTANG: {
        "tianhu": lambda win: 6 * win.occasion.as_dealt,
        "dihu": lambda win: 6 * win.occasion.on_dealers_first,
        "haidihu": lambda win: 6 * win.occasion.on_last_card,
        "honghu": Rising("red", least=10, fan=3),
        "dianhu": lambda win: 6 * (win.red == 1),
        "heihu": lambda win: 8 * (win.red == 0),
        "dahu": Rising("big", least=18, fan=8),
        "xiaohu": Rising("small", least=16, fan=10),
        "duizihu": lambda win: 8 * _only_sets(win),
    },
    HONGHEIDIAN: {
        "honghu": lambda win: 2 * (10 <= win.red <= 12),
        "hongwu": lambda win: 4 * (win.red >= 13),
        "dianhu": lambda win: 3 * (win.red == 1),
        "heihu": lambda win: 5 * (win.red == 0),
    },
    DUOHONGDUI: {
        "duohong": Rising("red", least=10, fan=2),
        "dianhu": lambda win: 3 * (win.red == 1),
        "heihu": lambda win: 5 * (win.red == 0),
        "duizihu": lambda win: 4 * _only_sets(win),
    },
}

_BY_OPTION: dict[str, Fan] = {
    "shuahou": lambda win: 8 * (win.occasion.hand_before == [win.occasion.card]),
    "beikaobei": lambda win: 8 * _back_to_back(win),
    "hanghangxi": lambda win: 8 * (win.scoring_groups == 7),
    "jiahanghang": lambda win: 4 * (win.scoring_groups == 6 and "pair" in win.kinds),
    "siqihong": lambda win: 2 * (win.red in (4, 7)),
    "datuanyuan": lambda win: 8 * any(TWIN[card] in win.fours for card in win.fours),
    "tinghu": lambda win: 6 * win.occasion.took_nothing,
}


def titles_of(groups: Reading, occasion: Occasion, options: Options) -> dict[str, int]:
    """The fan of each title that holds."""
    win = Win(groups, occasion)
    played = _BY_MODE[options["mode"]] | {
        title: fan for title, fan in _BY_OPTION.items() if extra_is_on(options, title)
    }
    return {title: fan for title, fan_of in played.items() if (fan := fan_of(win))}


def rising(title: str, options: Options) -> Rising | None:
    """How the title's fan grows in this mode, if it does."""
    fan = _BY_MODE[options["mode"]].get(title)
    return fan if isinstance(fan, Rising) else None
