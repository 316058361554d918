"""Fixtures for tests that hold on both databases. One PostgreSQL serves a whole run; each test has its own database."""

from contextlib import closing

import pytest

from cluster.store.db.database import Database
from cluster.store.db.migrate import migrate
from deploy.drills.fixtures.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    # Tests that crash the server start their own.
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.fresh_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """A database with no tables."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'paizhuo.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def database(database_url):
    """A migrated store."""
    with closing(migrated(database_url)) as store:
        yield store


def migrated(url):
    store = Database(url)
    with store.writing() as db:
        migrate(db)
    return store
