"""Checks on what people type."""

import unicodedata
from typing import TypeGuard

MOST_NAME_CHARACTERS = 24

_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_BLANK_LETTERS = frozenset("\u115f\u1160\u2800\u3164\uffa0")


def is_line(value: object, most_characters: int) -> TypeGuard[str]:
    """Text of any script that shows something, stays on one line and cannot reorder its neighbours."""
    if not isinstance(value, str) or len(value) > most_characters:
        return False
    visible = False
    for character in value:
        category = unicodedata.category(character)
        if category in ("Cc", "Cs", "Zl", "Zp") or character in _DIRECTION_CONTROLS:
            return False
        visible = visible or not (category in ("Zs", "Cf", "Mn", "Me") or character in _BLANK_LETTERS)
    return visible


def is_emoji(value: object) -> TypeGuard[str]:
    return is_line(value, 16) and not value.isascii() and not any(character.isalpha() for character in value)
