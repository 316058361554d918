"""What operators have done, and what has happened to the cluster."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, Text

from cluster.store.schema.base import Json, Serial, metadata

draining_nodes = Table(
    "draining_nodes",
    metadata,
    Column("node_id", Text, primary_key=True),
    Column("since", Double, nullable=False),
)

# Failovers, moves of shards, and nodes that come and go.
timeline = Table(
    "timeline",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("shard_id", BigInteger),
    Column("from_node", Text),
    Column("to_node", Text),
    Column("rooms", Integer),
    Column("duration_s", Double),
)

operator_tokens = Table(
    "operator_tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("read_only", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    # "sign_in" for a token that may only sign players in.
    Column("scope", Text),
)

# At most one row. `changed` has each setting that an operator has set, under a path like "games.baifen.open".
live_settings = Table(
    "live_settings",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("version", BigInteger, nullable=False),
    Column("changed", Json, nullable=False),
)

operator_log = Table(
    "operator_log",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Double, nullable=False),
    Column("operator", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("target", Text, index=True),
    Column("detail", Json),
)
