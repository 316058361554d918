"""What operators have done, and what has happened to the cluster."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

from cluster.store.schema.base import Json, Serial, metadata, partial_index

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
    Column("at", Double, nullable=False, index=True),
    Column("operator", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("target", Text),
    Column("detail", Json),
    # True once the search index has it.
    Column("searchable", Boolean),
    Index("operator_log_of_target", "target", "id"),
    Index("operator_log_of_action", "action", "id"),
    partial_index("operator_log_to_index", "id", where="searchable IS NULL"),
)

# At most one row: the time by which old rows are deleted. See cluster/store/db/retention.py.
retention_time = Table(
    "retention_time",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("lag_s", Double, nullable=False),
    Column("lagged_for_s", Double, nullable=False),
    Column("clock_offset", Double, nullable=False),
)

# For each table whose old rows are deleted, how far that has got. See cluster/store/db/expiry.py.
retention_marks = Table(
    "retention_marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("cleared_before", Double, nullable=False),
    Column("strays_since", Double),
)

# At most one row: which NATS subjects this cluster uses, and the tokens by which its launchers know each other.
bus_namespace = Table(
    "bus_namespace",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("tokens", Json, nullable=False),
)

# Which process runs each supervisor. See cluster/store/leases.py.
leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("term", BigInteger, nullable=False),
    Column("holder", Text, nullable=False),
)
