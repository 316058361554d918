"""Replays one hand in the engine, and compares it with every frame and every move of its seats."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import orjson

from deploy.drills.checks.matches import canonical
from deploy.drills.checks.observations import Observation, SeatTrace, expected_observation
from deploy.drills.checks.violation import Promise, Violation
from engine.game import Game, Hand, Json
from engine.judge import read_seat_move
from engine.moves import Move, read_move
from engine.words import Refusal


class _Step(NamedTuple):
    due: dict[int, Observation]
    waiting: tuple[int, ...]
    decision: int
    mover: int | None = None
    """Who moved next, with `move`."""
    move: bytes = b""
    by_clock: bool = False
    """The move is what the room would play when the seat's time is up."""
    by_bot: bool = False
    """Auto-play may have made the move."""


def bot_move(game: Game, hand: Hand, seat: int) -> Move:
    return read_move(hand.spell_out(seat, game.bot(hand.view(seat), hand.legal(seat))))


def check_hand(
    game: Game, hand: Hand, seats: int, moves: list[Json], traces: Mapping[int, SeatTrace], auto: Collection[int] | None
) -> Iterator[Violation]:
    """`hand` is freshly dealt, and is left as `moves` leave it.

    `auto` are the moves that the record marks as auto-play's. It is None if any may be, as in a voided hand.
    """
    steps: list[_Step] = []

    def step() -> _Step:
        return _Step({seat: expected_observation(hand, seat) for seat in traces}, tuple(hand.waiting()), hand.decision)

    for index, raw in enumerate(moves):
        try:
            seat, move = read_seat_move(raw, seats)
            before = step()
            by_clock = seat in before.waiting and hand.on_clock(seat) == move
            by_bot = seat in before.waiting and (auto is None or index in auto) and bot_move(game, hand, seat) == move
            hand.apply(seat, move)
        except Refusal as refusal:
            yield Violation("score", f"move {index} of the history is illegal ({refusal.code}): {raw}")
            break
        if index in (auto or ()) and not by_bot:
            yield Violation("auto_play", f"move {index} is marked as the bot's, which would have made another")
        steps.append(before._replace(mover=seat, move=canonical(move), by_clock=by_clock, by_bot=by_bot))
    steps.append(step())
    for seat, trace in traces.items():
        places = _place_observations(steps, seat, trace)
        if len(places) < len(trace.observations):
            yield _mismatch(steps, seat, trace, len(places))
        else:
            yield from _check_moves(steps, seat, trace, places, auto or ())


def _place_observations(steps: list[_Step], seat: int, trace: SeatTrace) -> list[int]:
    """The earliest step for each observation, in rising order, as far as there is one."""
    places: list[int] = []
    at = 0
    for observation in trace.observations:
        while not observation.matches(steps[at].due[seat]):
            if (at := at + 1) == len(steps):
                return places
        places.append(at)
    return places


def _mismatch(steps: list[_Step], seat: int, trace: SeatTrace, index: int) -> Violation:
    observation, expected = trace.observations[index], [step.due[seat] for step in steps]
    view, views = orjson.loads(observation.view), [orjson.loads(due.view) for due in expected]
    promise: Promise
    if any(observation.matches(due) for due in expected):
        promise, what = "one_past", "an earlier step than the frame before it"
    elif any(observation.view == due.view for due in expected):
        promise, what = "secrecy", "moves or events that were not this seat's to see"
    elif extra := [key for key in view if key != "summary" and all(key not in each for each in views)]:
        promise, what = "secrecy", f"{', '.join(extra)}, which the seat's view never has"
    else:
        nearest = min(([key for key in {**each, **view} if each.get(key) != view.get(key)] for each in views), key=len)
        promise, what = "kept", f"a view that no step of the history gives; the nearest differs in {', '.join(nearest)}"
    frame = "the frame with seq" if seat >= 0 else "a spectator's frame"
    return Violation(promise, f"{frame} {trace.seqs[index]} shows {what}", player=trace.player)


def _check_moves(
    steps: list[_Step], seat: int, trace: SeatTrace, places: list[int], auto: Collection[int]
) -> Iterator[Violation]:
    claimed: set[int] = set()
    refused: set[int] = set()
    for move, prompt, command in trace.moves:
        at = _answered_at(steps, seat, places[prompt])
        if at is not None and steps[at].move == move and at not in claimed:
            (refused if command.refused else claimed).add(at)
        elif command.acknowledged:
            yield Violation("kept", f"acknowledged, but not in the history: {command.body}", player=trace.player)
    for at, step in enumerate(steps):
        if at in claimed and at in auto:
            yield Violation("auto_play", f"move {at} is marked as the bot's, and its seat made it", player=trace.player)
        elif step.mover == seat and at not in claimed and not (step.by_clock or step.by_bot):
            promise: Promise = "refused" if at in refused else "kept"
            why = "was refused" if at in refused else "its seat did not send"
            yield Violation(promise, f"move {at} of the history is one that {why}", player=trace.player)


def _answered_at(steps: list[_Step], seat: int, start: int) -> int | None:
    """The step at which the seat answered the decision that was open to it at `start`."""
    for at in range(start, len(steps)):
        if seat not in steps[at].waiting or steps[at].decision != steps[start].decision:
            break
        if steps[at].mover == seat:
            return at
    return None
