"""The tables. A change here needs a migration; a test compares the two. Times are Unix seconds."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
    true,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "ix": "%(table_name)s_by_%(column_0_name)s",
        "uq": "%(table_name)s_one_%(column_0_name)s",
        "fk": "%(table_name)s_has_%(column_0_name)s",
    }
)

# SQLite counts up only a key that is spelled INTEGER.
_Serial = BigInteger().with_variant(Integer, "sqlite")
_Json = JSON(none_as_null=True)

# Whoever owns room cards. A player's account has the player's id, and an account need not be a player's.
accounts = Table(
    "accounts",
    metadata,
    Column("id", Text, primary_key=True),
    # The ledger's sums for this account. `cards` includes the held ones.
    Column("cards", BigInteger, nullable=False),
    Column("held", BigInteger, nullable=False),
    CheckConstraint("cards >= held AND held >= 0", name="accounts_own_what_is_held"),
)

players = Table(
    "players",
    metadata,
    Column("id", Text, ForeignKey("accounts.id"), primary_key=True),
    Column("name", Text, nullable=False),
    Column("external_id", Text, unique=True),
    Column("recovery_hash", Text, unique=True),
    Column("banned", Boolean, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("player_id", Text, ForeignKey("players.id"), nullable=False, index=True),
    Column("created_at", Double, nullable=False),
)

# Each player's newest socket. `gateway_id` is null once it has closed.
connections = Table(
    "connections",
    metadata,
    Column("player_id", Text, ForeignKey("players.id"), primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("gateway_id", Text),
    Column("opened_at", Double, nullable=False),
    # A hash of the `client` in its hello.
    Column("client", Text),
)

# The days, counted in UTC+8 from 1970, on which each player opened a socket.
active_days = Table(
    "active_days",
    metadata,
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("player_id", Text, primary_key=True),
)

# Append-only. Each row takes `amount` from the balance named `debit` and gives it to the one named `credit`.
ledger = Table(
    "ledger",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("account_id", Text, ForeignKey("accounts.id"), nullable=False, index=True),
    Column("debit", Text, nullable=False),
    Column("credit", Text, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("room_id", Text, ForeignKey("rooms.id"), index=True),
    Column("reason", Text),
    CheckConstraint("amount > 0", name="ledger_moves_something"),
    CheckConstraint("room_id IS NOT NULL OR reason IS NOT NULL", name="ledger_says_why"),
    Index("ledger_by_kind", "kind", "at", "amount"),
    Index(
        "ledger_charges_once",
        "room_id",
        "account_id",
        unique=True,
        sqlite_where=text("kind = 'charge'"),
        postgresql_where=text("kind = 'charge'"),
    ),
)

# Ids are never used again: a gateway remembers each shard's epoch.
shards = Table(
    "shards",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("epoch", BigInteger, nullable=False),
    Column("actor_id", Text),
    # The number of its latest transaction.
    Column("batch", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)

# One row a transaction: the entries of all the shard's rooms, as a JSON array.
journal = Table(
    "journal",
    metadata,
    Column("shard_id", BigInteger, primary_key=True, autoincrement=False),
    Column("batch", BigInteger, primary_key=True, autoincrement=False),
    Column("entries", LargeBinary, nullable=False),
)

# Open rooms only.
snapshots = Table(
    "snapshots",
    metadata,
    Column("room_id", Text, ForeignKey("rooms.id"), primary_key=True),
    Column("shard_id", BigInteger, nullable=False, index=True),
    Column("batch", BigInteger, nullable=False),
    Column("state", LargeBinary, nullable=False),
    # For a room that is set aside, the entries after the snapshot: the journal moves on without it.
    Column("stranded", LargeBinary),
)

# What lists, searches and supervisors need of each room, open or closed. Only its actor writes it.
rooms = Table(
    "rooms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("code", Text, nullable=False, index=True),
    Column("open_code", Text, unique=True),
    Column("shard_id", BigInteger, index=True),
    Column("game", Text, nullable=False),
    Column("options", _Json, nullable=False),
    Column("hands", Integer),
    Column("pay", Text, nullable=False),
    Column("price", Integer, nullable=False),
    Column("host_id", Text, ForeignKey("players.id"), nullable=False, index=True),
    # Null if the seats split the price.
    Column("payer_id", Text, ForeignKey("accounts.id")),
    Column("created_at", Double, nullable=False, index=True),
    Column("started", Boolean, nullable=False),
    Column("roster", _Json, nullable=False),
    Column("hands_played", Integer, nullable=False),
    Column("totals", _Json, nullable=False),
    Column("vote", _Json),
    # When the vote supervisor next has something to do for it.
    Column("due_at", Double, index=True),
    Column("flag", Text, index=True),
    Column("closed_at", Double, index=True),
    Column("reason", Text),
    Column("charged", Boolean),
    Column("voided", _Json),
    Column("share_code", Text, unique=True),
    Column("history_pruned", Boolean, nullable=False),
    Column("hints", Boolean, nullable=False, server_default=true()),
    # The match that it follows. The index is what gives a match one successor at most.
    Column("rematch_of", Text),
    # The seats that a rematch keeps, while it does.
    Column("kept", _Json),
    Index("rooms_one_rematch", "rematch_of", unique=True),
    Index("rooms_to_prune", "history_pruned", "closed_at"),
)

# People in open rooms. The key is what gives a player one seat at most.
seats = Table(
    "seats",
    metadata,
    Column("player_id", Text, ForeignKey("players.id"), primary_key=True),
    Column("room_id", Text, ForeignKey("rooms.id"), nullable=False, index=True),
    Column("seat", Integer, nullable=False),
    Column("connection", BigInteger, nullable=False),
    Column("online", Boolean, nullable=False),
    Column("evict_at", Double, index=True),
)

# Who was invited to each rematch, for a day. The room's `kept` says whether an invitation still stands.
invitations = Table(
    "invitations",
    metadata,
    Column("player_id", Text, ForeignKey("players.id"), primary_key=True),
    Column("room_id", Text, ForeignKey("rooms.id"), primary_key=True),
    Column("at", Double, nullable=False, index=True),
)

# The last frame and command ids of each player's previous seat.
seat_exits = Table(
    "seat_exits",
    metadata,
    Column("player_id", Text, ForeignKey("players.id"), primary_key=True),
    Column("room_id", Text, nullable=False),
    Column("code", Text, nullable=False),
    Column("frame", LargeBinary, nullable=False),
    Column("command_ids", _Json, nullable=False),
    Column("seen", Boolean, nullable=False),
    Column("at", Double, nullable=False, index=True),
)

participants = Table(
    "participants",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("player_id", Text, ForeignKey("players.id"), nullable=False, index=True),
    Column("room_id", Text, ForeignKey("rooms.id"), nullable=False, index=True),
    Column("seat", Integer, nullable=False),
    sqlite_autoincrement=True,
)

hands = Table(
    "hands",
    metadata,
    Column("room_id", Text, ForeignKey("rooms.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("record", LargeBinary, nullable=False),
)

idempotency = Table(
    "idempotency",
    metadata,
    # A hash of the caller and the key.
    Column("key", Text, primary_key=True),
    Column("request_hash", Text, nullable=False),
    Column("answer", _Json),
    Column("at", Double, nullable=False, index=True),
)

clips = Table(
    "clips",
    metadata,
    Column("id", Text, primary_key=True),
    Column("room_id", Text, nullable=False),
    Column("player_id", Text, nullable=False, index=True),
    Column("media_type", Text, nullable=False),
    Column("audio", LargeBinary, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
)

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
    Column("id", _Serial, primary_key=True),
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
)

operator_log = Table(
    "operator_log",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("at", Double, nullable=False),
    Column("operator", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("target", Text, index=True),
    Column("detail", _Json),
)
