"""One seed: play through a storm of faults, heal everything, wind the rooms down, and check."""

import asyncio
import gc
import logging
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from random import Random
from unittest.mock import patch

from sqlalchemy import select

from cluster.audit import audit
from cluster.store import schema
from cluster.store.operators.timeline import recent_events
from deploy.drills.checks.board import Board
from deploy.drills.checks.verdict import check
from deploy.drills.checks.violation import Violation
from tests.simulation.clients import Client
from tests.simulation.faults import Storm
from tests.simulation.processes import ProcessLoop
from tests.simulation.trace import Trace
from tests.simulation.truth import disagreement
from tests.simulation.world import GATEWAYS, World

_CARDS = (60, 60, 60, 60, 60, 4, 1)
"""One player each. The poor ones are refused now and then."""
_MIXES = ((0, 0), (0, 0.5), (0.5, 0.3), (0.9, 0.5))
"""The shares of club tables and of rooms with extras."""
_CALM_S, _STORM_S = 2, 9
_SETTLE_S, _WIND_DOWN_S = 20, 60
_SMALL_SCALE = {
    "actors.room.loading._ROOMS_AT_ONCE": 1,
    "actors.room.loading._REST_S": 0.05,
    "actors.room.departures._ROOMS_AT_ONCE": 2,
    "actors.supervisors.shards.parking.QUIET_S": 4,
    "actors.supervisors.shards.parking.HOLD_S": 4,
    "actors.supervisors.shards.regrouping.SHARD_REST_S": 2,
    "actors.supervisors.shards.regrouping.UNEVEN_S": 2,
    "actors.supervisors.shards.regrouping.REST_S": 5,
    "cluster.spreading.BUSY_ROOMS_PER_CORE": 1,
}
"""So that a few rooms, in a few seconds, go through what thousands do in minutes."""


@dataclass
class Outcome:
    seed: int
    violations: list[Violation]
    counts: Counter
    digest: str
    result: object
    """What the script returned. Without one, the recordings and the most by which a clock was off."""

    def __str__(self):
        shown = "".join(f"\n  {violation}" for violation in self.violations[:5])
        return f"Seed {self.seed} failed:{shown}\n  Repeat it: python -m tests.simulation --seeds {self.seed} --trace"


def run_seed(seed, show=None, script=None):
    """`show` is given each line of the trace. A `script` gets the world, in place of the players and the storm."""
    with closing(ProcessLoop()) as loop:
        return loop.run_until_complete(_run(seed, show, script or _play))


async def _run(seed, show, script):
    trace, result = Trace(show), None
    with _alone(trace), _hurried():
        try:
            result = await script(World(Random(seed), trace))
        except Exception:
            logging.getLogger(__name__).exception("The run broke off")
        return Outcome(seed, list(trace.violations), trace.counts, trace.digest, result)


@contextmanager
def _hurried():
    with ExitStack() as stack:
        for name, value in _SMALL_SCALE.items():
            stack.enter_context(patch(name, value))
        yield


@contextmanager
def _alone(trace):
    """The run has the logs to itself, and the garbage collector, whose timing no seed fixes, waits."""
    root, loop = logging.getLogger(), asyncio.get_running_loop()
    handlers, level = root.handlers, root.level
    root.handlers = [trace]
    root.setLevel(trace.level)
    gc.disable()
    try:
        yield
    finally:
        loop.set_exception_handler(lambda *_: None)
        loop.abandon_tasks()
        root.handlers = handlers
        root.setLevel(level)
        gc.enable()


async def _play(world):
    world.start()
    board = Board(*world.rng.choice(_MIXES))
    clients = [Client(world, f"player-{index}", cards, board, index == 0) for index, cards in enumerate(_CARDS)]
    storm = Storm(world, clients)
    await asyncio.sleep(_CALM_S)
    await storm.rage(_STORM_S)
    storm.heal()
    _audit(world)

    # Nothing that a player does may be needed to set things right. One stays away, and must be shown so.
    absent = world.rng.choice(clients)
    absent.go_away(float("inf"))
    for client in clients:
        client.idle = True
    await _until(world, _SETTLE_S, lambda: _away(clients, absent) or disagreement(world, clients))

    absent.go_away(0)
    for client in clients:
        client.idle = False
        client.player.wind_down()
    await _until(world, _WIND_DOWN_S, lambda: _unfinished(clients) or _away(clients) or disagreement(world, clients))
    await _until(world, _SETTLE_S, lambda: _unready(world))
    _audit(world)
    return await judge(world, clients)


