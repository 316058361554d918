"""A voided hand has no record. Its seed is revealed, so its moves can be found again from what the seats sent."""

from collections.abc import Collection, Iterator, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

import orjson

from deploy.drills.checks.hands import bot_move
from deploy.drills.checks.matches import canonical
from deploy.drills.checks.observations import SeatTrace, expected_observation
from engine.game import Game, Hand, Json
from engine.moves import Move, read_move
from engine.words import Refusal


class _Path(NamedTuple):
    saved: Json
    moves: tuple[Json, ...]
    seen: dict[int, int]
    """For each seat, how many of its observations the path explains."""
    made: dict[int, int]
    """For each seat, how many of its acknowledged moves the path holds."""


def find_moves(game: Game, hand: Hand, traces: Mapping[int, SeatTrace], bots: Collection[int]) -> list[Json]:
    """Searches for the order of acknowledged, bot and timeout moves that explains the most observations.

    `bots` are the seats that a bot may play. The search goes on from the shortest of the paths that explain most, so a
    wrong branch is given up at the next observation.
    """
    sent = {seat: [each for each in trace.moves if each.command.acknowledged] for seat, trace in traces.items()}
    wanted = sum(len(trace.observations) + len(sent[seat]) for seat, trace in traces.items())

    def choices(path: _Path) -> Iterator[tuple[int, Move, int]]:
        hand = game.load(path.saved)
        for seat in hand.waiting():
            if (default := hand.on_clock(seat)) is not None:
                yield seat, default, 0
            if seat in bots:
                yield seat, bot_move(game, hand, seat), 0
            if seat in sent and path.made[seat] < len(sent[seat]):
                move, prompt, _ = sent[seat][path.made[seat]]
                if prompt < path.seen[seat]:
                    yield seat, orjson.loads(move), 1

    def due_to_answer(path: _Path, hand: Hand) -> set[int]:
        """Seats whose open decision was answered by a move that the room acknowledged, so it cannot end otherwise."""
        unmade = {seat: sent[seat][path.made[seat] :] for seat in hand.waiting() if seat in sent}
        return {seat for seat, moves in unmade.items() if moves and moves[0][1] < path.seen[seat]}

    def explained(path: _Path) -> int:
        return sum(path.seen.values()) + sum(path.made.values())

    none = dict.fromkeys(traces, 0)
    best = _Path(hand.save(), (), _advance(hand, traces, none), none)
    paths, tried = [(0, 0, 0, best)], set[bytes]()
    while paths and explained(best) < wanted:
        path = heappop(paths)[-1]
        for seat, move, own in choices(path):
            hand = game.load(path.saved)
            decision, owing = hand.decision, due_to_answer(path, hand) - ({seat} if own else set())
            try:
                hand.apply(seat, read_move(move))
            except Refusal:
                continue
            if owing and (hand.decision != decision or not owing <= set(hand.waiting())):
                continue
            made = {**path.made, seat: path.made[seat] + 1} if own else path.made
            longer = _Path(hand.save(), (*path.moves, {"seat": seat, **move}), _advance(hand, traces, path.seen), made)
            if (key := canonical([longer.saved, *longer.seen.values(), *made.values()])) not in tried:
                tried.add(key)
                heappush(paths, (-explained(longer), len(longer.moves), len(tried), longer))
                best = max(best, longer, key=explained)
    return list(best.moves)


def _advance(hand: Hand, traces: Mapping[int, SeatTrace], seen: dict[int, int]) -> dict[int, int]:
    seen = dict(seen)
    for seat, trace in traces.items():
        due = expected_observation(hand, seat)
        while seen[seat] < len(trace.observations) and trace.observations[seen[seat]].matches(due):
            seen[seat] += 1
    return seen
