"""A gateway's copy of the live settings.

Whatever takes or gives cards, or lets somebody in, calls `read` first, or `catch_up` as a player's sign-in does. What
is only shown uses `current`, which follows the store within a second even if the word of a change is lost.
"""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox, NoAnswer
from cluster.live_settings import LiveSettings
from cluster.messages.gateway import SettingsChanged
from cluster.runtime.tasks import Tasks
from cluster.store.db.database import StoreUnavailable
from cluster.store.operators import live_settings
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal

_FOLLOW_S = 1


class LiveCopy:
    def __init__(self, wiring: Wiring, mailbox: Mailbox, gateway_id: str) -> None:
        self._wiring, self._mailbox, self._gateway_id = wiring, mailbox, gateway_id
        self._version = 0
        self._on_shown: Callable[[Json], None] = lambda _: None
        self.changed: Json = {}
        self.defaults = self.current = LiveSettings.of(wiring.settings, {})
        self._shown = self.current.shown(wiring.clock())

    def start(self, tasks: Tasks, on_shown: Callable[[Json], None]) -> None:
        """`on_shown` hears of each change in what visitors are shown, be it an operator's or the clock's."""
        self._on_shown = on_shown
        for subject in (subjects.ALL_GATEWAYS, subjects.gateway(self._gateway_id)):
            self._mailbox.serve(subject, {SettingsChanged: lambda _: self._follow()})
        tasks.every(_FOLLOW_S, self._follow)

    async def read(self) -> LiveSettings:
        newer = await self._wiring.store.read(live_settings.newer_than, self._version)
        if newer is not None and newer[0] > self._version:
            self.current = LiveSettings.of(self._wiring.settings, newer[1])
            self._version, self.changed = newer
        return self.current

    async def catch_up(self, stored_version: int | None) -> None:
        """As `read`, for a caller who has just read the version together with something else."""
        if (stored_version or 0) > self._version:
            await self.read()

    def shown(self) -> Json:
        if (shown := self.current.shown(self._wiring.clock())) != self._shown:
            self._shown = shown
            self._on_shown(shown)
        return shown

    @property
    def last_shown(self) -> Json:
        return self._shown

    def seat_prices(self) -> Callable[[str, int | None], int]:
        """By game and hands, as they are now."""
        return partial(self.current.seat_price, self._wiring.clock())

    async def spread(self, gateway_ids: Iterable[str]) -> None:
        """After a change. A gateway that does not answer has read the store by itself before this gives up on it."""

        async def tell(gateway_id: str) -> None:
            with suppress(NoAnswer, Refusal):
                await self._mailbox.call(subjects.gateway(gateway_id), SettingsChanged(), 2 * _FOLLOW_S)

        self._mailbox.send(subjects.ALL_GATEWAYS, SettingsChanged())
        await asyncio.gather(self._follow(), *(tell(each) for each in gateway_ids if each != self._gateway_id))

    async def _follow(self) -> None:
        with suppress(StoreUnavailable):
            await self.read()
        self.shown()