async def _until(world, limit_s, what_is_wrong):
    give_up_at = world.loop.time() + limit_s
    while wrong := what_is_wrong():
        if world.loop.time() > give_up_at:
            world.trace.violate("progress", f"after {limit_s} s without a fault, {wrong}")
            return
        await asyncio.sleep(0.4)


def _away(clients, absent=None):
    return next((f"{each.name} has no socket" for each in clients if not each.connected and each is not absent), None)


def _unfinished(clients):
    return next((f"{client.name} cannot finish" for client in clients if not client.player.done), None)


def _unready(world):
    for name in GATEWAYS:
        heard = name in world.parts and world.parts[name].program.heartbeats
        shards = heard and heard.fresh(heard.supervisors).get("shards")
        if not (shards and shards["map"]["ready"]):
            return f"{name} is not ready"
    return None


def _audit(world):
    with world.server.transaction() as db:
        for fault in audit(db):
            world.trace.violate("audit", fault)


async def judge(world, clients):
    trace, records = world.trace, [client.player.record for client in clients]
    async with asyncio.timeout(_SETTLE_S):
        for client in clients:
            await client.read_account()
    with world.server.transaction() as db:
        trace.counts.update(f"timeline: {event.kind}" for event in recent_events(db, 1000))
        for room in db.execute(select(schema.rooms)):
            trace.counts[f"rooms {room.reason}"] += 1
            trace.counts["rematches at club tables"] += bool(room.club_id and room.rematch_of)
            trace.counts["club tables charged"] += bool(room.club_id and room.charged)
            trace.counts[f"hands of {room.game}"] += room.hands_played
        _check_feed(world, db)
        if world.clocks_jump:
            _check_lobbies(world, db)
    verdict = check(records, clock_error_s=world.clock_error_s)
    trace.violations += verdict.violations
    trace.counts.update({f"checked: {name}": number for name, number in verdict.counts.items()})
    for client in clients:
        frames = b"\n".join(entry.text for entry in client.player.record.entries if entry.kind == "frame")
        trace.counts.update({name: frames.count(text) for name, text in _SEEN_IN_FRAMES.items()})
    return records, world.clock_error_s


def _check_lobbies(world, db):
    for room in db.execute(select(schema.rooms).where(schema.rooms.c.reason == "expired")):
        world.trace.counts["checked: lobbies that expired among jumps"] += 1
        lasted_s = world.true_time(room.closed_at) - world.true_time(room.created_at)
        if lasted_s < world.settings.lobby_expiry_s - 0.5:
            world.trace.violate("clocks", f"lobby {room.code} expired after {lasted_s:.1f} s")


def _check_feed(world, db):
    rooms = schema.rooms.c
    causes = {"player_added": select(schema.players.c.id), "cards_moved": select(schema.ledger.c.id)}
    causes["match_closed"] = select(rooms.id).where(rooms.closed_at.is_not(None))
    due = Counter((kind, str(about)) for kind, ids in causes.items() for about in db.scalars(ids))
    if (told := Counter(map(tuple, db.execute(select(*schema.events.c["kind", "about"]))))) != due:
        world.trace.violate("feed", f"it lacks {list(due - told)}, and has {list(told - due)} too many")


_SEEN_IN_FRAMES = {
    "votes seen to open": b'"vote_opened"',
    "votes seen to fail": b'"vote_failed"',
    "seats left": b'"reason":"left"',
    "seats lost while offline": b'"reason":"offline"',
    "guests removed": b'"reason":"kicked"',
    "invitations to a rematch": b'"t":"rematch"',
    "refusals by stallers refused": b'"code":"stalling"',
    "pauses announced": b'"paused"',
    "seats lost to a club's rules": b'"reason":"club"',
    "changes to a hall": b'"t":"hall_changes"',
    "halls closed": b'"t":"hall_closed"',
    "warnings of a low fund": b'"low":true',
    "watches ended": b'"t":"watch_ended"',
    "watches refused": b'"code":"spectators_off"',
    "seats seen to go on auto-play": b'"auto_on"',
    "seats seen to come off auto-play": b'"auto_off"',
}
