"""Reads records from JSON as people save it: one a line, pretty-printed or in an array, in any Unicode encoding."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_CHUNK_BYTES = 65536
_WIDE_ENCODINGS = (
    ("utf-32-le", re.compile(rb"\xff\xfe\0\0|[^\0]\0\0\0")),
    ("utf-32-be", re.compile(rb"\0\0\xfe\xff|\0\0\0[^\0]")),
    ("utf-16-le", re.compile(rb"\xff\xfe[^\0]*\0|[^\0]\0[^\0]\0")),
    ("utf-16-be", re.compile(rb"\xfe\xff[^\0]*\0|\0[^\0]\0[^\0]")),
)
# A byte order mark starts any line where files were joined, and DOS tools end a file with Ctrl-Z.
_FILE_MARKS = "\ufeff\x1a"
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+("?)')
_GAP = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True, slots=True)
class Entry:
    """A record, or the reason why none could be read."""

    line: int
    record: object = None
    problem: str | None = None


def read_records(stream: io.BufferedIOBase) -> Iterator[Entry]:
    """Each entry as soon as its last line has arrived."""
    return _entries(_lines(stream))


def _lines(stream: io.BufferedIOBase) -> Iterator[str]:
    chunk = stream.read1(_CHUNK_BYTES)
    # Four bytes tell the encoding, but a sender may be waiting for the answer to a shorter line.
    while len(chunk) < 4 and not chunk.endswith(b"\n") and (more := stream.read1(_CHUNK_BYTES)):
        chunk += more
    encoding = next((name for name, start in _WIDE_ENCODINGS if start.match(chunk)), "utf-8")
    # All that the judge reads is ASCII, so a name saved in a legacy encoding does no harm.
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    unfinished: list[str] = []
    while chunk:
        *ends, rest = decoder.decode(chunk).split("\n")
        for end in ends:
            yield "".join([*unfinished, end])
            unfinished.clear()
        unfinished.append(rest)
        chunk = stream.read1(_CHUNK_BYTES)
    yield "".join([*unfinished, decoder.decode(b"", final=True)])


@dataclass(slots=True)
class _Block:
    """Lines that may be one JSON value, with their numbers."""

    lines: list[tuple[int, str]] = field(default_factory=list)
    depth: int = 0

    def add(self, number: int, line: str) -> None:
        self.lines.append((number, line))
        bare = _STRING.sub("", line)
        self.depth += bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")
        # A string without its closing quote is beyond mending by any later line.
        if not all(_STRING.findall(line)):
            self.depth = 0

    def is_pretty(self) -> bool:
        return len(self.lines) > 1 and self.lines[1][1].startswith((" ", "\t", '"'))

    def ends_before(self, line: str) -> bool:
        """Whether the line starts something new, so that this block was cut short."""
        if self.lines[0][1].lstrip().startswith("{") and _is_record(line):
            return True
        if not line.startswith(("{", "[")):
            return False
        indented = len(self.lines) > 1 and self.lines[1][1][0].isspace()
        return indented or not self.lines[-1][1].endswith((",", "[", ":"))

    def entries(self) -> list[Entry]:
        entries = _parse(self.lines)
        if entries[0].problem is None or len(self.lines) == 1 or self.is_pretty():
            return entries
        return [entry for line in self.lines for entry in _parse([line])]


def _entries(lines: Iterable[str]) -> Iterator[Entry]:
    block = _Block()
    one_a_line = in_broken_record = False
    for number, raw in enumerate(lines, 1):
        line = raw.strip(_FILE_MARKS).rstrip()
        if not line or (in_broken_record and line.startswith((" ", "\t", "}", "]")) and not _is_record(line)):
            continue
        if block.lines and block.ends_before(line):
            yield from block.entries()
            block = _Block()
        block.add(number, line)
        in_broken_record = False
        # Among JSON lines a cut line is answered at once, unless it ends as a pretty-printer's first line would.
        cut_line = one_a_line and len(block.lines) == 1 and not line.endswith(("{", "[", ","))
        if block.depth <= 0 or cut_line or not block.lines[0][1].lstrip().startswith(("{", "[")):
            entries = block.entries()
            yield from entries
            one_a_line = len(block.lines) == 1
            in_broken_record = block.is_pretty() and entries[0].problem is not None
            block = _Block()
    if block.lines:
        yield from block.entries()


def _is_record(line: str) -> bool:
    if '"game"' not in line:
        return False
    record = _parse([(0, line)])[0].record
    return isinstance(record, dict) and "game" in record


def _parse(lines: list[tuple[int, str]]) -> list[Entry]:
    """The records in these lines, or a single entry that says what is wrong with them."""
    first = lines[0][0]
    text = "\n".join(line for _, line in lines)
    try:
        values = _values(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if error.pos == len(text):
            cause = "it ends before the record does"
        return [Entry(lines[error.lineno - 1][0], problem=f"Not valid JSON at column {error.colno}: {cause}")]
    except RecursionError:
        return [Entry(first, problem="The JSON is nested too deeply")]
    except ValueError:
        return [Entry(first, problem="A number has too many digits")]
    return [Entry(first, record) for value in values for record in _unpacked(value)]


def _values(text: str) -> list[object]:
    """The first value, and any objects that follow an object."""
    values: list[object] = []
    position = len(text) - len(text.lstrip())
    while position < len(text):
        if values and not (isinstance(values[-1], dict) and text[position] == "{"):
            raise json.JSONDecodeError("Extra text after the record", text, position)
        value, position = _DECODER.raw_decode(text, position)
        values.append(value)
        if gap := _GAP.match(text, position):
            position = gap.end()
    return values


def _unpacked(value: object) -> list[object]:
    """An array of records stands for its items. Any other value is one record, however bad."""
    return value if isinstance(value, list) and any(isinstance(item, dict) for item in value) else [value]
