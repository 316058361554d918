"""What operators need to look after players: chat, reports, tables' warnings, and erasures under way."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from cluster.store.schema.base import Json, Serial, metadata

# Kept for `chat_days`, so that a report can quote it.
chat = Table(
    "chat",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("room_id", Text, nullable=False, index=True),
    Column("player_id", Text, nullable=False, index=True),
    Column("seat", Integer, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("said", Json, nullable=False),
)

# The table was warned of these two players. `kind` is "same_network" or "close", and `one_id` sorts first.
pair_warnings = Table(
    "pair_warnings",
    metadata,
    Column("room_id", Text, primary_key=True),
    Column("one_id", Text, primary_key=True),
    Column("other_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
)

player_reports = Table(
    "player_reports",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Double, nullable=False),
    Column("room_id", Text, ForeignKey("rooms.id"), nullable=False),
    Column("by_id", Text, ForeignKey("players.id"), nullable=False, index=True),
    Column("player_id", Text, ForeignKey("players.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("chat", Json, nullable=False),
    Column("resolved_at", Double, index=True),
    Column("resolved_by", Text),
    Column("resolution", Text),
    Index("player_reports_once", "room_id", "by_id", "player_id", unique=True),
    sqlite_autoincrement=True,
)

# Erased players whose names may still stand in the rows of rooms.
erasures = Table("erasures", metadata, Column("player_id", Text, ForeignKey("players.id"), primary_key=True))
