"""Clubs, rooms for others, spectators and auto-play."""

import sqlalchemy as sa
from alembic import op

revision = "2.1"
down_revision = "2"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    _add_clubs()
    _add_their_records()
    op.add_column("seats", sa.Column("network", sa.Text(), nullable=True))
    op.add_column("rooms", sa.Column("spectators", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("rooms", sa.Column("auto_play_s", sa.Integer(), nullable=True))
    op.add_column("rooms", sa.Column("host_sits", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.execute("ALTER TABLE rooms ADD COLUMN club_id TEXT CONSTRAINT rooms_has_club_id REFERENCES clubs (id)")
    op.execute(
        "ALTER TABLE rooms ADD COLUMN preset_id TEXT CONSTRAINT rooms_has_preset_id REFERENCES club_presets (id)"
    )
    for name, columns, condition in (
        ("rooms_by_club", ["club_id", "closed_at"], sa.text("club_id IS NOT NULL")),
        ("rooms_open_in_clubs", ["preset_id"], sa.text("preset_id IS NOT NULL AND closed_at IS NULL")),
    ):
        op.create_index(name, "rooms", columns, sqlite_where=condition, postgresql_where=condition)


def _add_clubs() -> None:
    op.create_table(
        "clubs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Text(), nullable=False),
        sa.Column("fund_id", sa.Text(), nullable=False),
        sa.Column("low_cards", sa.Integer(), nullable=False),
        sa.Column("distinct_networks", sa.Boolean(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("closed_at", sa.Double(), nullable=True),
        sa.UniqueConstraint("fund_id", name=op.f("clubs_one_fund_id")),
        *_keys("clubs", ["id"], owner_id="players", fund_id="accounts"),
    )
    _index("clubs", "owner_id", "created_at")
    op.create_table(
        "club_members",
        sa.Column("club_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("remark", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        *_keys("club_members", ["club_id", "player_id"], club_id="clubs", player_id="players"),
    )
    _index("club_members", "player_id")
    op.create_index("club_members_by_role", "club_members", ["club_id", "role"])
    op.create_table(
        "club_presets",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("club_id", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("options", _JSON, nullable=False),
        sa.Column("seats", sa.Integer(), nullable=False),
        sa.Column("hands", sa.Integer(), nullable=True),
        sa.Column("hints", sa.Boolean(), nullable=False),
        sa.Column("spectators", sa.Boolean(), nullable=False),
        sa.Column("auto_play_s", sa.Integer(), nullable=True),
        sa.Column("removed", sa.Boolean(), nullable=False),
        *_keys("club_presets", ["id"], club_id="clubs"),
    )
    _index("club_presets", "club_id")
    op.create_table(
        "club_apart",
        sa.Column("group_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("club_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        *_keys("club_apart", ["group_id", "player_id"], player_id="players", club_id="clubs"),
    )
    _index("club_apart", "player_id", "club_id")


def _add_their_records() -> None:
    op.create_table(
        "deferred",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("account_id", sa.Text(), nullable=False),
        sa.Column("cards", sa.BigInteger(), nullable=False),
        sa.Column("held", sa.BigInteger(), nullable=False),
        *_keys("deferred", ["id"], account_id="accounts"),
    )
    _index("deferred", "account_id")
    op.create_table(
        "club_results",
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("club_id", sa.Text(), nullable=False),
        sa.Column("closed_at", sa.Double(), nullable=False),
        sa.Column("score", sa.BigInteger(), nullable=False),
        sa.Column("top", sa.Integer(), nullable=False),
        *_keys("club_results", ["room_id", "player_id"], room_id="rooms", player_id="players", club_id="clubs"),
    )
    op.create_index("club_results_by_club", "club_results", ["club_id", "closed_at"])
    op.create_index("club_results_by_player", "club_results", ["player_id", "club_id", "closed_at"])
    op.create_table(
        "club_log",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("club_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("by_id", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("detail", _JSON, nullable=True),
        *_keys("club_log", ["id"], club_id="clubs", by_id="players", player_id="players"),
    )
    _index("club_log", "club_id")


def _keys(table: str, primary: list[str], **foreign: str) -> list[sa.Constraint]:
    """`foreign` names the table whose id each column holds."""
    references = [
        sa.ForeignKeyConstraint([column], [f"{other}.id"], name=op.f(f"{table}_has_{column}"))
        for column, other in foreign.items()
    ]
    return [*references, sa.PrimaryKeyConstraint(*primary, name=op.f(f"{table}_key"))]


def _index(table: str, *columns: str) -> None:
    for column in columns:
        op.create_index(op.f(f"{table}_by_{column}"), table, [column])
