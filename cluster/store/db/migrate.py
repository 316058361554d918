"""Bringing a store up to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text

_MIGRATION_LOCK = 0x7061697A


class WrongSchema(Exception):
    """One line that tells the operator what to do."""


def migrate(db: Connection) -> None:
    """Run inside a write transaction. Several processes may do so at once."""
    if db.dialect.name == "postgresql":
        db.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
    if not _is_current(db):
        command.upgrade(alembic_config(db), "head")


def check_schema(db: Connection) -> None:
    """For commands that must not change the store."""
    if not _is_current(db):
        raise WrongSchema("The store is empty or from an older release: start this release on it once to migrate it")


def alembic_config(db: Connection) -> Config:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parents[1] / "migrations").replace("%", "%%"))
    return config


def _is_current(db: Connection) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config(db))
    stored = MigrationContext.configure(db).get_current_revision()
    if stored is not None and stored not in {script.revision for script in scripts.walk_revisions()}:
        raise WrongSchema(f"The store was written by a newer release (format {stored}): upgrade Paizhuo to open it")
    return stored == scripts.get_current_head()
