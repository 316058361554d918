"""Every play that some cards can make, before any duty narrows the choice."""

from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from engine.laomazi.cards import ABOVE, ACE, ONE, RUN_RANKS, at_least, bomb_ranks, ranks_in
from engine.laomazi.patterns import (
    BOMB,
    PAIR,
    PAIR_RUN,
    PLANE_PAIRS,
    SHORT_FINISH,
    SHORTEST_PAIR_RUN,
    SHORTEST_STRAIGHT,
    SINGLE,
    STRAIGHT,
    TRIPLE_PAIR,
    Play,
    play_of,
)
from engine.moves import Move

_BOMBS = tuple(play_of(ONE[rank] * (3 if rank == ACE else 4)).move for rank in range(ACE + 1))


def leads(held: int) -> list[Move]:
    """What may open a round."""
    ones, twos = at_least(held, 1), at_least(held, 2)
    moves = [
        *_sets(ones, 1),
        *_sets(twos, 2),
        *_bare_runs(ones & RUN_RANKS, 1, SHORTEST_STRAIGHT),
        *_bare_runs(twos & RUN_RANKS, 2, SHORTEST_PAIR_RUN),
    ]
    if threes := at_least(held, 3):
        for body, length in runs(threes & RUN_RANKS, 1):
            moves += _with_single_kickers(held, body, length)
            moves += _with_pair_kickers(held, body, length)
        with suppress(ValueError):
            if (whole := play_of(held)).shape == SHORT_FINISH:
                moves.append(whole.move)
        moves += _bombs(bomb_ranks(held))
    return moves


def answers(held: int, table: Play) -> list[Move]:
    """What beats the table: its own shape from low to high, then the bombs."""
    shape, bombs = table.shape, bomb_ranks(held)
    # A run of the same length ends higher exactly when it starts higher.
    higher = ABOVE[table.top - table.length + 1]
    if shape == SINGLE:
        moves = [*_sets(at_least(held, 1) & higher, 1)]
    elif shape == PAIR:
        moves = [*_sets(at_least(held, 2) & higher, 2)]
    elif shape == BOMB:
        return _bombs(bombs & higher)
    elif shape in (STRAIGHT, PAIR_RUN):
        copies = 1 if shape == STRAIGHT else 2
        bodies = runs(at_least(held, copies) & higher & RUN_RANKS, table.length)
        moves = [play_of(body * copies).move for body, length in bodies if length == table.length]
    else:
        with_kickers = _with_pair_kickers if shape in (TRIPLE_PAIR, PLANE_PAIRS) else _with_single_kickers
        bodies = runs(at_least(held, 3) & higher & RUN_RANKS, table.length)
        moves = [move for body, length in bodies if length == table.length for move in with_kickers(held, body, length)]
    return moves + _bombs(bombs) if bombs else moves


@lru_cache(maxsize=8192)
def runs(rank_set: int, shortest: int) -> tuple[tuple[int, int], ...]:
    """Each stretch of at least `shortest` consecutive ranks, as a rank set and its length."""
    found = []
    for low in ranks_in(rank_set):
        body, length, step = 0, 0, ONE[low]
        while rank_set & step:
            body, length, step = body + step, length + 1, step << 4
            if length >= shortest:
                found.append((body, length))
    return tuple(found)


@lru_cache(maxsize=16384)
def _sets(rank_set: int, copies: int) -> tuple[Move, ...]:
    return tuple([play_of(ONE[rank] * copies).move for rank in ranks_in(rank_set)])


@lru_cache(maxsize=4096)
def _bare_runs(rank_set: int, copies: int, shortest: int) -> tuple[Move, ...]:
    return tuple([play_of(body * copies).move for body, _ in runs(rank_set, shortest)])


def _bombs(rank_set: int) -> list[Move]:
    return [_BOMBS[rank] for rank in ranks_in(rank_set)]


def _with_single_kickers(held: int, body: int, length: int) -> list[Move]:
    spare = [ONE[rank] for rank in ranks_in(at_least(held, 1) & ~body)]
    if length > 1:
        twice = [ONE[rank] for rank in ranks_in(at_least(held, 2) & ~body)]
        spare = sorted(set(map(sum, combinations(spare + twice, length))))
    return [play_of(3 * body + kickers).move for kickers in spare]


def _with_pair_kickers(held: int, body: int, length: int) -> list[Move]:
    spare = [2 * ONE[rank] for rank in ranks_in(at_least(held, 2) & ~body)]
    return [play_of(3 * body + sum(kickers)).move for kickers in combinations(spare, length)]
