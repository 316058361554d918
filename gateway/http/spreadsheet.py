"""CSV that a spreadsheet opens rightly: UTF-8 with its mark, and text that it cannot take for anything else."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

UTF8_MARK = b"\xef\xbb\xbf"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = re.compile(r"[\s\"]*[=+\-@'#]|.*;[\s\"]*[=+\-@]")
_VALUE = re.compile(rf"true|false|(?=.*\d)(?:[\d\s.,:/%$¥€£()+\-年月日时分秒]|(?<=[\d.])[et]|[ap]m?$|{_MONTH})+", re.I)


def rows_as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue().encode()


def as_text(text: str | None) -> str:
    """An apostrophe goes before what would be run as a formula, or read as a number, a date or a truth value."""
    plain = unicodedata.normalize("NFKC", text or "")
    if _FORMULA.match(plain) or _VALUE.fullmatch(plain):
        # Where the list separator is a semicolon, one would start a new cell.
        return "'" + re.sub(r";(?=[\s\"]*[=+\-@])", ";'", text or "")
    return text or ""
