"""Checks on what people type."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import TypeGuard

MOST_NAME_CHARACTERS = 24

_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
# Letters and symbols by their category, but drawn as a gap: fillers, blanks and placeholders.
_BLANKS = frozenset("\u115f\u1160\u2800\u3164\uffa0\ufffc\U00013441\U00013442\U0001d159")
# Where Unicode adds Chinese characters and emoji. A phone may know more of them than this Python does.
_GROWING = re.compile("[\U00020000-\U0002fffd\U00030000-\U0003fffd\U0001f300-\U0001faff]")


def is_line(value: object, most_characters: int) -> TypeGuard[str]:
    """Text of any script that shows something, stays on one line and cannot reorder its neighbours."""
    if not isinstance(value, str) or len(value) > most_characters:
        return False
    for character in value:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _DIRECTION_CONTROLS:
            return False
    return any(map(_draws, value))


def clean_name(nickname: str) -> str:
    """As much of it as can be a name, or "" if nothing can."""
    kept = (
        " " if each in _BLANKS or unicodedata.category(each) == "Cc" else each
        for each in nickname
        if each not in _DIRECTION_CONTROLS and unicodedata.category(each) != "Cs"
    )
    name = " ".join("".join(kept).split())[:MOST_NAME_CHARACTERS].strip()
    return name if is_line(name, MOST_NAME_CHARACTERS) else ""


def is_emoji(value: object) -> TypeGuard[str]:
    return is_line(value, 16) and not value.isascii() and not any(character.isalpha() for character in value)


def read_code(pasted: str, digits: int) -> str:
    """People paste codes with spaces and full-width digits. What cannot be one becomes "", the code of nothing."""
    code = "".join(unicodedata.normalize("NFKC", pasted).split())
    return code if len(code) == digits and re.fullmatch("[0-9]+", code) else ""


def distinct_name(name: str, others: Iterable[str]) -> str:
    """`name`, with a suffix if it would look like one of the others."""
    taken = set(map(_looks, others))
    suffixes = (f"({number})" for number in count(2))
    distinct = name
    while _looks(distinct) in taken:
        suffix = next(suffixes)
        distinct = name[: MOST_NAME_CHARACTERS - len(suffix)] + suffix
    return distinct


def _draws(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Cn":
        return _GROWING.match(character) is not None
    return category not in ("Zs", "Cf", "Mn", "Me") and character not in _BLANKS


def _looks(name: str) -> str:
    """Names that differ only in gaps, hidden characters or the width of their letters look alike."""
    return "".join(each for each in unicodedata.normalize("NFKC", name) if _draws(each) or unicodedata.combining(each))
