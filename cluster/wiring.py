"""All that a part of the cluster is given from outside, so that the same classes run for real and in simulation."""

import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cluster.bus import Bus
from cluster.settings import Settings
from cluster.store.db.database import Store
from engine.game import Game
from engine.registry import GAMES
from engine.room import capabilities
from engine.room.kinds import KINDS
from engine.room.snapshot import SNAPSHOT_FORMAT


@dataclass(frozen=True)
class Wiring:
    settings: Settings
    bus: Bus
    store: Store
    clock: Callable[[], float] = time.time
    """Unix seconds, for what is stored or shown. Intervals are measured on the event loop's clock."""
    rng: random.Random = field(default_factory=random.SystemRandom)
    cpu_clock: Callable[[], float] = time.process_time
    """The CPU seconds that this part has used. Shards are rebalanced by it."""
    games: Mapping[str, Game] = field(default_factory=lambda: GAMES)

    @cached_property
    def supports(self) -> frozenset[str]:
        """The capabilities that this part lists in its heartbeats."""
        games = self.games
        return frozenset(
            {
                *map(capabilities.game, games),
                *(capabilities.rules(name, older + 1) for name, game in games.items() for older in range(game.version)),
                *(capabilities.snapshot(older + 1) for older in range(SNAPSHOT_FORMAT)),
                *map(capabilities.command, KINDS),
                *capabilities.FEATURES,
            }
        )

    def random_hex(self, digits: int) -> str:
        return f"{self.rng.getrandbits(4 * digits):0{digits}x}"
