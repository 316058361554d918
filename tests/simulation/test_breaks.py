"""The system is broken on purpose, and the check that guards that promise must say so."""

import orjson
import pytest
from sqlalchemy import delete, update

from actors.room import committer, runner
from actors.supervisors.presence import PresenceSupervisor
from actors.supervisors.shards.actor_pool import ActorPool
from cluster.store import schema
from cluster.store.accounts import ledger
from cluster.store.rooms import commit
from engine.room.command_ids import CommandIds
from tests.simulation.run import run_seed

_MOST_SEEDS = 150


def no_fencing(patch):
    def let_in(db, shard_id, epoch, batch):
        db.execute(update(schema.shards).where(schema.shards.c.id == shard_id).values(batch=batch))
        # The journal's key is a second fence.
        db.execute(delete(schema.journal).filter_by(shard_id=shard_id, batch=batch))

    patch.setattr(commit, "fence", let_in)
    patch.setattr(committer, "check_epoch", lambda *_: None)


def frame_before_its_commit(patch):
    commit_one = committer.Committer._commit_one

    async def send_first(self):
        self._deliver(self._open.deliveries)
        self._open.deliveries.clear()
        await commit_one(self)

    patch.setattr(committer.Committer, "_commit_one", send_first)


def no_command_ids(patch):
    patch.setattr(CommandIds, "add", lambda *_: None)


def double_charge(patch):
    post = ledger.post

    def post_charges_twice(db, now, kind, player_id, amount, *rest, **named):
        if kind == "charge":
            # In one row and with its hold, since the store's own constraints refuse anything cruder.
            post(db, now, "hold", player_id, amount, *rest, **named)
            amount *= 2
        post(db, now, kind, player_id, amount, *rest, **named)

    patch.setattr(ledger, "post", post_charges_twice)


def leaked_hand(patch):
    state_frame = runner.state_frame

    def with_neighbours_hand(room, viewer, *rest):
        frame = orjson.loads(state_frame(room, viewer, *rest))
        if room.phase == "playing":
            frame["view"]["neighbour"] = room.hand.private_view((viewer.seat + 1) % len(room.seats))["hand"]
        return orjson.dumps(frame)

    patch.setattr(runner, "state_frame", with_neighbours_hand)


def no_failover(patch):
    patch.setattr(ActorPool, "recover_orphans", lambda _: None)


def nobody_goes_offline(patch):
    patch.setattr(PresenceSupervisor, "_mend", lambda *_: None)


def supervisor_throws(patch):
    patch.setattr(PresenceSupervisor, "_end_graces", lambda _: 1 / 0)


@pytest.mark.parametrize(
    ("break_it", "promises", "words"),
    [
        (no_fencing, ("kept", "one_past"), ""),
        (frame_before_its_commit, ("kept", "one_past"), ""),
        (no_command_ids, ("kept",), "both acknowledged and refused"),
        (double_charge, ("ledger",), "was charged"),
        (leaked_hand, ("secrecy",), "neighbour"),
        (no_failover, ("progress",), "without a fault"),
        (nobody_goes_offline, ("progress",), "is shown online, and is not"),
        (supervisor_throws, ("errors",), "ZeroDivisionError"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_break_is_caught(break_it, promises, words, monkeypatch):
    def is_caught(seed):
        return any(each.promise in promises and words in each.detail for each in run_seed(seed).violations)

    with monkeypatch.context() as patch:
        break_it(patch)
        seed = next(filter(is_caught, range(_MOST_SEEDS)), None)
    assert seed is not None
    print(f"First caught at seed {seed}")
    assert run_seed(seed).violations == []
