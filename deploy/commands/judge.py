"""`paizhuo judge`: one answer a line for each record. It needs no cluster."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated, cast

import typer

from deploy.commands.support.records import Entry, read_records
from engine.game import Json
from engine.judge import judge as judge_record


def judge(
    files: Annotated[list[Path] | None, typer.Argument(help="Files of records; none or - is standard input.")] = None,
) -> None:
    """Play recorded hands through the rules, and print each one's legal moves, result or first illegal move."""
    all_read = True
    for path in files or [Path("-")]:
        if str(path) == "-":
            _answer_all(cast(io.BufferedIOBase, sys.stdin.buffer), "")
            continue
        try:
            stream = path.open("rb")
        except OSError as error:
            typer.echo(f"paizhuo judge: cannot read {str(path)!r}: {error.strerror}", err=True)
            all_read = False
            continue
        with stream:
            _answer_all(stream, f"{path}, ")
    if not all_read:
        raise typer.Exit(1)


def _answer_all(stream: io.BufferedIOBase, source: str) -> None:
    for entry in read_records(stream):
        answer = _answer(entry)
        if "error" in answer:
            answer["error"] = f"{source}line {entry.line}: {answer['error']}"
        # UTF-8 whatever the locale. A file name's undecodable bytes come out as JSON escapes.
        sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
        sys.stdout.buffer.flush()


def _answer(entry: Entry) -> Json:
    if entry.problem is not None:
        return {"error": entry.problem, "code": "bad_json"}
    return judge_record(entry.record)
