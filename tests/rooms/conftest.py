"""Clusters that are audited as each test ends."""

from contextlib import AsyncExitStack

import pytest

from tests.rooms.rig import Cluster, SeparateStores


@pytest.fixture
async def start_cluster(tmp_path):
    async with AsyncExitStack() as stack:
        # A stall of a busy machine must not pass for an outage, which would restart the clocks that tests skip.
        defaults = {"gateways": 2, "outage_s": 1000, "gateway_drain_s": 0}
        yield lambda **settings: stack.enter_async_context(Cluster(tmp_path, **defaults | settings))


@pytest.fixture
async def cluster(start_cluster):
    return await start_cluster()


@pytest.fixture
async def cluster_on_both(start_cluster, database_url):
    return await start_cluster(database=database_url)


@pytest.fixture
async def separate_stores(tmp_path, database_url):
    async with SeparateStores(tmp_path, gateways=2, database=database_url, gateway_drain_s=0) as cluster:
        yield cluster
