"""Bots and clocks leave the clients the time to show what happened, and their timing betrays no claim."""

import asyncio
from random import Random
from typing import NamedTuple

import pytest

from actors.room.timers import Timers
from cluster import refusals
from cluster.settings import Settings
from cluster.wiring import Wiring
from engine.game import CARD_S
from engine.registry import GAMES
from engine.room import play
from engine.room.terms import Clocks
from tests.engine.room.rig import DISCARD_3M, TWO_WINNERS, Table, stack_huashui
from tests.support.local_cluster import LocalCluster
from tests.support.playing import table as seated
from tests.support.virtual_time import run_virtually


class Sent(NamedTuple):
    early_s: float
    """How long before a client had shown all that led to its question. Negative if it was kept waiting."""
    claim: bool


class StuckPool:
    """It takes every question, and is late with each answer."""

    def can_search(self, game):
        return True

    async def call(self, game, key, message, timeout_s):
        await asyncio.sleep(timeout_s)
        raise refusals.search_busy()


def bots_hand(game, number=0, pace=1, level="normal", **settings):
    """Plays a hand with bots in every seat but the first. Returns the bots' moves, and how long it took."""

    async def run():
        loop, due, sent = asyncio.get_running_loop(), asyncio.Queue(), []
        wiring = Wiring(Settings(**settings), None, None, rng=Random(number))
        table = Table(game, 1, secret=str(number))
        room, shown_at, asked = table.room, 0, {}
        timers = Timers(wiring, StuckPool(), lambda _, seat, advice: due.put_nowait((seat, room.seat(seat).ask)))
        while None in room.seats:
            table.send(0, "add_bot", level=level)
        effects = table.send(0, "ready")
        timers.note_pace(room, 0, pace)
        while room.phase == "playing":
            shown_at = max(shown_at, loop.time()) + play.playing_time(room, effects.events) * pace
            timers.note_shown(room, effects.events)
            timers.watch(room)
            asked = {(seat, room.seat(seat).ask): shown_at for seat in room.hand.waiting()} | asked
            if list(room.hand.waiting()) == [0]:
                await asyncio.sleep((shown_at - loop.time()) * wiring.settings.waits_for_playback)
                effects = table.move(0)
                continue
            seat, ask = await due.get()
            while seat not in room.hand.waiting() or ask != room.seat(seat).ask:
                seat, ask = await due.get()
            public = room.hand.public_view()
            sent.append(Sent(asked[seat, ask] - loop.time(), bool(public.get("offer")) or public["turn"] != seat))
            effects = table.move(seat)
        return sent, loop.time()

    return run_virtually(run())


@pytest.mark.parametrize("game", GAMES)
def test_a_bot_moves_after_the_last_card_was_shown_and_claims_while_it_is(game):
    sent = [move for number in range(10) for move in bots_hand(game, number)[0]]
    assert all(-1.4 < early_s <= 1e-6 for early_s, claim in sent if not claim)
    claims = [early_s for early_s, claim in sent if claim]
    assert all(-1e-6 <= early_s < CARD_S for early_s in claims)
    assert claims or game in ("laomazi", "baifen")


@pytest.mark.parametrize("game", ["paohuzi", "huashui"])
def test_a_late_search_holds_a_turn_for_its_limit_at_most_and_a_claim_not_at_all(game):
    sent = [move for number in range(5) for move in bots_hand(game, number, level="strong", search_wait_s=3)[0]]
    assert -3 - 1e-6 <= min(early_s for early_s, claim in sent if not claim) < -1.4
    assert min(early_s for early_s, claim in sent if claim) >= -1e-6


def test_bots_keep_up_with_a_player_who_chose_to_play_faster():
    assert bots_hand("baifen", pace=0.6)[1] == pytest.approx(0.6 * bots_hand("baifen")[1])


async def test_a_room_tells_its_timers_what_was_shown_and_at_what_pace(tmp_path, monkeypatch):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    told = []
    monkeypatch.setattr(Timers, "note_pace", lambda _, _room, seat, pace: told.append((seat, pace)))
    monkeypatch.setattr(Timers, "note_shown", lambda _, _room, events: told.append(events[0]["e"] if events else None))
    async with (
        LocalCluster(tmp_path, bot_pause_s=3600) as cluster,
        seated(cluster.url, "huashui", people=1) as [client],
    ):
        for _ in range(3):
            await client.send({"t": "add_bot"})
        await client.ready()
        state = await client.until(lambda state: state["legal"])
        await client.send({"t": "move", "ask": state["ask"], "move": DISCARD_3M, "pace": 0.6})
        assert told[-2:] == [(0, 0.6), "discard"]


def test_bots_with_no_pause_wait_for_nothing():
    sent, took_s = bots_hand("paohuzi", bot_pause_s=0)
    assert sent and took_s == 0


@pytest.mark.parametrize("waits", [True, False], ids=["new room", "room of an earlier release"])
def test_a_clock_starts_once_its_card_has_been_shown(monkeypatch, waits):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    table = Table("huashui", clocks=Clocks(waits_for_playback=waits)).deal()
    table.move(0, DISCARD_3M)
    assert table.frame(1)["deadline"] - table.now == pytest.approx(10 + CARD_S * waits)
    table.wait(11)
    assert table.tell("time_out", seat=1).events[0] == {"e": "timed_out", "seat": 1, "to": 1}
