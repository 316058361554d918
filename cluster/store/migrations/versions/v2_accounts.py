"""Accounts apart from players, each room's host and payer apart from its seats, and rematches.

A player's account gets the player's id, so every entry of the ledger keeps its values.
"""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_LEDGER_COLUMNS = "id, at, kind, {account}, debit, credit, amount, room_id, reason"
_PLAYER_COLUMNS = "id, name, external_id, recovery_hash, banned, created_at"
_EXIT_COLUMNS = "player_id, room_id, code, frame, command_ids, seen, at"


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    op.create_table(
        "accounts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("cards", sa.BigInteger(), nullable=False),
        sa.Column("held", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("cards >= held AND held >= 0", name="accounts_own_what_is_held"),
        sa.PrimaryKeyConstraint("id", name=op.f("accounts_key")),
    )
    op.execute("INSERT INTO accounts (id, cards, held) SELECT id, cards, held FROM players")

    op.execute("ALTER TABLE rooms RENAME COLUMN owner_id TO host_id")
    op.create_index(op.f("rooms_by_host_id"), "rooms", ["host_id"])
    op.execute("ALTER TABLE rooms ADD COLUMN payer_id TEXT CONSTRAINT rooms_has_payer_id REFERENCES accounts (id)")
    op.execute("UPDATE rooms SET payer_id = host_id WHERE pay = 'owner'")
    # The ledger has each room's held cards.
    op.execute("ALTER TABLE seats DROP COLUMN held")
    _rename_farewells()

    if is_sqlite:
        _rebuild_ledger()
        _rebuild_players()
    else:
        _alter_in_place()
    _add_hints_and_rematches()


def _add_hints_and_rematches() -> None:
    op.add_column("rooms", sa.Column("hints", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("rooms", sa.Column("rematch_of", sa.Text(), nullable=True))
    op.add_column("rooms", sa.Column("kept", sa.JSON(none_as_null=True), nullable=True))
    op.create_index("rooms_one_rematch", "rooms", ["rematch_of"], unique=True)
    op.create_table(
        "invitations",
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("invitations_has_player_id")),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("invitations_has_room_id")),
        sa.PrimaryKeyConstraint("player_id", "room_id", name=op.f("invitations_key")),
    )
    op.create_index(op.f("invitations_by_at"), "invitations", ["at"])


def _rename_farewells() -> None:
    op.create_table(
        "seat_exits",
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("frame", sa.LargeBinary(), nullable=False),
        sa.Column("command_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("seen", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name=op.f("seat_exits_has_player_id")),
        sa.PrimaryKeyConstraint("player_id", name=op.f("seat_exits_key")),
    )
    op.execute(f"INSERT INTO seat_exits ({_EXIT_COLUMNS}) SELECT {_EXIT_COLUMNS} FROM farewells")
    op.drop_table("farewells")
    op.create_index(op.f("seat_exits_by_at"), "seat_exits", ["at"])


def _alter_in_place() -> None:
    op.execute("ALTER TABLE rooms RENAME CONSTRAINT rooms_has_owner_id TO rooms_has_host_id")
    op.drop_constraint(op.f("ledger_has_player_id"), "ledger")
    op.alter_column("ledger", "player_id", new_column_name="account_id")
    op.execute("ALTER INDEX ledger_by_player_id RENAME TO ledger_by_account_id")
    op.create_foreign_key(op.f("ledger_has_account_id"), "ledger", "accounts", ["account_id"], ["id"])
    op.drop_column("players", "cards")
    op.drop_column("players", "held")
    op.create_foreign_key(op.f("players_has_id"), "players", "accounts", ["id"], ["id"])


def _rebuild_ledger() -> None:
    """SQLite cannot change a table's constraints."""
    op.rename_table("ledger", "old_ledger")
    op.create_table(
        "ledger",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("debit", sa.Text(), nullable=False),
        sa.Column("credit", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("room_id", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.CheckConstraint("amount > 0", name="ledger_moves_something"),
        sa.CheckConstraint("room_id IS NOT NULL OR reason IS NOT NULL", name="ledger_says_why"),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name=op.f("ledger_has_account_id")),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("ledger_has_room_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("ledger_key")),
    )
    new, old = (_LEDGER_COLUMNS.format(account=name) for name in ("account_id", "player_id"))
    op.execute(f"INSERT INTO ledger ({new}) SELECT {old} FROM old_ledger")
    op.drop_table("old_ledger")
    op.create_index(op.f("ledger_by_account_id"), "ledger", ["account_id"])
    op.create_index(op.f("ledger_by_room_id"), "ledger", ["room_id"])
    op.create_index("ledger_by_kind", "ledger", ["kind", "at", "amount"])
    charges = sa.text("kind = 'charge'")
    op.create_index("ledger_charges_once", "ledger", ["room_id", "account_id"], unique=True, sqlite_where=charges)
    for verb in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER ledger_no_{verb.lower()} BEFORE {verb} ON ledger "
            "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
        )


def _rebuild_players() -> None:
    """Other tables refer to this one by name, so it is dropped and filled again, and the commit checks their keys."""
    op.execute("PRAGMA defer_foreign_keys=ON")
    op.execute(f"CREATE TABLE old_players AS SELECT {_PLAYER_COLUMNS} FROM players")
    op.drop_table("players")
    op.create_table(
        "players",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=True),
        sa.Column("recovery_hash", sa.Text(), nullable=True),
        sa.Column("banned", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["accounts.id"], name=op.f("players_has_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("players_key")),
        sa.UniqueConstraint("external_id", name=op.f("players_one_external_id")),
        sa.UniqueConstraint("recovery_hash", name=op.f("players_one_recovery_hash")),
    )
    op.execute(f"INSERT INTO players ({_PLAYER_COLUMNS}) SELECT {_PLAYER_COLUMNS} FROM old_players")
    op.drop_table("old_players")
    op.create_index(op.f("players_by_created_at"), "players", ["created_at"])
