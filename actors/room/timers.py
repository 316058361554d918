"""The moves that a room makes by itself: its bots', auto-play's, and those of seats whose time is up."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from cluster.messages.search import ChooseMove
from cluster.search_pool import SearchPool
from cluster.wiring import Wiring
from engine.game import Event, Hand
from engine.moves import Move, read_move
from engine.room import auto_play, play
from engine.room.state import Room, Seat
from engine.search.sampler import is_forced
from engine.words import Refusal

_SHORTEST_WAIT_S = 0.01
_THINKS_AHEAD_S = 0.4
"""This much of a bot's pause passes while the last card is still being read."""
_CLAIMS_AHEAD_S = 0.35
"""A bot answers a claim this long before the card's beat ends, so that the answer has reached the clients by then."""
_LONGEST_PAUSE_TO_HIDE_S = 10
"""Bots that are set to pause for longer are meant to hold the table still, claims included."""
_PAUSES_TO_READY = 4
"""Auto-play leaves a hand's result on the table for this many of a bot's pauses."""


class Advice(NamedTuple):
    """The search's move for a strong bot."""

    ask: int
    move: Move


@dataclass(slots=True)
class _Playback:
    """What a room's clients are taken to be showing."""

    ends_at: float = 0
    paces: dict[int, float] = field(default_factory=dict)
    """What each seat's client multiplies a beat by, as of its last move."""

    def slowest_pace(self, room: Room) -> float:
        return max((self.paces.get(index, 1) for index, _ in room.people()), default=1)


class Timers:
    def __init__(self, wiring: Wiring, pool: SearchPool, on_due: Callable[[str, int, Advice | None], None]) -> None:
        self._wiring, self._pool, self._on_due = wiring, pool, on_due
        self._loop = asyncio.get_running_loop()
        self._set: dict[tuple[str, int], tuple[tuple[int, bool], asyncio.TimerHandle | asyncio.Task[None]]] = {}
        self._playback: defaultdict[str, _Playback] = defaultdict(_Playback)

    def note_pace(self, room: Room, index: int, pace: float) -> None:
        if self._wiring.settings.waits_for_playback:
            self._playback[room.terms.id].paces[index] = pace

    def note_shown(self, room: Room, events: list[Event]) -> None:
        """Call before `watch` with what the seats were sent, so that bots leave them the time to see it."""
        if not self._wiring.settings.waits_for_playback:
            return
        if room.terms.auto_play_s is not None or any(seat.bot for _, seat in room.taken()):
            playback = self._playback[room.terms.id]
            begins_at = max(self._loop.time(), playback.ends_at)
            playback.ends_at = begins_at + play.playing_time(room, events) * playback.slowest_pace(room)

    def forget(self, room_id: str) -> None:
        self._playback.pop(room_id, None)

    def watch(self, room: Room, not_before_s: float = 0) -> None:
        """Call after each change. `on_due` gets a room's id and a seat, and checks that they still hold."""
        for index, seat in enumerate(room.seats):
            if seat is None or (seat.deadline is None and seat.auto_at is None and not _awaits_bot(room, seat)):
                continue
            key, question = (room.terms.id, index), (seat.ask, seat.auto)
            if earlier := self._set.get(key):
                if earlier[0] == question:
                    continue
                earlier[1].cancel()
            wait_s = max(self._wait_s(room, index), not_before_s)
            if (search := self._search_for(room, index, wait_s)) is None:
                self._set[key] = (question, self._loop.call_later(wait_s, self._fire, key))
            else:
                self._set[key] = (question, asyncio.create_task(self._think(room, key, seat.ask, search, wait_s)))

    def cancel(self) -> None:
        for _, handle in self._set.values():
            handle.cancel()
        self._set.clear()
        self._playback.clear()

    def _wait_s(self, room: Room, index: int) -> float:
        seat = room.seat(index)
        if seat.bot or seat.auto:
            return self._bot_wait_s(room, index)
        due_at = min(at for at in (seat.deadline, seat.auto_at) if at is not None)
        return max(due_at - self._wiring.clock(), _SHORTEST_WAIT_S)

    def _bot_wait_s(self, room: Room, index: int) -> float:
        settings = self._wiring.settings
        pause_s = settings.bot_pause_s * self._wiring.rng.uniform(0.5, 1.5)
        if not settings.waits_for_playback or room.hand is None:
            return pause_s
        playback = self._playback[room.terms.id]
        showing_s, pace = max(0, playback.ends_at - self._loop.time()), playback.slowest_pace(room)
        if room.phase == "between":
            return showing_s + _PAUSES_TO_READY * settings.bot_pause_s
        if pause_s < _LONGEST_PAUSE_TO_HIDE_S and _is_asked_in_secret(room.hand, index):
            # Nobody knows that this seat is asked, and a pause would tell them.
            return max(0, showing_s - _CLAIMS_AHEAD_S * pace)
        return showing_s + max(0, pause_s * pace - min(showing_s, _THINKS_AHEAD_S * pace))

    def _search_for(self, room: Room, index: int, pause_s: float) -> ChooseMove | None:
        seat, hand, settings = room.seat(index), room.hand, self._wiring.settings
        if (
            seat.level != "strong"
            or hand is None
            or is_forced(hand.legal(index))
            or not self._pool.can_search(room.game)
        ):
            return None
        # A claim must take no longer than the normal bot's would.
        may_be_late = not (settings.waits_for_playback and _is_asked_in_secret(hand, index))
        return ChooseMove(play.record_so_far(room).decode(), index, max(pause_s, may_be_late * settings.search_wait_s))

    async def _think(self, room: Room, key: tuple[str, int], ask: int, search: ChooseMove, pause_s: float) -> None:
        """The search runs during the bot's pause."""
        moves_at, advice = self._loop.time() + pause_s, None
        with suppress(Refusal, ValueError):
            advice = Advice(ask, read_move(await self._pool.call(room.game, f"{key} {ask}", search, search.within_s)))
        await asyncio.sleep(moves_at - self._loop.time())
        self._fire(key, advice)

    def _fire(self, key: tuple[str, int], advice: Advice | None = None) -> None:
        del self._set[key]
        self._on_due(*key, advice)


def _is_asked_in_secret(hand: Hand, index: int) -> bool:
    return bool(hand.public_view().get("turn", index) != index)


def _awaits_bot(room: Room, seat: Seat) -> bool:
    return (seat.bot or seat.auto) and auto_play.is_awaited(room, seat)
