"""Every play that some cards can make, before any duty narrows the choice."""

from functools import lru_cache
from itertools import combinations

from engine.laomazi.cards import ACE, ONE, RUN_RANKS, at_least, bomb_ranks, ranks_in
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
    moves = _sets_and_runs(at_least(held, 1), 1) + _sets_and_runs(at_least(held, 2), 2)
    if threes := at_least(held, 3):
        for body, length in runs(threes & RUN_RANKS, 1):
            moves += _with_single_kickers(held, body, length)
            moves += _with_pair_kickers(held, body, length)
            if body == threes and _is_short_finish(held, length):
                moves.append(play_of(held).move)
        moves += _bombs(bomb_ranks(held))
    return moves


def answers(held: int, table: Play) -> list[Move]:
    """What beats the table: its own shape from low to high, then the bombs. The list may be shared."""
    shape, bombs = table.shape, bomb_ranks(held)
    if shape == BOMB:
        return _bombs(bombs & table.beaten_from)
    ranks = at_least(held, table.copies) & table.beaten_from
    if not ranks:
        moves = []
    elif shape in (SINGLE, PAIR):
        moves = _sets(ranks, table.copies)
    else:
        moves = []
        for body, length in runs(ranks & RUN_RANKS, table.length):
            if length != table.length:
                continue
            if shape in (STRAIGHT, PAIR_RUN):
                moves.append(play_of(body * table.copies).move)
            elif shape in (TRIPLE_PAIR, PLANE_PAIRS):
                moves += _with_pair_kickers(held, body, length)
            else:
                moves += _with_single_kickers(held, body, length)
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
def _sets(rank_set: int, copies: int) -> list[Move]:
    """The singles, or the pairs, of these ranks."""
    return [play_of(ONE[rank] * copies).move for rank in ranks_in(rank_set)]


@lru_cache(maxsize=16384)
def _sets_and_runs(rank_set: int, copies: int) -> list[Move]:
    bodies = runs(rank_set & RUN_RANKS, SHORTEST_STRAIGHT if copies == 1 else SHORTEST_PAIR_RUN)
    return _sets(rank_set, copies) + [play_of(body * copies).move for body, _ in bodies]


def _is_short_finish(held: int, triples: int) -> bool:
    """Whether a hand whose triples are all in one run has too few other cards to give them kickers."""
    if at_least(held, 1).bit_count() > 2 * triples or at_least(held, 4):
        return False
    return play_of(held).shape == SHORT_FINISH


def _bombs(rank_set: int) -> list[Move]:
    return [_BOMBS[rank] for rank in ranks_in(rank_set)]


def _with_single_kickers(held: int, body: int, length: int) -> list[Move]:
    ones = at_least(held, 1) & ~body
    if length == 1:
        return [play_of(3 * body + ONE[rank]).move for rank in ranks_in(ones)]
    spare = [ONE[rank] for rank in ranks_in(ones) + ranks_in(at_least(held, 2) & ~body)]
    return [play_of(3 * body + wings).move for wings in sorted(set(map(sum, combinations(spare, length))))]


def _with_pair_kickers(held: int, body: int, length: int) -> list[Move]:
    spare = ranks_in(at_least(held, 2) & ~body)
    if length == 1:
        return [play_of(3 * body + 2 * ONE[rank]).move for rank in spare]
    return [play_of(3 * body + 2 * sum(wings)).move for wings in combinations([ONE[rank] for rank in spare], length)]
