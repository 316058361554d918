"""Each check of the audit fails on a store that was damaged for it, on both databases."""

from contextlib import closing

import orjson
import pytest
from sqlalchemy import delete, func, select, text, update

from cluster.audit import audit
from cluster.store.accounts import ledger as cards
from cluster.store.db.database import Database
from cluster.store.schema import accounts, hands, journal, ledger, rooms, seats, shards, snapshots
from tests.stored.stores import NAMES, facts_of, restore


class Damage:
    """Ways to damage the newest stored dump. `lobby` and `done` are split rooms; `vote` is in its second hand."""

    def __init__(self, db):
        self.db, matches = db, facts_of(NAMES[-1])["rooms"]
        self.lobby, self.vote = (
            self.room(rooms.c.id == matches[name]["seats"][0]["match"]) for name in ("lobby", "vote")
        )
        self.done = self.room(rooms.c.closed_at.is_not(None) & rooms.c.club_id.is_(None))
        self.shard = self.vote.shard_id
        self.last_batch = db.scalar(select(shards.c.batch).where(shards.c.id == self.shard))

    def room(self, which):
        return self.db.execute(select(rooms).where(which)).one()

    def run(self, *statements):
        for statement in statements:
            assert self.db.execute(statement).rowcount != 0

    def unguard(self):
        """Take away what keeps the database itself from storing the worst."""
        self.db.execute(text("DROP INDEX ledger_charges_once"))
        if self.db.dialect.name == "sqlite":
            for trigger in self.db.scalars(text("SELECT name FROM sqlite_master WHERE type = 'trigger'")).all():
                self.db.execute(text(f"DROP TRIGGER {trigger}"))
            self.db.execute(text("PRAGMA ignore_check_constraints=ON"))
            self.db.execute(text("PRAGMA defer_foreign_keys=ON"))
        else:
            self.db.execute(text("ALTER TABLE accounts DROP CONSTRAINT accounts_own_what_is_held"))
            self.db.execute(text("SET LOCAL session_replication_role = replica"))

    def post(self, room, *entries):
        """Balanced entries, which the owner's balance follows."""
        for kind, amount in entries:
            cards.post(self.db, 0, kind, room.host_id, amount, room.id)

    def set_room(self, room, **values):
        self.run(update(rooms).where(rooms.c.id == room.id).values(**values))

    def set_owner(self, room, **values):
        self.run(update(accounts).where(accounts.c.id == room.host_id).values(**values))

    def set_entry(self, room, of_kind, **values):
        entry = (ledger.c.room_id == room.id, ledger.c.account_id == room.host_id, ledger.c.kind == of_kind)
        self.run(update(ledger).where(*entry).values(**values))

    def set_seat(self, room, **values):
        self.run(update(seats).where(seats.c.player_id == room.host_id).values(**values))

    def set_snapshot(self, room, **values):
        self.run(update(snapshots).where(snapshots.c.room_id == room.id).values(**values))

    def edit_snapshot(self, room, edit):
        saved = orjson.loads(self.db.scalar(select(snapshots.c.state).where(snapshots.c.room_id == room.id)))
        edit(saved)
        self.set_snapshot(room, state=orjson.dumps(saved))

    def refund(self):
        self.set_entry(self.done, "charge", kind="release", credit=f"free:{self.done.host_id}")
        self.set_owner(self.done, cards=20)

    def set_record(self, record):
        self.run(update(hands).where(hands.c.room_id == self.done.id).values(record=record))

    def set_scores(self, scores):
        self.set_record(orjson.dumps({"result": {"scores": scores}}))

    def batch(self, before_last):
        return (journal.c.shard_id == self.shard) & (journal.c.batch == self.last_batch - before_last)

    def edit_entries(self, edit):
        """`edit` gives what becomes of each of the entries of the room with the vote."""
        for row in self.db.execute(select(journal).where(journal.c.shard_id == self.shard)).all():
            entries = [edit(entry) if entry[0] == self.vote.id else entry for entry in orjson.loads(row.entries)]
            packed = orjson.dumps([entry for entry in entries if entry])
            self.run(update(journal).where(self.batch(self.last_batch - row.batch)).values(entries=packed))


def without(kind):
    return lambda entry: None if entry[5]["t"] == kind else entry


def as_an_illegal_move(entry):
    return [*entry[:5], {**entry[5], "move": {"do": "fly"}}]


