"""`paizhuo advise`: a move, and the value of every choice, for each recorded position. It needs no cluster."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.commands.support.answering import answer_files
from engine.game import Json
from engine.judge import is_match, judge
from engine.search import review
from engine.search.advice import finish, knowledge_at_end
from engine.words import BadSetup, Refusal, Text


class Level(StrEnum):
    NORMAL = "normal"
    STRONG = "strong"


def advise(
    files: Annotated[list[Path] | None, typer.Argument(help="Files of records; none or - is standard input.")] = None,
    level: Annotated[Level, typer.Option(help="normal is the hint's move, at once and without values.")] = Level.STRONG,
    whole: Annotated[bool, typer.Option("--review", help="Review all of the seat's moves in a finished hand.")] = False,
) -> None:
    """Say what a record's `seat` should do after its last move, from what that seat has seen."""
    if whole and level is Level.NORMAL:
        raise typer.BadParameter("a review is always made at the strong level", param_hint="--level")
    answer_files("advise", files, lambda given: iter([("", _answer(given, level, whole))]))


def _answer(record: object, level: Level, whole: bool) -> Json:
    if is_match(record):
        return {"error": "This is a whole match; give one of its `hands`, with a `seat`", "code": "bad_record"}
    if "legal" not in (judged := judge(record)):
        return judged
    assert isinstance(record, dict)
    try:
        seat = _seat_of(record, judged["legal"])
        if not whole:
            return _advice(record, seat, level)
        if judged["result"] is None:
            raise Refusal("hand_unfinished", Text("这一局还没打完", "Only a finished hand can be reviewed"))
        return finish(review.review({**record, "result": judged["result"]}, seat))
    except Refusal as refused:
        return {"error": refused.text.en, "code": refused.code}


def _seat_of(record: Json, legal: list[Json]) -> int:
    """It may be left out where only one seat has a move."""
    seats, waiting = len(record["deal"]["hands"]), {move["seat"] for move in legal}
    seat = record.get("seat", waiting.pop() if len(waiting) == 1 else None)
    if type(seat) is not int or not 0 <= seat < seats:
        raise BadSetup("bad_seat", Text("座位号不对", f"The record needs a `seat`, from 0 to {seats - 1}"))
    return seat


def _advice(record: Json, seat: int, level: Level) -> Json:
    game, known = knowledge_at_end(record, seat)
    if level is Level.NORMAL:
        return {"move": game.bot(known.view, known.legal), "values": []}
    return finish(review.advise(game, known))
