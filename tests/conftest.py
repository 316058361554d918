"""Fixtures that every folder of tests may use, and the order of the files."""

import pytest
from aiohttp import web_app

from cluster.runtime.garbage import tune_garbage_collector
from tests.support.databases import database, database_url, empty_url, postgres, postgres_url  # noqa: F401
from tests.support.released import released_python  # noqa: F401

_LONGEST_FIRST = ("tests/simulation/", "tests/real/", "tests/gateway/")


def pytest_collection_modifyitems(items):
    """Spreads the browsers' files, which use every core, among the others, which often wait.

    Long files go first, or one worker is left with one at the end while the other has nothing to do.
    """
    files = dict.fromkeys(map(_file_of, items))
    browsers = [file for file in files if file.startswith("tests/browser/")]
    others = [file for file in files if file not in browsers]
    others.sort(key=lambda file: [not file.startswith(prefix) for prefix in _LONGEST_FIRST])
    progress = {file: index / len(kind) for kind in (browsers, others) for index, file in enumerate(kind)}
    items.sort(key=lambda item: progress[_file_of(item)])


def pytest_collection_finish():
    tune_garbage_collector()


@pytest.fixture(scope="module", autouse=True)
def _forget_gateways():
    """aiohttp caches the last thousand routes that it served, and so their clusters: collections would take seconds."""
    yield
    web_app._cached_build_middleware.cache_clear()


def _file_of(item):
    return item.nodeid.partition("::")[0]
