"""Shards, rooms, seats and finished hands."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
    text,
    true,
)

from cluster.store.schema.base import Json, Serial, metadata, partial_index

_IN_A_CLUB = text("club_id IS NOT NULL")
_OPEN_IN_A_CLUB = text("preset_id IS NOT NULL AND closed_at IS NULL")

# Ids are never used again: a gateway remembers each shard's epoch.
shards = Table(
    "shards",
    metadata,
    Column("id", Serial, primary_key=True),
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
    # Negative while the room is on its way to that shard: see rooms/transfers.py.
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
    Column("code", Text, nullable=False),
    Column("open_code", Text, unique=True),
    Column("shard_id", BigInteger, index=True),
    Column("game", Text, nullable=False),
    Column("options", Json, nullable=False),
    Column("hands", Integer),
    Column("pay", Text, nullable=False),
    Column("price", Integer, nullable=False),
    Column("host_id", Text, ForeignKey("players.id"), nullable=False),
    # Null if the seats split the price.
    Column("payer_id", Text, ForeignKey("accounts.id")),
    Column("created_at", Double, nullable=False, index=True),
    Column("started", Boolean, nullable=False),
    Column("roster", Json, nullable=False),
    Column("hands_played", Integer, nullable=False),
    Column("totals", Json, nullable=False),
    Column("vote", Json),
    # When the vote supervisor next has something to do for it.
    Column("due_at", Double, index=True),
    Column("flag", Text, index=True),
    Column("closed_at", Double, index=True),
    Column("reason", Text),
    Column("charged", Boolean),
    Column("voided", Json),
    Column("share_code", Text, unique=True),
    Column("history_pruned", Boolean, nullable=False),
    Column("hints", Boolean, nullable=False, server_default=true()),
    # The match that it follows. The index is what gives a match one successor at most.
    Column("rematch_of", Text),
    # The seats that a rematch keeps, while it does.
    Column("kept", Json),
    Column("spectators", Boolean, nullable=False, server_default=false()),
    Column("auto_play_s", Integer),
    Column("host_sits", Boolean, nullable=False, server_default=true()),
    Column("club_id", Text, ForeignKey("clubs.id")),
    Column("preset_id", Text, ForeignKey("club_presets.id")),
    # True once it has closed and the search index has it.
    Column("searchable", Boolean),
    Column("practice", Boolean, nullable=False, server_default=false()),
    Index("rooms_of_code", "code", "created_at"),
    Index("rooms_of_host", "host_id", "closed_at"),
    Index("rooms_of_game", "game", "created_at"),
    # With a condition that `club_id = ?` implies, SQLite would walk it for a hall's open tables.
    partial_index("rooms_of_club", "club_id", "created_at", where="club_id > ''"),
    partial_index("rooms_to_index", "created_at", where="searchable IS NULL"),
    partial_index("rooms_closed_to_index", "closed_at", where="searchable IS NULL"),
    partial_index("rooms_open", "created_at", where="open_code IS NOT NULL"),
    Index("rooms_by_club", "club_id", "closed_at", sqlite_where=_IN_A_CLUB, postgresql_where=_IN_A_CLUB),
    Index("rooms_open_in_clubs", "preset_id", sqlite_where=_OPEN_IN_A_CLUB, postgresql_where=_OPEN_IN_A_CLUB),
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
    # At a club's table, a keyed hash of the address that the player sat down from.
    Column("network", Text),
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
    Column("command_ids", Json, nullable=False),
    Column("seen", Boolean, nullable=False),
    Column("at", Double, nullable=False, index=True),
)

participants = Table(
    "participants",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("player_id", Text, ForeignKey("players.id"), nullable=False),
    Column("room_id", Text, ForeignKey("rooms.id"), nullable=False, index=True),
    Column("seat", Integer, nullable=False),
    Index("participants_of_player", "player_id", "id"),
    sqlite_autoincrement=True,
)

hands = Table(
    "hands",
    metadata,
    Column("room_id", Text, ForeignKey("rooms.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("record", LargeBinary, nullable=False),
)

# No key leads to `hands`, which an earlier release prunes without knowing of these.
reviews = Table(
    "reviews",
    metadata,
    Column("room_id", Text, ForeignKey("rooms.id"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("seat", Integer, primary_key=True, autoincrement=False),
    Column("review", LargeBinary, nullable=False),
)

idempotency = Table(
    "idempotency",
    metadata,
    # A hash of the caller and the key.
    Column("key", Text, primary_key=True),
    Column("request_hash", Text, nullable=False),
    Column("answer", Json),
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
