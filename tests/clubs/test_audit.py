"""Each of the audit's checks on clubs fails on a store that was damaged for it."""

from sqlalchemy import delete, insert, update

from cluster.audit import audit
from cluster.store.accounts import funds, ledger
from cluster.store.schema import club_members, club_presets, club_results, deferred, rooms, seats
from tests.clubs.rig import found


async def test_each_kind_of_damage_is_named(cluster_on_both, monkeypatch):
    founded = await found(cluster_on_both)
    await founded.play_a_match(*founded.members)
    await founded.sit(founded.members[0])
    await founded.owner.create_room("laomazi", sit=False)
    fund, owner = funds.fund_of(founded.id), founded.owner.player_id

    def pay_out(db):
        funds.try_lock(db, fund)
        ledger.post(db, 0, "give", fund, 1, reason=owner)
        ledger.post(db, 0, "deposit", owner, 1, reason=fund)

    def faults_after(damage):
        with cluster_on_both.database.writing() as db:
            db.exec_driver_sql("SAVEPOINT sound")
            damage(db) if callable(damage) else db.execute(damage)
            faults = audit(db)
            db.exec_driver_sql("ROLLBACK TO sound")
        return "\n".join(faults)

    assert faults_after(lambda _: None) == ""
    for damage, fault in (
        (update(club_members).values(role="owner"), "its members' roles name"),
        (insert(deferred).values(account_id=fund, cards=5, held=0), "but the ledger gives"),
        (lambda db: ledger.post(db, 0, "deposit", fund, 2, reason=owner), "differ by 2 cards"),
        (pay_out, "and not from a player to a fund"),
        (update(rooms).values(club_id=None), "its club and the fund that pays for it differ"),
        (update(club_presets).values(hands=5), "its terms are not its preset's"),
        (delete(seats), "open with nobody at it"),
        (update(club_results).values(top=1 - club_results.c.top), "report does not have its totals"),
        (delete(club_results), "report does not have its totals"),
        (update(rooms).values(auto_play_s=5), "differ in auto_play_s"),
    ):
        assert fault in faults_after(damage), fault

    for limit in ("MEMBERS", "PRESETS", "CLUBS", "ROOMS_FOR_OTHERS"):
        with monkeypatch.context() as patched:
            patched.setattr(f"cluster.audit.clubs.MOST_{limit}", 0)
            assert "and the limit is 0" in faults_after(lambda _: None), limit
