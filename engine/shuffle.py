"""The committed-seed shuffle. docs/fair-deal.md defines it for other programs, so it must never change."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import count
from struct import unpack

_RANGE = 2**32


def commitment(seed: str) -> str:
    """What players are shown before they add their entropy. `seed` is 64 hex digits, hashed as text."""
    return sha256(seed.encode()).hexdigest()


class Draws:
    """An endless row of numbers fixed by the seed, each seat's entropy and what they are drawn for."""

    def __init__(self, seed: str, entropy: Sequence[str | None], purpose: str) -> None:
        parts = (purpose, seed, *(text or "" for text in entropy))
        self._words = _words(sha256(b"".join(sha256(part.encode()).digest() for part in parts)).digest())

    def below(self, bound: int) -> int:
        # Words past the last whole multiple of the bound would favour small numbers.
        limit = _RANGE - _RANGE % bound
        word = next(self._words)
        while word >= limit:
            word = next(self._words)
        return word % bound

    def shuffled(self, cards: Iterable[str]) -> list[str]:
        """Fisher-Yates from the back, starting from the cards sorted by name."""
        deck = sorted(cards)
        for last in range(len(deck) - 1, 0, -1):
            other = self.below(last + 1)
            deck[last], deck[other] = deck[other], deck[last]
        return deck


def _words(key: bytes) -> Iterator[int]:
    for block in count():
        yield from unpack(">8I", sha256(key + block.to_bytes(4, "big")).digest())
