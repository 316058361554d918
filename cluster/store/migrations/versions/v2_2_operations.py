"""Sign-in, live settings, player care and the back office's feed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2.2"
down_revision = "2.1"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_JSON = sa.JSON(none_as_null=True)
_TEXT, _TIME = sa.Text(), sa.Double[float]()


def upgrade() -> None:
    op.add_column("players", sa.Column("name_locked", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("players", sa.Column("muted_until", _TIME))
    op.add_column("players", sa.Column("erased_at", _TIME))
    op.add_column("operator_tokens", sa.Column("scope", _TEXT))
    _table(
        "live_settings",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        *_required(version=sa.BigInteger(), changed=_JSON),
    )
    _add_sign_in()
    _add_care()
    _add_feed()


def _add_sign_in() -> None:
    _table(
        "identities",
        *_required(issuer=_TEXT, subject=_TEXT, player_id=_TEXT),
        key=("issuer", "subject"),
        foreign={"player_id": "players"},
        indexed=("player_id",),
    )
    _table(
        "sign_in_links",
        *_required(hash=_TEXT, player_id=_TEXT, expires_at=_TIME),
        key=("hash",),
        foreign={"player_id": "players"},
        indexed=("player_id", "expires_at"),
    )
    _table("pictures", *_required(id=_TEXT, media_type=_TEXT, image=sa.LargeBinary()))
    _table("welcomes", *_required(day=sa.Integer(), network=_TEXT, players=sa.Integer()), key=("day", "network"))


def _add_care() -> None:
    _table(
        "chat",
        *_required(id=_SERIAL, room_id=_TEXT, player_id=_TEXT, seat=sa.Integer(), at=_TIME, said=_JSON),
        indexed=("room_id", "player_id", "at"),
    )
    _table(
        "pair_warnings",
        *_required(room_id=_TEXT, one_id=_TEXT, other_id=_TEXT, kind=_TEXT),
        key=("room_id", "one_id", "other_id", "kind"),
    )
    _table(
        "player_reports",
        *_required(id=_SERIAL, at=_TIME, room_id=_TEXT, by_id=_TEXT, player_id=_TEXT),
        *_required(kind=_TEXT, note=_TEXT, chat=_JSON),
        sa.Column("resolved_at", _TIME),
        sa.Column("resolved_by", _TEXT),
        sa.Column("resolution", _TEXT),
        foreign={"room_id": "rooms", "by_id": "players", "player_id": "players"},
        indexed=("by_id", "player_id", "resolved_at"),
        sqlite_autoincrement=True,
    )
    op.create_index("player_reports_once", "player_reports", ["room_id", "by_id", "player_id"], unique=True)
    _table("erasures", *_required(player_id=_TEXT), key=("player_id",), foreign={"player_id": "players"})


def _add_feed() -> None:
    _table(
        "events",
        *_required(id=_SERIAL),
        sa.Column("position", sa.BigInteger()),
        *_required(at=_TIME, kind=_TEXT, about=_TEXT),
    )
    op.create_index("events_in_order", "events", ["position"], unique=True)
    _table(
        "webhooks",
        *_required(id=_TEXT, url=_TEXT, secret=_TEXT, created_at=_TIME, delivered=sa.BigInteger()),
        sa.Column("delivered_at", _TIME),
        *_required(due_at=_TIME, failures=sa.Integer()),
        sa.Column("error", _TEXT),
    )


def _required(**types: sa.types.TypeEngine[Any]) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _table(
    name: str,
    *columns: sa.Column[Any],
    key: tuple[str, ...] = ("id",),
    foreign: dict[str, str] | None = None,
    indexed: tuple[str, ...] = (),
    **options: Any,
) -> None:
    """`foreign` names the table whose id each column holds."""
    references = [
        sa.ForeignKeyConstraint([column], [f"{other}.id"], name=op.f(f"{name}_has_{column}"))
        for column, other in (foreign or {}).items()
    ]
    op.create_table(name, *columns, *references, sa.PrimaryKeyConstraint(*key, name=op.f(f"{name}_key")), **options)
    for column in indexed:
        op.create_index(op.f(f"{name}_by_{column}"), name, [column])
