"""The steps by which a shard gets or loses an actor. Each may fail at any point; the next tick looks again."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from actors.shard_supervisor.census import NEVER, Actor, Census, Shard, Wish, Work
from actors.shard_supervisor.chronicle import Chronicle
from actors.shard_supervisor.watch import Watch
from cluster import subjects
from cluster.mailbox import Mailbox, NoAnswer
from cluster.store.database import StoreUnavailable
from cluster.store.shards import add_shard, drop_empty_shard
from cluster.tasks import Tasks
from cluster.wiring import Wiring
from engine.game import Json
from engine.words import Refusal

log = logging.getLogger(__name__)

_UNKNOWN_OUTAGE_S = 1e9
_SLOWEST_RESEND_S = 1
_RETRY_S = 0.2
_STOP_WAIT_S = 0.1
_CHECKPOINT_S = 5
_PRELOAD_ROUNDS = 2
_PREPARE_S = 20
_RELEASE_S = 3
_MOST_PATIENCE = 16
_HURRY_A_ROOM_S = 0.002
_LONGEST_HURRY_S = 2


class _Failed(Exception):
    """The actor is gone, or did not do it in time."""


class Handovers:
    def __init__(
        self, wiring: Wiring, census: Census, watch: Watch, chronicle: Chronicle, mailbox: Mailbox, tasks: Tasks
    ) -> None:
        self._store, self._census, self._watch = wiring.store, census, watch
        self._chronicle, self._mailbox, self._tasks = chronicle, mailbox, tasks
        self.opening: dict[str, float] = {}
        """Since when each of these actors has been getting a new shard."""
        self.hurrying_until = NEVER
        """Until about then, players wait for a shard's rooms to be loaded and shown again."""

    def open(self, actor: Actor) -> None:
        self.opening[actor.id] = self._census.now()
        self._begin(self._open(actor), None, "opening", actor)

    def recover(self, shard: Shard, actor: Actor) -> None:
        self._hurry(shard)
        self._begin(self._recover(shard, actor), shard, "recovering", actor)

    def move(self, shard: Shard, old: Actor, new: Actor, wish: Wish) -> None:
        self._begin(self._move(shard, old, new, wish), shard, "moving", new)

    def retire(self, actor: Actor, shard: Shard | None) -> None:
        self._begin(self._retire(actor), shard, "retiring", actor)

    def drop(self, shard: Shard) -> None:
        self._begin(self._drop(shard), shard, "retiring", None)

    def _hurry(self, shard: Shard) -> None:
        until = self._census.now() + min(shard.rooms * _HURRY_A_ROOM_S, _LONGEST_HURRY_S)
        self.hurrying_until = max(self.hurrying_until, until)

    def _begin(self, steps: Coroutine[Any, Any, None], shard: Shard | None, work: Work, actor: Actor | None) -> None:
        """The shard and the actor are spoken for from now until the steps end."""

        async def run() -> None:
            try:
                await steps
            except (_Failed, Refusal, StoreUnavailable) as error:
                log.warning("Gave up %s a shard for now: %r", work, error, extra={"shard": shard and shard.id})
                await asyncio.sleep(_RETRY_S)
            finally:
                if shard is not None:
                    shard.work = None
                if actor is not None:
                    actor.reserved = False
                self._census.changed()

        if shard is not None:
            shard.work = work
        if actor is not None:
            actor.reserved = True
        self._tasks.spawn(run())

    async def _open(self, actor: Actor) -> None:
        try:
            shard = self._census.shard(await self._store.write(add_shard))
            shard.work = "opening"
            try:
                await self._take(shard, actor)
            finally:
                shard.work = None
        finally:
            del self.opening[actor.id]

    async def _recover(self, shard: Shard, actor: Actor) -> None:
        cause, since = shard.lost or ("actor_died", shard.known_at)
        from_node = shard.node
        if from_node is None:
            cause = "restart"
        # On SQLite a frozen owner may hold the write lock. The take then waits for its end; nothing else need.
        await self._watch.wait_until_stopped(shard.owner_id, _STOP_WAIT_S)
        await self._take(shard, actor)
        self._chronicle.note("failover", cause, **self._facts(shard, from_node, since))

    async def _move(self, shard: Shard, old: Actor, new: Actor, wish: Wish) -> None:
        census, from_node = self._census, shard.node
        shard.moved_at = census.now()
        # What is played during one round is left for the next, and what the last one leaves, players wait for.
        for _ in range(_PRELOAD_ROUNDS):
            await self._preload(shard, old, new)
        if census.wishes.get(shard.id) is not wish or shard.stalled or not census.is_fresh(new):
            raise _Failed("the move is no longer wanted, or no longer safe")
        since = census.now()
        del census.wishes[shard.id]
        self._hurry(shard)
        try:
            # Whatever becomes of the release, the take fences the old owner.
            await self._insist(old, lambda: {"t": "release"}, _RELEASE_S)
        except (_Failed, Refusal):
            self._watch.end(old, "move_failed", since=since)
        try:
            await self._take(shard, new)
        finally:
            self._watch.end(old, "moved", since=since)
        shard.moved_at, new.cores_used = census.now(), old.cores_used
        self._chronicle.note("move", wish.cause, **self._facts(shard, from_node, since))

    async def _preload(self, shard: Shard, old: Actor, new: Actor) -> None:
        # It only makes the preload cheaper, and an overloaded shard, which most needs to move, may never finish it.
        with suppress(_Failed):
            await self._insist(old, lambda: {"t": "checkpoint"}, _CHECKPOINT_S, patience=2, resend_s=_CHECKPOINT_S)
        preload = {"t": "preload", "shard": shard.id}
        await self._insist(new, lambda: preload, _PREPARE_S, patience=4, resend_s=3, needing=old)

    async def _retire(self, actor: Actor) -> None:
        with suppress(_Failed):
            await self._insist(actor, lambda: {"t": "retire"}, _RELEASE_S)
            self._watch.end(actor, "retired")

    async def _drop(self, shard: Shard) -> None:
        if await self._store.write(drop_empty_shard, shard.id):
            self._census.forget_shard(shard)
        else:
            # Either it is gone already, or it got a room that we had not heard of.
            await self._watch.read_store()
            shard.rooms = max(shard.rooms, 1)

    async def _take(self, shard: Shard, actor: Actor) -> None:
        """Keeps at it while the actor lives, since a take that seems to have failed may have raised the epoch."""
        census, epoch = self._census, shard.epoch

        def take() -> Json:
            outage_s = _UNKNOWN_OUTAGE_S if shard.served_at == NEVER else census.now() - shard.served_at
            return {"t": "take", "shard": shard.id, "epoch": epoch, "outage_s": outage_s}

        actor.taking = True
        try:
            # A shard that is slow to load must not get one actor after another killed.
            answer = await self._insist(actor, take, patience=min(2 << shard.failed_takes, _MOST_PATIENCE))
        except _Failed:
            shard.failed_takes += 1
            raise
        except Refusal as refusal:
            if refusal.code == "actor_busy":
                actor.claims = actor.claims or shard.id
            await self._watch.read_store()
            if shard.owner_id == actor.id and shard.claimed_at == NEVER:
                self._watch.end(actor, "shard_unserved")
            raise
        finally:
            actor.taking = False
        census.learn_owner(shard, answer["epoch"], actor.id)
        actor.claims = shard.id
        if shard.owner_id == actor.id and not actor.gone.done():
            census.note_served(shard, actor, answer["rooms"])

    async def _insist(
        self,
        actor: Actor,
        message: Callable[[], Json],
        within_s: float = float("inf"),
        *,
        patience: float = 1,
        resend_s: float = 0.25,
        needing: Actor | None = None,
    ) -> Json:
        """Repeats a call until any try is answered, while the actor lives and the one it is `needing` does."""
        deadline = self._census.now() + within_s
        outcome: asyncio.Future[Json | Refusal] = asyncio.get_running_loop().create_future()
        ends: list[asyncio.Future[Any]] = [outcome, actor.gone, (needing or actor).gone]
        tries = Tasks()
        actor.patience = patience
        try:
            while self._census.now() < deadline and not any(end.done() for end in ends):
                tries.spawn(self._try(actor, message(), outcome))
                await asyncio.wait(ends, timeout=resend_s, return_when=asyncio.FIRST_COMPLETED)
                resend_s = max(resend_s, min(2 * resend_s, _SLOWEST_RESEND_S))
        finally:
            tries.cancel()
            actor.patience = 1
        if not outcome.done():
            raise _Failed(f"{actor.id} did not {message()['t']}")
        actor.heard_at = self._census.now()
        if isinstance(answer := outcome.result(), Refusal):
            raise answer
        return answer

    async def _try(self, actor: Actor, message: Json, outcome: asyncio.Future[Json | Refusal]) -> None:
        answer: Json | Refusal
        try:
            answer = await self._mailbox.call(subjects.actor(actor.id), message, _PREPARE_S)
        except NoAnswer:
            return
        except Refusal as refusal:
            if refusal.code == "unavailable":
                return
            answer = refusal
        if not outcome.done():
            outcome.set_result(answer)

    def _facts(self, shard: Shard, from_node: str | None, since: float) -> dict[str, object]:
        return {
            "shard_id": shard.id,
            "from_node": from_node,
            "to_node": shard.node,
            "rooms": shard.rooms,
            "duration_s": round(self._census.now() - since, 4),
        }
