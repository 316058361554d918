"""`paizhuo verify`: was each hand dealt as promised, and scored by the rules? It needs no cluster."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, cast

import typer

from deploy.commands.support.records import read_records
from engine.verify import Finding
from engine.verify import verify as verify_record


def verify(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files of finished hands or matches; none or - is standard input.")
    ] = None,
) -> None:
    """Rebuild each hand's deal from its seed and entropy, and check its commitment and result. A mismatch exits 1."""
    if not all([_verify_file(path) for path in files or [Path("-")]]):  # noqa: C419 - every file gets its answer
        raise typer.Exit(1)


def _verify_file(path: Path) -> bool:
    piped = str(path) == "-"
    try:
        opened = nullcontext(cast(io.BufferedIOBase, sys.stdin.buffer)) if piped else path.open("rb")
    except OSError as error:
        typer.echo(f"paizhuo verify: cannot read {str(path)!r}: {error.strerror}", err=True)
        return False
    found, sound = False, True
    with opened as stream:
        for entry in read_records(stream):
            findings = verify_record(entry.record) if entry.problem is None else [Finding("record", [entry.problem])]
            for finding in findings:
                _show(finding, f"line {entry.line}" if piped else f"{path}, line {entry.line}")
                found, sound = True, sound and not finding.mismatches
    if not found:
        typer.echo(f"paizhuo verify: {'standard input' if piped else repr(str(path))} has no records", err=True)
    return found and sound


def _show(finding: Finding, place: str) -> None:
    lines = [f"FAILED  {finding.subject} ({place}): {mismatch}" for mismatch in finding.mismatches]
    for line in lines or [f"ok      {finding.subject}: {finding.proved}"]:
        # UTF-8 whatever the locale, as the judge writes.
        sys.stdout.buffer.write(line.encode(errors="backslashreplace") + b"\n")
    sys.stdout.buffer.flush()
