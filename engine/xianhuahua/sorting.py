"""How a hand is laid out for its owner. It has no bearing on what may be played."""

from engine.xianhuahua.cards import CARDS

_MIXED = (("9r", "9b"), ("5r", "5b"))
_RUNS = (("K", "10", "8"), ("3", "4", "2"))


def arrange(hand: list[str]) -> list[list[str]]:
    """From the left: sets by size, then mixed niu and xi by size, then each bai and each fish."""
    left = dict.fromkeys(CARDS, 0)
    for card in hand:
        left[card] += 1
    mixed = []
    for red, black in _MIXED:
        if left[red] and left[black]:
            mixed.append([red] * left[red] + [black] * left[black])
            left[red] = left[black] = 0
    runs = []
    for run in _RUNS:
        counts = [left[card] for card in run]
        # A quad stays whole, which leaves none of its card for a run.
        for _ in range(0 if 4 in counts else min(counts)):
            runs.append(list(run))
            for card in run:
                left[card] -= 1
    sets = [[card] * count for card, count in left.items() if count]
    sets.sort(key=len, reverse=True)
    mixed.sort(key=len, reverse=True)
    return sets + mixed + runs
