"""The nodes that an operator, or their own shutdown, has asked to be emptied."""

from sqlalchemy import Connection, delete, select

from cluster.store.db.database import insert_if_new
from cluster.store.schema import draining_nodes


def start_draining(db: Connection, node_id: str, now: float) -> None:
    insert_if_new(db, draining_nodes, {"node_id": node_id, "since": now})


def stop_draining(db: Connection, node_id: str) -> None:
    db.execute(delete(draining_nodes).where(draining_nodes.c.node_id == node_id))


def draining_since(db: Connection) -> dict[str, float]:
    return {row.node_id: row.since for row in db.execute(select(draining_nodes).order_by(draining_nodes.c.node_id))}
