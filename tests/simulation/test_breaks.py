"""The system is broken on purpose, and the check that guards that promise must say so."""

import orjson
import pytest
from sqlalchemy import delete, update

from actors.room import committer, onlookers, runner
from actors.supervisors.presence import PresenceSupervisor
from actors.supervisors.shards.actor_pool import ActorPool
from cluster.store import schema
from cluster.store.accounts import funds, ledger
from cluster.store.clubs import access, apart, hall, reports, tables
from cluster.store.feed import events
from cluster.store.rooms import club_admission, commit
from engine.room import auto_play
from engine.room.command_ids import CommandIds
from gateway.sockets.hall import Hall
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


def rooms_leave_their_journal_behind(patch):
    patch.setattr(
        runner.RoomRunner, "hold_to_leave", lambda self, live: self.can_leave(live) and not self.hold(live.id)
    )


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


def fund_charged_twice(patch):
    post = ledger.post

    def post_charges_twice(db, now, kind, account_id, amount, *rest, **named):
        if kind == "charge" and ledger.is_fund(account_id) and funds.try_lock(db, account_id):
            post(db, now, "hold", account_id, amount, *rest, **named)
            amount *= 2
        post(db, now, kind, account_id, amount, *rest, **named)

    patch.setattr(ledger, "post", post_charges_twice)


def fund_overdrawn(patch):
    opening = club_admission.ClubRules.__init__

    def lend(self, db, new_tables):
        for table in new_tables:
            # Cards that no entry explains, since the store's own constraints refuse a plain overdraft.
            ledger.add_to(db, funds.fund_of(table.club_id), 4, 0)
        opening(self, db, new_tables)

    patch.setattr(club_admission.ClubRules, "__init__", lend)


def members_scatter(patch):
    patch.setattr(tables, "joinable", lambda *_: [])


def nobody_is_kept_apart(patch):
    patch.setattr(apart, "kept_from", lambda *_: set())


def strangers_are_seated(patch):
    patch.setattr(access.Membership, "must_be_free_to_play", lambda self: self)


def one_player_in_two_seats(patch):
    state_frame = runner.state_frame

    def with_a_double(room, viewer, *rest):
        frame = orjson.loads(state_frame(room, viewer, *rest))
        frame["seats"] = [seat or frame["seats"][viewer.seat] for seat in frame["seats"]]
        return orjson.dumps(frame)

    patch.setattr(runner, "state_frame", with_a_double)


def hall_goes_stale(patch):
    patch.setattr(Hall, "_frame", lambda *_: None)


def members_see_the_fund(patch):
    patch.setattr(hall, "MANAGERS", access.MEMBERS)


def everyone_is_a_top_winner(patch):
    patch.setattr(reports, "top_winners", lambda totals: [True] * len(totals))


def spectator_sees_a_hand(patch):
    watching_frame = onlookers.watching_frame

    def with_a_hand(room, *rest):
        frame = orjson.loads(watching_frame(room, *rest))
        if room.phase == "playing":
            frame["view"]["hand"] = room.hand.private_view(0)["hand"]
        return orjson.dumps(frame)

    patch.setattr(onlookers, "watching_frame", with_a_hand)


def events_go_missing(patch):
    record = events.record
    patch.setattr(events, "record", lambda db, now, kind, about: kind == "match_closed" or record(db, now, kind, about))


def bot_steps_in_early(patch):
    patch.setattr(auto_play, "_start_clock", lambda _, seat, at: setattr(seat, "auto_at", at))


def steps_are_ignored(patch):
    patch.setattr(runner, "LEAST_STEP_S", float("inf"))


@pytest.mark.parametrize(
    ("break_it", "promises", "words"),
    [
        (no_fencing, ("kept", "one_past"), ""),
        (frame_before_its_commit, ("kept", "one_past"), ""),
        (rooms_leave_their_journal_behind, ("kept", "one_past"), ""),
        (no_command_ids, ("kept",), "both acknowledged and refused"),
        (double_charge, ("ledger",), "was charged"),
        (leaked_hand, ("secrecy",), "neighbour"),
        (no_failover, ("progress",), "without a fault"),
        (nobody_goes_offline, ("progress",), "is shown online, and is not"),
        (supervisor_throws, ("errors",), "ZeroDivisionError"),
        (fund_charged_twice, ("fund",), "should have"),
        (fund_overdrawn, ("fund",), "was overdrawn"),
        (members_scatter, ("seating",), "had a seat to give"),
        (nobody_is_kept_apart, ("seating",), "kept apart"),
        (strangers_are_seated, ("seating",), "while no member"),
        (one_player_in_two_seats, ("seating",), "two of the seats"),
        (hall_goes_stale, ("hall",), "differ"),
        (members_see_the_fund, ("secrecy",), "a member's hall"),
        (everyone_is_a_top_winner, ("report",), "standings"),
        (spectator_sees_a_hand, ("secrecy",), "hand"),
        (bot_steps_in_early, ("auto_play",), "before its clock"),
        (events_go_missing, ("feed",), "match_closed"),
        (steps_are_ignored, ("clocks",), "expired after"),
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
