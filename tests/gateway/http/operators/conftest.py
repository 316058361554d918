import pytest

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
