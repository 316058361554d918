"""The supervisors' leases, and an index of the closed rooms that the search has yet to take in."""

import sqlalchemy as sa
from alembic import op

revision = "2.4"
down_revision = "2.3"


def upgrade() -> None:
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("term", sa.BigInteger(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("leases_key")),
    )
    unindexed = sa.text("searchable IS NULL")
    op.create_index(
        op.f("rooms_closed_to_index"), "rooms", ["closed_at"], sqlite_where=unindexed, postgresql_where=unindexed
    )
