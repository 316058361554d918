"""One hand, played again by the engine, against every frame that its seats got and every move that they sent."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import orjson

from deploy.drills.checks.evidence import Promise, Violation, canonical
from deploy.drills.checks.sights import Sight, Witness, due_sight
from engine.game import Hand, Json
from engine.judge import read_seat_move
from engine.words import Refusal


class _Step(NamedTuple):
    due: dict[int, Sight]
    waiting: tuple[int, ...]
    decision: int
    mover: int | None = None
    """Who moved next, with `move`."""
    move: bytes = b""
    by_clock: bool = False
    """The move is what the room would play when the seat's time is up."""


def check_hand(hand: Hand, seats: int, moves: list[Json], witnesses: Mapping[int, Witness]) -> Iterator[Violation]:
    """`hand` is freshly dealt, and is left as `moves` leave it."""
    steps: list[_Step] = []

    def step() -> _Step:
        return _Step({seat: due_sight(hand, seat) for seat in witnesses}, tuple(hand.waiting()), hand.decision)

    for index, raw in enumerate(moves):
        try:
            seat, move = read_seat_move(raw, seats)
            before = step()
            by_clock = seat in before.waiting and hand.on_clock(seat) == move
            hand.apply(seat, move)
        except Refusal as refusal:
            yield Violation("score", f"move {index} of the history is illegal ({refusal.code}): {raw}")
            break
        steps.append(before._replace(mover=seat, move=canonical(move), by_clock=by_clock))
    steps.append(step())
    for seat, witness in witnesses.items():
        places = _place_sights(steps, seat, witness)
        if len(places) < len(witness.sights):
            yield _misfit(steps, seat, witness, len(places))
        else:
            yield from _check_moves(steps, seat, witness, places)


def _place_sights(steps: list[_Step], seat: int, witness: Witness) -> list[int]:
    """The earliest step for each sight, in rising order, as far as there is one."""
    places: list[int] = []
    at = 0
    for sight in witness.sights:
        while not sight.fits(steps[at].due[seat]):
            if (at := at + 1) == len(steps):
                return places
        places.append(at)
    return places


def _misfit(steps: list[_Step], seat: int, witness: Witness, index: int) -> Violation:
    sight, dues = witness.sights[index], [step.due[seat] for step in steps]
    view, views = orjson.loads(sight.view), [orjson.loads(due.view) for due in dues]
    promise: Promise
    if any(sight.fits(due) for due in dues):
        promise, what = "one_past", "an earlier step than the frame before it"
    elif any(sight.view == due.view for due in dues):
        promise, what = "secrecy", "moves or events that were not this seat's to see"
    elif strange := [key for key in view if key != "summary" and all(key not in each for each in views)]:
        promise, what = "secrecy", f"{', '.join(strange)}, which the seat's view never has"
    else:
        nearest = min(([key for key in {**each, **view} if each.get(key) != view.get(key)] for each in views), key=len)
        promise, what = "kept", f"a view that no step of the history gives; the nearest differs in {', '.join(nearest)}"
    return Violation(promise, f"the frame with seq {witness.seqs[index]} shows {what}", player=witness.player)


def _check_moves(steps: list[_Step], seat: int, witness: Witness, places: list[int]) -> Iterator[Violation]:
    claimed: set[int] = set()
    refused: set[int] = set()
    for move, prompt, command in witness.moves:
        at = _answered_at(steps, seat, places[prompt])
        if at is not None and steps[at].move == move and at not in claimed:
            (refused if command.refused else claimed).add(at)
        elif command.acknowledged:
            yield Violation("kept", f"acknowledged, but not in the history: {command.body}", player=witness.player)
    for at, step in enumerate(steps):
        if step.mover == seat and at not in claimed and not step.by_clock:
            promise: Promise = "refused" if at in refused else "kept"
            why = "was refused" if at in refused else "its seat did not send"
            yield Violation(promise, f"move {at} of the history is one that {why}", player=witness.player)


def _answered_at(steps: list[_Step], seat: int, start: int) -> int | None:
    """The step at which the seat answered the decision that was open to it at `start`."""
    for at in range(start, len(steps)):
        if seat not in steps[at].waiting or steps[at].decision != steps[start].decision:
            break
        if steps[at].mover == seat:
            return at
    return None
