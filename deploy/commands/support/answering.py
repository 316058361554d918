"""One line of JSON for each record in some files, as soon as the record has been read."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import typer

from deploy.commands.support.records import read_records
from engine.game import Json

Answers = Callable[[object], Iterator[tuple[str, Json]]]
"""The answers to one record. Each comes with words that say which part of it is meant."""


def answer_files(command: str, files: list[Path] | None, answers: Answers) -> None:
    """Exits with 1 if any could not be read to its end."""
    all_read = True
    for path in files or [Path("-")]:
        if str(path) == "-":
            all_read &= _answer_all(cast(io.BufferedIOBase, sys.stdin.buffer), "", answers)
            continue
        try:
            stream = path.open("rb")
        except OSError as error:
            typer.echo(f"paizhuo {command}: cannot read {str(path)!r}: {error.strerror}", err=True)
            all_read = False
            continue
        with stream:
            all_read &= _answer_all(stream, f"{path}, ", answers)
    if not all_read:
        raise typer.Exit(1)


def _answer_all(stream: io.BufferedIOBase, source: str, answers: Answers) -> bool:
    """Whether the stream was read to its end."""
    for entry in read_records(stream):
        unread: Json = {"error": entry.problem, "code": "bad_json"}
        for place, answer in answers(entry.record) if entry.problem is None else [("", unread)]:
            if "error" in answer:
                answer["error"] = f"{source}line {entry.line}: {place}{answer['error']}"
            # UTF-8 whatever the locale. A file name's undecodable bytes come out as JSON escapes.
            sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
            sys.stdout.buffer.flush()
        if entry.gives_up:
            return False
    return True
