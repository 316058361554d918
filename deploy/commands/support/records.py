"""Reads records from JSON: one per line, pretty-printed, one after another, or in an array.

The `json` module detects the encoding and does all the parsing. Nothing is repaired. This module decides only when
enough lines have arrived to parse, and at which line to go on after an error.
"""

import codecs
import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_CHUNK_BYTES = 1 << 18
# Joining files leaves their byte order marks, and sometimes a Ctrl-Z, between the records.
_GAP = re.compile(r"(?:[^\S\n]|[\ufeff\x1a])*")
_DECODER = json.JSONDecoder()
_UNFINISHED = "it ends before the record does"


@dataclass(frozen=True, slots=True)
class Entry:
    """A record, or the reason why none could be read."""

    line: int
    record: object = None
    problem: str | None = None


class _NotJson(Exception):
    """`row` and `column` count from 0 within the lines that were parsed."""

    def __init__(self, problem: str, row: int = 0, column: int = 0, unfinished: bool = False) -> None:
        super().__init__(problem)
        self.problem, self.row, self.column, self.unfinished = problem, row, column, unfinished


class _Lines:
    """The lines that have arrived and are not used up yet. `number` is that of the first."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._batches = _batches_of_lines(stream)
        self.pending: deque[str] = deque()
        self.number = 1

    def read_more(self) -> bool:
        batch = next(self._batches, [])
        self.pending += batch
        return bool(batch)

    def drop(self, count: int) -> None:
        for _ in range(count):
            self.pending.popleft()
        self.number += count

    def skip(self, unwanted: Callable[[str], object]) -> bool:
        """Drop lines up to the first that is wanted. False if the input ends before one."""
        while self.pending or self.read_more():
            if not unwanted(self.pending[0]):
                return True
            self.drop(1)
        return False


def read_records(stream: io.BufferedIOBase) -> Iterator[Entry]:
    """Each entry as soon as its last line has arrived."""
    lines, one_per_line = _Lines(stream), False
    while lines.skip(_GAP.fullmatch):
        try:
            values, count = _next_values(lines, one_per_line)
        except _NotJson as error:
            yield from _report_and_skip(lines, error)
            continue
        yield from (Entry(lines.number, record) for value in values for record in _unpacked(value))
        lines.drop(count)
        one_per_line = count == 1


def _batches_of_lines(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """All the whole lines of each read at once, so that a long record is not parsed again for every line."""
    chunk = stream.read1(_CHUNK_BYTES)
    # Four bytes tell the encoding, but a sender may be waiting for the answer to a shorter line.
    while len(chunk) < 4 and not chunk.endswith(b"\n") and (more := stream.read1(_CHUNK_BYTES)):
        chunk += more
    # The rules read only ASCII, so a player's name that cannot be decoded does no harm.
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(json.detect_encoding(chunk))("replace"), True)
    rest = ""
    while chunk:
        *whole, rest = (rest + decoder.decode(chunk)).split("\n")
        if whole:
            yield whole
        chunk = stream.read1(_CHUNK_BYTES)
    yield (rest + decoder.decode(b"", final=True)).split("\n")


def _next_values(lines: _Lines, one_per_line: bool) -> tuple[list[object], int]:
    """The values that begin on the first pending line, and how many lines they take."""
    first = lines.pending[0]
    try:
        return _parse([first])
    except _NotJson as error:
        # Among JSON lines the sender may be waiting, so a line that is cut short gets its answer at once, unless it
        # ends as the first line of a pretty-printed record does.
        if not error.unfinished or (one_per_line and not first.rstrip().endswith(("{", "[", ","))):
            raise
    while True:
        try:
            return _parse(lines.pending)
        except _NotJson as error:
            if not error.unfinished or not lines.read_more():
                raise


def _parse(lines: Sequence[str]) -> tuple[list[object], int]:
    """Parse values until one ends at the end of a line. Returns them, and the number of lines used."""
    text = "\n".join(lines).rstrip()
    values, position = [], _after_gap(text, 0)
    try:
        while True:
            value, position = _DECODER.raw_decode(text, position)
            values.append(value)
            position = _after_gap(text, position)
            if position == len(text) or text[position] == "\n":
                return values, text.count("\n", 0, position) + 1
            if text[position] not in "{[":
                raise json.JSONDecodeError("Extra text after the record", text, position)
    except json.JSONDecodeError as error:
        unfinished = error.pos == len(text)
        cause = _UNFINISHED if unfinished else re.sub("( starting)? at$", "", error.msg)
        problem = f"Not valid JSON at column {error.colno}: {cause}"
        raise _NotJson(problem, error.lineno - 1, error.colno - 1, unfinished) from None
    except RecursionError:
        raise _NotJson("The JSON is nested too deeply") from None
    except ValueError:
        raise _NotJson("A number has too many digits") from None


def _report_and_skip(lines: _Lines, error: _NotJson) -> Iterator[Entry]:
    """Give one entry for the broken record, and drop its lines."""
    read = list(lines.pending)[: error.row + 1] if error.row else [lines.pending[0]]
    indent = _after_gap(read[0], 0)

    def is_inside(line: str) -> bool:
        """Whether a line looks like a later line of a pretty-printed record."""
        bare = line.strip()
        return not bare or _after_gap(line, 0) > indent or bare.startswith(('"', "}", "]")) or bare.endswith(",")

    # A record that was cut short makes the parser run on into the next one, which must not be lost.
    for row, line in enumerate(read[1:], 1):
        stopped_at_its_start = (row, _after_gap(line, 0)) == (error.row, error.column)
        if not is_inside(line) and (stopped_at_its_start or _is_whole_object(line)):
            last = max(earlier for earlier in range(row) if read[earlier].strip())
            column = len(read[last].rstrip()) + 1
            yield Entry(lines.number + last, problem=f"Not valid JSON at column {column}: {_UNFINISHED}")
            lines.drop(row)
            return
    yield Entry(lines.number + error.row, problem=error.problem)
    lines.drop(len(read))
    if error.row:
        lines.skip(is_inside)


def _is_whole_object(line: str) -> bool:
    try:
        return isinstance(_parse([line])[0][0], dict)
    except _NotJson:
        return False


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unpacked(value: object) -> list[object]:
    """An array of records stands for its items. Any other value is one record, however bad."""
    return value if isinstance(value, list) and any(isinstance(item, dict) for item in value) else [value]