DAMAGES = {
    # The ledger
    "does not balance: a charge": lambda d: d.set_entry(d.done, "charge", credit="operator"),
    "does not balance: a gift": lambda d: d.set_entry(d.done, "charge", kind="gift"),
    "has 21 cards with 0 held, but the ledger gives 19 with 0": lambda d: d.set_owner(d.done, cards=21),
    "has 20 cards with 0 held, but the ledger gives 20 with 1": lambda d: d.set_owner(d.lobby, held=0),
    "has 20 cards with 3 held, but the ledger gives 0": lambda d: d.run(delete(ledger).where(ledger.c.kind == "grant")),
    "is overdrawn": lambda d: d.post(d.done, ("correct", 50)),
    "is for account nobody, which does not exist": lambda d: d.set_entry(d.done, "hold", account_id="nobody"),
    "is a hold of 1 for a room that does not exist": lambda d: d.set_entry(d.lobby, "hold", room_id="gone"),
    # Holds and seats
    "it is closed, but 2 cards of account": lambda d: d.post(d.done, ("hold", 2)),
    "are held, and the share is 3": lambda d: d.post(d.vote, ("release", 1)),
    "is owner, but it has no single payer": lambda d: d.set_room(d.lobby, pay="owner"),
    "differ in payer_id": lambda d: d.set_room(d.lobby, payer_id=d.lobby.host_id),
    "differ in host_id": lambda d: d.set_room(d.lobby, host_id=d.vote.host_id),
    "has seat 0, but the room is closed": lambda d: d.set_seat(d.lobby, room_id=d.done.id),
    "has seat 2, but the roster says otherwise": lambda d: d.set_seat(d.lobby, seat=2),
    "is on the roster, but has no seat": lambda d: d.run(delete(seats).where(seats.c.room_id == d.vote.id)),
    "sits in match gone": lambda d: d.set_seat(d.lobby, room_id="gone"),
    "it is closed, but keeps its code": lambda d: d.set_room(d.done, open_code=d.done.code),
    "its code does not lead to it": lambda d: d.set_room(d.vote, open_code=None),
    # Charges
    "was charged 2 times": lambda d: d.post(d.done, ("hold", 1), ("charge", 1)),
    "was charged 0 cards, and owed 1": Damage.refund,
    "was charged 1 cards, and owed 2": lambda d: d.set_room(d.done, price=6),
    "was charged 3 cards, and owed 0": lambda d: d.post(d.vote, ("hold", 3), ("charge", 3)),
    "was charged 1 cards, and owed 0": lambda d: d.set_room(d.done, reason="operator", charged=False),
    "it is marked as free": lambda d: d.set_room(d.done, charged=False),
    "it is marked as charged": lambda d: d.set_room(d.done, hands_played=0),
    # Scores
    "its totals [1, 0, 0] do not sum to zero": lambda d: d.set_room(d.done, totals=[1, 0, 0], history_pruned=True),
    "its totals are [99, -99, 0], but": lambda d: d.set_room(d.done, totals=[99, -99, 0]),
    "the scores [5, 0, 0] of hand 1 do not sum to zero": lambda d: d.set_scores([5, 0, 0]),
    "but its hands add up to [77, -77, 0]": lambda d: d.set_scores([77, -77, 0]),
    "it has played 1 hands, but those stored are []": lambda d: d.run(delete(hands)),
    "the record of hand 1 is damaged": lambda d: d.set_record(b'{"result": {"sco'),
    "its row is damaged": lambda d: d.set_room(d.done, roster=7),
    # Journals
    "its journal has a gap: batch ": lambda d: d.run(delete(journal).where(d.batch(1))),
    "its journal has a gap: batches ": lambda d: d.run(delete(journal).where(d.batch(0) | d.batch(1))),
    "its journal is empty": lambda d: d.run(delete(journal)),
    "past its last commit": lambda d: d.run(update(shards).values(batch=shards.c.batch - 1)),
    "of its journal is damaged": lambda d: d.run(update(journal).where(d.batch(1)).values(entries=b"[[")),
    "journal is damaged": lambda d: d.run(update(journal).where(d.batch(1)).values(entries=b"[7]")),
    "the journal has a gap before entry": lambda d: d.edit_entries(without("dissolve")),
    "its journal and its row differ in vote": lambda d: d.edit_entries(without("vote")),
    "cannot be replayed": lambda d: d.edit_entries(as_an_illegal_move),
    "newer rules, version 99": lambda d: d.edit_entries(lambda entry: [*entry[:2], 99, *entry[3:]]),
    "the snapshot cannot be loaded": lambda d: d.set_snapshot(d.vote, state=b"\xff"),
    "cannot be rebuilt: the entries": lambda d: d.set_snapshot(d.vote, stranded=b"[["),
    "differ in the cards held": lambda d: d.edit_snapshot(
        d.vote, lambda saved: saved["holds"].update({d.vote.host_id: 1})
    ),
    "differ in totals": lambda d: d.edit_snapshot(d.vote, lambda saved: saved["seats"][0].update(score=999)),
    "it is open, but has no snapshot": lambda d: d.run(delete(snapshots).where(snapshots.c.room_id == d.vote.id)),
    "it is closed, but has a snapshot": lambda d: d.set_snapshot(d.vote, room_id=d.done.id),
    "a snapshot of match gone": lambda d: d.set_snapshot(d.vote, room_id="gone"),
    "not in the shard that it names": lambda d: d.set_room(d.vote, shard_id=999),
    "but not in the shard": lambda d: d.run(delete(shards).where(shards.c.id == d.shard)),
}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def sound_store(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").fresh_database() if request.param == "postgresql" else None
    with closing(Database(restore(NAMES[-1], tmp_path_factory.mktemp("audit"), url))) as store:
        yield store


@pytest.fixture
def damage(sound_store):
    with sound_store.writing() as db:
        damage = Damage(db)
        damage.unguard()
        yield damage
        db.rollback()


def test_a_sound_store_has_no_fault_on_any_page(damage, monkeypatch):
    monkeypatch.setattr("cluster.audit.rooms._ROOMS_A_PAGE", 3)
    assert audit(damage.db) == []
    damage.run(update(rooms).values(charged=rooms.c.closed_at.is_(None)))
    marked = [fault for fault in audit(damage.db) if "marked as" in fault]
    assert len(marked) == damage.db.scalar(select(func.count()).select_from(rooms)) > 6


@pytest.mark.parametrize("words", DAMAGES)
def test_a_damage_is_named(damage, words):
    DAMAGES[words](damage)
    faults = audit(damage.db)
    assert [fault for fault in faults if words in fault], faults
    assert not [fault for fault in faults if "\n" in fault]
