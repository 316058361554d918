"""A voided hand has no record. Its seed is revealed, so its moves can be found again from what the seats sent."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import orjson

from deploy.drills.checks.evidence import canonical
from deploy.drills.checks.sights import Witness, due_sight
from engine.game import Game, Hand, Json
from engine.moves import Move, read_move
from engine.words import Refusal


class _Path(NamedTuple):
    saved: Json
    moves: tuple[Json, ...]
    seen: dict[int, int]
    """For each witness, how many of its sights the path explains."""
    made: dict[int, int]
    """And how many of its acknowledged moves the path holds."""


def find_moves(game: Game, hand: Hand, witnesses: Mapping[int, Witness], bots: Collection[int]) -> list[Json]:
    """An order of the acknowledged moves, the bots' and the clock's that explains every sight, or else the most.

    Only seats that answer at once leave a choice, and a wrong one ends at the next sight that it cannot explain.
    """
    sent = {seat: [each for each in witness.moves if each.command.acknowledged] for seat, witness in witnesses.items()}
    wanted = sum(len(witness.sights) + len(sent[seat]) for seat, witness in witnesses.items())

    def choices(path: _Path) -> Iterator[tuple[int, Move, int]]:
        hand = game.load(path.saved)
        for seat in hand.waiting():
            if (default := hand.on_clock(seat)) is not None:
                yield seat, default, 0
            if seat in bots:
                yield seat, game.bot(hand.view(seat), hand.legal(seat)), 0
            elif seat in sent and path.made[seat] < len(sent[seat]):
                move, prompt, _ = sent[seat][path.made[seat]]
                if prompt < path.seen[seat]:
                    yield seat, orjson.loads(move), 1

    def due_to_answer(path: _Path, hand: Hand) -> set[int]:
        """Seats whose open decision was answered by a move that the room acknowledged, so it cannot end otherwise."""
        unmade = {seat: sent[seat][path.made[seat] :] for seat in hand.waiting() if seat in sent}
        return {seat for seat, moves in unmade.items() if moves and moves[0][1] < path.seen[seat]}

    def explained(path: _Path) -> int:
        return sum(path.seen.values()) + sum(path.made.values())

    none = dict.fromkeys(witnesses, 0)
    best = _Path(hand.save(), (), _look(hand, witnesses, none), none)
    paths, tried = [best], set[bytes]()
    while paths and explained(best) < wanted:
        path = paths.pop()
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
            longer = _Path(hand.save(), (*path.moves, {"seat": seat, **move}), _look(hand, witnesses, path.seen), made)
            if (key := canonical([longer.saved, *longer.seen.values(), *made.values()])) not in tried:
                tried.add(key)
                paths.append(longer)
                best = max(best, longer, key=explained)
    return list(best.moves)


def _look(hand: Hand, witnesses: Mapping[int, Witness], seen: dict[int, int]) -> dict[int, int]:
    seen = dict(seen)
    for seat, witness in witnesses.items():
        due = due_sight(hand, seat)
        while seen[seat] < len(witness.sights) and witness.sights[seen[seat]].fits(due):
            seen[seat] += 1
    return seen
