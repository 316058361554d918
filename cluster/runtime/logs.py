"""Logs as JSON lines. What a call passes as `extra`, such as `room` and `shard`, becomes fields."""

import logging
import os
import re
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler
from pathlib import Path

import orjson

MOST_LOG_BYTES = 20 * 2**20
"""A full file replaces the previous one, so logs take at most about twice this."""

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_ENGINE = f"{Path(__file__).parents[2] / 'engine'}{os.sep}"
# aiohttp quotes a malformed request's header in its error.
_CREDENTIALS = re.compile(r"(?i)(bearer|authorization:)[^\n]*")


def log_path(data: Path) -> Path:
    return data / "logs" / "paizhuo.log"


def start_logging(role: str, data: Path | None = None) -> None:
    """Log to the data folder, in the one file that all of this machine's processes share, or else to stderr."""
    handler = logging.StreamHandler() if data is None else SharedFileHandler(log_path(data))
    handler.setFormatter(JsonFormatter(role))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("alembic").setLevel(logging.WARNING)


class JsonFormatter(logging.Formatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "role": self._role,
            "pid": record.process,
            "logger": record.name,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD_ATTRIBUTES},
        }
        if record.exc_info and record.exc_info[1] is not None:
            line["traceback"] = _traceback_without_secrets(record.exc_info[1])
        try:
            return orjson.dumps(line, default=str).decode()
        except TypeError:
            # Lone surrogates, huge numbers or odd keys: the line is still worth having.
            escaped = {key: str(value).encode(errors="backslashreplace").decode() for key, value in line.items()}
            return orjson.dumps(escaped).decode()


def _traceback_without_secrets(error: BaseException) -> str:
    """The message of an error that came out of the rules may name hidden cards, and is left out."""
    told = "".join(traceback.format_exception(error)).rstrip()
    if f'File "{_ENGINE}' not in told:
        return _CREDENTIALS.sub(r"\1 (left out)", told)
    cause = error.__cause__ or error.__context__
    earlier = "" if cause is None else f"{_traceback_without_secrets(cause)}\n\n"
    return f"{earlier}{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"


class SharedFileHandler(WatchedFileHandler):
    """Many processes append to one file. It takes no lock, which a frozen process would keep."""

    def __init__(self, path: Path, most_bytes: int = MOST_LOG_BYTES) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(path, encoding="utf-8")
        self._most_bytes = most_bytes

    def emit(self, record: logging.LogRecord) -> None:
        # A full disk or a deleted folder must not fail the work that is being logged.
        with suppress(OSError):
            super().emit(record)
            if os.stat(self.baseFilename).st_size >= self._most_bytes:
                os.replace(self.baseFilename, f"{self.baseFilename}.1")
