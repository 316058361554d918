"""A player that makes the move which leaves it the hand that is easiest to get rid of."""

from collections.abc import Callable
from functools import lru_cache

from engine.game import Json
from engine.laomazi.cards import RUN_RANKS, TALLY_OF_RANK, at_least, bomb_ranks, ranks_in, tally_of
from engine.laomazi.choices import runs
from engine.laomazi.patterns import BOMB, SHORTEST_PAIR_RUN, SHORTEST_STRAIGHT, play_of
from engine.moves import Move

# Burdens are in hundredths of a lead: what it takes to shed a group, less the chance that it wins the lead back.
_SINGLE_BURDEN = (110, 105, 100, 95, 90, 85, 80, 70, 60, 45, 30, 5, -50)
_PAIR_BURDEN = (100, 95, 90, 85, 75, 65, 55, 45, 30, 15, 0, -30)
_RUN_BURDEN = 35
_TRIPLE_BURDEN = 30
_BOMB_BURDEN = -200

_WORTH_OF_A_CARD = 8
_WORTH_OF_ANSWERING = 70
_WORTH_OF_BLOCKING = 150
_WORTH_OF_A_BOMB_PAID = 150
_WARNED_PENALTY = 300
_NEARLY_OUT = 4


def choose_move(view: Json, legal: list[Move]) -> Move:
    return min(legal, key=regret_in(view))


def regret_in(view: Json) -> Callable[[Move], float]:
    warned = [warning["move"] for warning in view.get("warnings", ())]
    rivals = [count for seat, count in enumerate(view["counts"]) if seat != view["turn"]]
    return regret_of(tally_of(view["hand"]), rivals, view["table"] is None, warned)


def regret_of(held: int, rivals: list[int], leads: bool, warned: list[Move]) -> Callable[[Move], float]:
    """The bot makes the move of least regret. `rivals` are their counts of cards."""
    pass_penalty = _WORTH_OF_BLOCKING if min(rivals) <= _NEARLY_OUT else _WORTH_OF_ANSWERING

    def regret(move: Move) -> float:
        penalty = _WARNED_PENALTY if move in warned else 0
        if move["do"] == "pass":
            return _burden(held) + pass_penalty + penalty
        play = play_of(sum(TALLY_OF_RANK[rank] for rank in move["cards"]))
        if play.tally == held:
            return float("-inf")
        if play.shape == BOMB:
            penalty -= _WORTH_OF_A_BOMB_PAID
        elif leads and len(play.cards) in rivals:
            # A rival with just that many cards could go out on it, and the lower it is the likelier.
            penalty += _SINGLE_BURDEN[play.top]
        return _burden(held - play.tally) - _WORTH_OF_A_CARD * len(play.cards) + penalty

    return regret


@lru_cache(maxsize=1 << 14)
def _burden(held: int) -> int:
    """The lightest way to split the cards, trying each straight in turn."""
    best = _burden_without_straights(held)
    for body, _ in runs(at_least(held, 1) & RUN_RANKS, SHORTEST_STRAIGHT):
        best = min(best, _RUN_BURDEN + _burden(held - body))
    return best


def _burden_without_straights(held: int) -> int:
    bombs = bomb_ranks(held)
    held &= ~(15 * bombs)
    triples = at_least(held, 3)
    pairs = at_least(held, 2) - triples
    singles = at_least(held, 1) - pairs - triples
    loose = [_SINGLE_BURDEN[rank] for rank in ranks_in(singles)]
    in_runs = 0
    for body, _ in runs(pairs & RUN_RANKS, SHORTEST_PAIR_RUN):
        in_runs |= body
    loose += [_PAIR_BURDEN[rank] for rank in ranks_in(pairs - in_runs)]
    # Each triple carries off one of the worst loose groups as its kicker.
    loose.sort(reverse=True)
    return (
        sum(loose[triples.bit_count() :])
        + _RUN_BURDEN * _stretches(in_runs)
        + _TRIPLE_BURDEN * _stretches(triples)
        + _BOMB_BURDEN * bombs.bit_count()
    )


def _stretches(rank_set: int) -> int:
    return (rank_set & ~(rank_set << 4)).bit_count()
