"""Fixtures that every folder of tests may use."""

from tests.support.databases import database, database_url, postgres, postgres_url  # noqa: F401
from tests.support.released import released_python  # noqa: F401

_LONGEST_FIRST = ("tests/simulation/test_seeds.py", "tests/browser/", "tests/real/")


def pytest_collection_modifyitems(items):
    """Otherwise one worker is left with a long file at the end, while the other has nothing to do."""
    items.sort(key=lambda item: [not item.nodeid.startswith(prefix) for prefix in _LONGEST_FIRST])
