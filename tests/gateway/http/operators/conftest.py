import pytest

from tests.rooms.rig import Cluster
from tests.support.local_cluster import LocalCluster


@pytest.fixture
async def cluster(tmp_path):
    async with LocalCluster(tmp_path, nodes=2, gateways=2, scrape_token="scraper") as running:
        yield running


@pytest.fixture
async def on_both(tmp_path, database_url):
    """A cluster on each kind of database."""
    async with LocalCluster(tmp_path, nodes=2, gateways=2, database=database_url) as running:
        yield running


@pytest.fixture
async def audited(tmp_path, database_url):
    """On each kind of database. Its books are checked as the test ends."""
    async with Cluster(tmp_path, gateways=2, database=database_url, outage_s=1000, gateway_drain_s=0) as running:
        yield running
