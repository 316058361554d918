"""What a spreadsheet's cell says: a heading, an external id, a nickname or a number of cards."""

import re
import unicodedata

from engine.room.texts import is_line
from gateway.http.spreadsheet import as_text

MOST_CARDS = 10**9
_MOST_ID_CHARACTERS = 200
_MOST_SHOWN = 40

_FORMULA_TEXT = re.compile(r'="(.*)"')
_ROUNDED = re.compile(r"\d+(?:[.,]\d+)?E\+\d+", re.I)
_FORMATTED = re.compile(r"\d+[.,]0+|\d{1,3}(?:[, \xa0\u202f]\d{3})+(?:\.0+)?")
_ERROR = re.compile(r"#(?:#+|N/A|NAME\?|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL)!)")
_TOTALS = ("total", "totals", "grandtotal", "subtotal", "sum", "合计", "总计", "小计", "汇总")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_WHOLE_NUMBERS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"([1-9]\d{0,2}(?:,\d{3})+)(?:\.0+)?",
        r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?",
        r"(\d{1,3}(?:[ '’]\d{3})+|\d{1,30})(?:[.,]0+)?",
    )
]


class BadCell(Exception):
    """The cause, and how to mend it."""


def heading(cell: str) -> str:
    """Without case, spacing, or a unit in brackets."""
    plain = re.sub(r"\(.*\)|\[.*\]", "", unicodedata.normalize("NFKC", cell))
    return "".join(filter(str.isalnum, plain)).casefold()


def shown(cell: str) -> str:
    """Safe to print on one line of a terminal."""
    return repr(cell[:_MOST_SHOWN] + "…" * (len(cell) > _MOST_SHOWN))


def marked_text(cell: str) -> str | None:
    """What is inside `'0012` or `="0012"`, the two ways to keep a spreadsheet from reading a number."""
    if formula := _FORMULA_TEXT.fullmatch(cell):
        return formula[1]
    return re.sub(r";'(?=[\s\"]*[=+\-@])", ";", cell[1:]) if cell.startswith("'") else None


def read_nickname(cell: str) -> str:
    """An apostrophe is part of the name, unless our export would have put it there."""
    text = marked_text(cell)
    return text if text is not None and (cell.startswith("=") or as_text(text) == cell) else cell


def read_external_id(cell: str) -> str:
    cell = _trimmed(cell)
    marked = marked_text(cell)
    text = cell if marked is None else marked.strip()
    if not text:
        raise BadCell("external_id is empty")
    if not is_line(text, _MOST_ID_CHARACTERS):
        raise BadCell(f"external_id {shown(text)} is not one line of at most {_MOST_ID_CHARACTERS} characters")
    if marked is not None:
        return text
    if _ROUNDED.fullmatch(text) or _FORMATTED.fullmatch(text):
        raise BadCell(f"external_id {shown(text)} was rewritten as a number: export again, with that column as text")
    if _ERROR.fullmatch(text):
        raise BadCell(f"external_id {shown(text)} is a spreadsheet's error")
    if heading(text) in _TOTALS:
        raise BadCell(f"{shown(text)} looks like a row of totals: delete it, or put ' before it if it is an id")
    return text


def read_cards(cell: str) -> int:
    text = _trimmed(unicodedata.normalize("NFKC", cell))
    text = (marked_text(text) or text).removeprefix("+").removesuffix("张").strip()
    if not text:
        raise BadCell("cards is empty: write 0 for none")
    if _AMBIGUOUS.fullmatch(text):
        raise BadCell(f"cards {shown(cell)} may have a decimal point or a thousands separator: write plain digits")
    number = next((found[1] for pattern in _WHOLE_NUMBERS if (found := pattern.fullmatch(text[:100]))), None)
    if number is None:
        cause = "is negative" if re.match(r"[-−(]\d", text) else "is not a whole number in plain digits"
        raise BadCell(f"cards {shown(cell)} {cause}")
    if (cards := int(re.sub(r"\D", "", number))) > MOST_CARDS:
        raise BadCell(f"cards {shown(cell)} is more than {MOST_CARDS:,}")
    return cards


def _trimmed(cell: str) -> str:
    """Text that was pasted from a page or a chat brings invisible marks along."""
    return cell.strip().strip("\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\u202d").strip()
