"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    _create_tables()
    _make_ledger_append_only()


def _make_ledger_append_only() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for verb in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER ledger_no_{verb.lower()} BEFORE {verb} ON ledger "
                "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE EXCEPTION 'the ledger is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER ledger_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger "
            "EXECUTE FUNCTION ledger_refuse()"
        )


def _create_tables() -> None:
    op.create_table(
        "active_days",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("day", "player_id", name=op.f("active_days_key")),
    )
    op.create_table(
        "clips",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("audio", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("clips_key")),
    )
    op.create_index(op.f("clips_by_expires_at"), "clips", ["expires_at"], unique=False)
    op.create_index(op.f("clips_by_player_id"), "clips", ["player_id"], unique=False)
    op.create_table(
        "draining_nodes",
        sa.Column("node_id", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("node_id", name=op.f("draining_nodes_key")),
    )
    op.create_table(
        "idempotency",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("answer", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("idempotency_key")),
    )
    op.create_index(op.f("idempotency_by_at"), "idempotency", ["at"], unique=False)
    op.create_table(
        "journal",
        sa.Column("shard_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("batch", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("shard_id", "batch", name=op.f("journal_key")),
    )
    op.create_table(
        "operator_log",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=True),
        sa.Column("detail", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("operator_log_key")),
    )
    op.create_index(op.f("operator_log_by_target"), "operator_log", ["target"], unique=False)
    op.create_table(
        "operator_tokens",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("operator_tokens_key")),
        sa.UniqueConstraint("hash", name=op.f("operator_tokens_one_hash")),
    )
    op.create_table(
        "players",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=True),
        sa.Column("recovery_hash", sa.Text(), nullable=True),
        sa.Column("cards", sa.BigInteger(), nullable=False),
        sa.Column("held", sa.BigInteger(), nullable=False),
        sa.Column("banned", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.CheckConstraint("cards >= held AND held >= 0", name="players_own_what_is_held"),
        sa.PrimaryKeyConstraint("id", name=op.f("players_key")),
        sa.UniqueConstraint("external_id", name=op.f("players_one_external_id")),
        sa.UniqueConstraint("recovery_hash", name=op.f("players_one_recovery_hash")),
    )
    op.create_index(op.f("players_by_created_at"), "players", ["created_at"], unique=False)
    op.create_table(
        "shards",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("actor_id", sa.Text(), nullable=True),
        sa.Column("batch", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("shards_key")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "timeline",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("shard_id", sa.BigInteger(), nullable=True),
        sa.Column("from_node", sa.Text(), nullable=True),
        sa.Column("to_node", sa.Text(), nullable=True),
        sa.Column("rooms", sa.Integer(), nullable=True),
        sa.Column("duration_s", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("timeline_key")),
    )
    op.create_index(op.f("timeline_by_at"), "timeline", ["at"], unique=False)
    op.create_table(
        "connections",
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("gateway_id", sa.Text(), nullable=True),
        sa.Column("opened_at", sa.Double(), nullable=False),
        sa.Column("client", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("connections_has_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("connections_key")),
    )
    op.create_table(
        "farewells",
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("frame", sa.LargeBinary(), nullable=False),
        sa.Column("command_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("seen", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("farewells_has_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("farewells_key")),
    )
    op.create_index(op.f("farewells_by_at"), "farewells", ["at"], unique=False)
    op.create_table(
        "rooms",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("open_code", sa.Text(), nullable=True),
        sa.Column("shard_id", sa.BigInteger(), nullable=True),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("hands", sa.Integer(), nullable=True),
        sa.Column("pay", sa.Text(), nullable=False),
        sa.Column("price", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("started", sa.Boolean(), nullable=False),
        sa.Column("roster", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("hands_played", sa.Integer(), nullable=False),
        sa.Column("totals", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("vote", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("flag", sa.Text(), nullable=True),
        sa.Column("closed_at", sa.Double(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("charged", sa.Boolean(), nullable=True),
        sa.Column("voided", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("share_code", sa.Text(), nullable=True),
        sa.Column("history_pruned", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["players.id"], name=op.f("rooms_has_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("rooms_key")),
        sa.UniqueConstraint("open_code", name=op.f("rooms_one_open_code")),
        sa.UniqueConstraint("share_code", name=op.f("rooms_one_share_code")),
    )
    op.create_index(op.f("rooms_by_closed_at"), "rooms", ["closed_at"], unique=False)
    op.create_index(op.f("rooms_by_code"), "rooms", ["code"], unique=False)
    op.create_index(op.f("rooms_by_created_at"), "rooms", ["created_at"], unique=False)
    op.create_index(op.f("rooms_by_flag"), "rooms", ["flag"], unique=False)
    op.create_index(op.f("rooms_by_due_at"), "rooms", ["due_at"], unique=False)
    op.create_index(op.f("rooms_by_shard_id"), "rooms", ["shard_id"], unique=False)
    op.create_index("rooms_to_prune", "rooms", ["history_pruned", "closed_at"], unique=False)
    op.create_table(
        "tokens",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("tokens_has_player_id")),
        sa.PrimaryKeyConstraint("hash", name=op.f("tokens_key")),
    )
    op.create_index(op.f("tokens_by_player_id"), "tokens", ["player_id"], unique=False)
    op.create_table(
        "hands",
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("record", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("hands_has_room_id")),
        sa.PrimaryKeyConstraint("room_id", "number", name=op.f("hands_key")),
    )
    op.create_table(
        "ledger",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("debit", sa.Text(), nullable=False),
        sa.Column("credit", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.CheckConstraint("amount > 0", name="ledger_moves_something"),
        sa.CheckConstraint("room_id IS NOT NULL OR reason IS NOT NULL", name="ledger_says_why"),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("ledger_has_player_id")),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("ledger_has_room_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("ledger_key")),
    )
    op.create_index(op.f("ledger_by_player_id"), "ledger", ["player_id"], unique=False)
    op.create_index(op.f("ledger_by_room_id"), "ledger", ["room_id"], unique=False)
    op.create_index("ledger_by_kind", "ledger", ["kind", "at", "amount"], unique=False)
    op.create_index(
        "ledger_charges_once",
        "ledger",
        ["room_id", "player_id"],
        unique=True,
        sqlite_where=sa.text("kind = 'charge'"),
        postgresql_where=sa.text("kind = 'charge'"),
    )
    op.create_table(
        "participants",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("participants_has_player_id")),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("participants_has_room_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("participants_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("participants_by_player_id"), "participants", ["player_id"], unique=False)
    op.create_index(op.f("participants_by_room_id"), "participants", ["room_id"], unique=False)
    op.create_table(
        "seats",
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("held", sa.Integer(), nullable=False),
        sa.Column("connection", sa.BigInteger(), nullable=False),
        sa.Column("online", sa.Boolean(), nullable=False),
        sa.Column("evict_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("seats_has_player_id")),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("seats_has_room_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("seats_key")),
    )
    op.create_index(op.f("seats_by_evict_at"), "seats", ["evict_at"], unique=False)
    op.create_index(op.f("seats_by_room_id"), "seats", ["room_id"], unique=False)
    op.create_table(
        "snapshots",
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("shard_id", sa.BigInteger(), nullable=False),
        sa.Column("batch", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.Column("stranded", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("snapshots_has_room_id")),
        sa.PrimaryKeyConstraint("room_id", name=op.f("snapshots_key")),
    )
    op.create_index(op.f("snapshots_by_shard_id"), "snapshots", ["shard_id"], unique=False)
