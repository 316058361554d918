"""`paizhuo judge`: one line of JSON for each recorded hand. It needs no cluster."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from deploy.commands.support.answering import answer_files
from engine.game import Json
from engine.judge import is_match
from engine.judge import judge as judge_record


def judge(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files of hands or matches; none or - is standard input.")
    ] = None,
) -> None:
    """Play recorded hands through the rules, and print each one's legal moves, result or first illegal move."""
    answer_files("judge", files, _answers)


def _answers(given: object) -> Iterator[tuple[str, Json]]:
    """One answer for a record, or one for each hand of a match. Each comes with the words that say which hand."""
    if not is_match(given):
        yield "", judge_record(given)
    elif given["hands"] == []:
        yield "", {"error": "The match has no finished hands", "code": "bad_record"}
    elif not isinstance(given["hands"], list) or not any(isinstance(hand, dict) for hand in given["hands"]):
        # Not a match after all, but a record whose cards were put beside `deal` instead of in it.
        yield "", judge_record(given)
    else:
        for number, record in enumerate(given["hands"], 1):
            yield f"hand {number}: ", judge_record(record)
