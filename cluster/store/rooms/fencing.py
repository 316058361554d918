"""Fencing on PostgreSQL, where a frozen client keeps its locks for as long as its transaction is open."""

from sqlalchemy import Connection

from cluster.store.db.statements import PIPELINE

# A row's `xmax` names the transaction that is changing it, and each transaction holds a lock on its own id.
_END_HOLDER = """
    SELECT pg_terminate_backend(held.pid)
    FROM shards JOIN pg_locks AS held ON held.transactionid = shards.xmax
    WHERE shards.id = $1 AND (shards.epoch = $2 OR shards.actor_id = $3)
      AND held.granted AND held.mode = 'ExclusiveLock' AND held.pid <> pg_backend_pid()
"""


def evict_lock_holder(db: Connection, shard_id: int, seen_epoch: int, actor_id: str) -> None:
    """End the session that has the shard's row locked, if this actor's take is going to succeed.

    That session has sent no frame for its open transaction, so nothing that a player has seen is rolled back.
    """
    if db.dialect.name == "postgresql":
        db.info[PIPELINE].add(db, _END_HOLDER, [(shard_id, seen_epoch, actor_id)])
