"""Finding text in any case. Both databases' own ways may fold only ASCII, so each letter's cases are spelt out."""

import re
import unicodedata
from typing import Any

from sqlalchemy import ColumnElement, Connection, or_


def contains(db: Connection, text: ColumnElement[Any], words: str) -> ColumnElement[bool]:
    """An accent may be typed as part of its letter or after it, and names are stored as they were typed."""
    spellings = dict.fromkeys([words, *(unicodedata.normalize(form, words) for form in ("NFC", "NFD"))])
    if db.dialect.name == "sqlite":
        patterns = ("".join(_cases(each) or re.sub(r"[*?[]", r"[\g<0>]", each) for each in one) for one in spellings)
        return or_(*(text.bool_op("GLOB")(f"*{pattern}*") for pattern in patterns))
    patterns = ("".join(_cases(each) or re.escape(each) for each in one) for one in spellings)
    return text.regexp_match("|".join(patterns))


def _cases(character: str) -> str | None:
    """A class that GLOB and regular expressions read alike, if the character has other cases."""
    upper = character.upper()
    # Greek has another small sigma for the end of a word.
    forms = {character, character.lower(), upper, upper.lower(), *("ς" if upper == "Σ" else "")}
    single = sorted(form for form in forms if len(form) == 1)
    return f"[{''.join(single)}]" if len(single) > 1 else None
