"""All that a part of the cluster is given from outside, so that the same classes run for real and in simulation."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from cluster.bus import Bus
from cluster.settings import Settings
from cluster.store.db.database import Store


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

    def random_hex(self, digits: int) -> str:
        return f"{self.rng.getrandbits(4 * digits):0{digits}x}"
