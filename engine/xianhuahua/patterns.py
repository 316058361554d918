"""Every play that exists (牌型), and what beats it (吃). There are few enough to list them all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

from engine.moves import Move
from engine.xianhuahua.cards import CARDS, in_order, mask_of


@dataclass(slots=True, eq=False)
class Pattern:
    kind: str
    cards: list[str]
    family: str | None
    """Plays meet only within a family. One with none beats nothing, and nothing beats it."""
    ranks: tuple[int, ...]
    """To beat another play of the family, each of these must be higher."""
    mask: int = field(init=False)
    move: Move = field(init=False)
    say: str = field(init=False)
    beaters: list["Pattern"] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.cards = in_order(self.cards)
        self.mask = mask_of(self.cards)
        self.move = {"do": "play", "cards": self.cards}
        self.say = f"{self.kind}_{self.cards[0]}" if self.kind in ("single", "pair", "triple") else self.kind

    def beats(self, other: "Pattern") -> bool:
        if self.family is None or self.family != other.family:
            return False
        return all(mine > theirs for mine, theirs in zip(self.ranks, other.ranks, strict=True))


_SETS = {1: "single", 2: "pair", 3: "triple", 4: "liangzi"}
_TOP_RANK = CARDS["K"].rank

# yu is a fish (鱼), bai (摆) is what beats one, and a guabai (挂摆) is a bai with spare kings.
_FIXED: tuple[tuple[str, str | None, int, tuple[str, ...]], ...] = (
    # kind, family, rank, forms
    ("niu_dui", "pair", _TOP_RANK, ("9r 9b",)),
    ("san_niu", "triple", _TOP_RANK, ("9r 9r 9b", "9r 9b 9b")),
    ("niu_liangzi", "liangzi", _TOP_RANK, ("9r 9r 9b 9b",)),
    ("xi_dui", None, 0, ("5r 5b",)),
    ("san_xi", None, 0, ("5r 5r 5b", "5r 5b 5b")),
    ("xi_liangzi", None, 0, ("5r 5r 5b 5b",)),
    ("dan_yu", "one_run", 0, ("2 3 4",)),
    ("dan_bai", "one_run", 1, ("8 10 K",)),
    ("shuang_yu", "two_runs", 0, ("2 2 3 3 4 4",)),
    ("shuang_bai", "two_runs", 1, ("8 8 10 10 K K",)),
    ("sanfu_yu", "three_runs", 0, ("2 2 2 3 3 3 4 4 4",)),
    ("sanfu_bai", "three_runs", 1, ("8 8 8 10 10 10 K K K",)),
    ("yu_liangzi", "quad_run", 0, ("2 2 2 2 3 4", "2 3 3 3 3 4", "2 3 4 4 4 4")),
    ("bai_liangzi", "quad_run", 1, ("8 10 K K K K", "8 8 8 8 10 K", "8 10 10 10 10 K")),
    ("shuangtian_guabai", None, 0, ("8 10 K K",)),
    ("santian_guabai", None, 0, ("8 10 K K K",)),
)


def _plain_patterns() -> Iterator[Pattern]:
    for size, kind in _SETS.items():
        for card, facts in CARDS.items():
            if size <= facts.copies:
                yield Pattern(kind, [card] * size, kind, (facts.rank,))
    for kind, family, rank, forms in _FIXED:
        for form in forms:
            yield Pattern(kind, form.split(), family, (rank,))


def _wraps(quads: list[Pattern]) -> Iterator[Pattern]:
    """A wrap (包量) is a quad (量子) played together with mixed xi or with another quad."""
    for quad in quads:
        if quad.kind != "xi_liangzi":
            yield Pattern("shuangxi_baoliang", ["5r", "5b", *quad.cards], "xi_and_quad", quad.ranks)
            for third in ("5r", "5b"):
                yield Pattern("sanxi_baoliang", ["5r", "5b", third, *quad.cards], None, ())
    for one, other in combinations(quads, 2):
        family = "two_quads" if one.family and other.family else None
        yield Pattern("liang_baoliang", one.cards + other.cards, family, tuple(sorted(one.ranks + other.ranks)))


_PLAIN = list(_plain_patterns())
_QUADS = [pattern for pattern in _PLAIN if len(pattern.cards) == 4 and pattern.kind.endswith("liangzi")]
_WRAPS = list(_wraps(_QUADS))
PATTERNS = _PLAIN + _WRAPS
for _pattern in PATTERNS:
    _pattern.beaters = [other for other in PATTERNS if other.beats(_pattern)]

_BY_CARDS = {tuple(sorted(pattern.cards)): pattern for pattern in PATTERNS}
_LONGEST = max(len(pattern.cards) for pattern in PATTERNS)
_FOURTH_COPIES = sum(mask_of([card] * 4) - mask_of([card] * 3) for card in CARDS)
_ALL_NIU = mask_of(["9r", "9r", "9b", "9b"])
MIXED_XI = mask_of(["5r", "5b"])

# Only a wrap takes cards from two of these parts of a hand, so each part's patterns can be looked up alone.
_PARTS = [mask_of(part.split() * 4) for part in ("K 10 8", "Q J 7 6", "9r 9b 5r 5b", "3 4 2")]


def find_pattern(cards: Iterable[str]) -> Pattern | None:
    return _BY_CARDS.get(tuple(sorted(cards)))


def pattern_of(cards: Iterable[str]) -> Pattern:
    """The pattern of cards that are known to make one."""
    return _BY_CARDS[tuple(sorted(cards))]


def leads(held: int, room: int) -> list[Pattern]:
    """The patterns of at most `room` cards in the mask `held`."""
    found: list[Pattern] = []
    for part in _PARTS:
        found += _plain_in(held & part)
    wrap_halves = (held & _FOURTH_COPIES).bit_count() + (held & _ALL_NIU == _ALL_NIU) + (held & MIXED_XI == MIXED_XI)
    if wrap_halves >= 2:
        found += [wrap for wrap in _WRAPS if wrap.mask & held == wrap.mask]
    return found if room >= _LONGEST else [pattern for pattern in found if len(pattern.cards) <= room]


@lru_cache(maxsize=1024)
def _plain_in(held: int) -> list[Pattern]:
    return [pattern for pattern in _PLAIN if pattern.mask & held == pattern.mask]


def can_beat(held: int, top: Pattern) -> bool:
    for beater in top.beaters:  # noqa: SIM110 (the hottest loop; a generator is slower)
        if beater.mask & held == beater.mask:
            return True
    return False


def is_xi_play(pattern: Pattern) -> bool:
    return pattern.cards.count("5r") + pattern.cards.count("5b") >= 2
