"""The back office's feed of events, and the webhooks that follow it."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from cluster.store.schema.base import Serial, metadata

# An event only names what it is about, so it holds nothing that an erasure would have to remove.
events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    # Its place in the feed, given after its commit. See feed/events.py.
    Column("position", BigInteger),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    # The id of a match, a ledger entry or a player.
    Column("about", Text, nullable=False),
    Index("events_in_order", "position", unique=True),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # The position of the last event that its receiver has taken.
    Column("delivered", BigInteger, nullable=False),
    Column("delivered_at", Double),
    # No gateway tries before this time: it is backing off, or another gateway is trying.
    Column("due_at", Double, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("error", Text),
)
