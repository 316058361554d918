"""Fixtures that every folder of tests may use."""

from tests.support.databases import database, database_url, postgres, postgres_url  # noqa: F401
from tests.support.released import released_python  # noqa: F401
