"""Reviews of hands, and practice rooms."""

import sqlalchemy as sa
from alembic import op

revision = "2.5"
down_revision = "2.4"


def upgrade() -> None:
    op.add_column("rooms", sa.Column("practice", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "reviews",
        sa.Column("room_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("seat", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("review", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["room_id"], ["rooms.id"], name=op.f("reviews_has_room_id")),
        sa.PrimaryKeyConstraint("room_id", "number", "seat", name=op.f("reviews_key")),
    )
