"""An operator's business runs on the same audited clusters as rooms."""

import pytest

from tests.rooms.conftest import cluster, cluster_on_both, separate_stores, start_cluster  # noqa: F401
from tests.support.stand_ins import BackOffice, WeChat


@pytest.fixture
async def wechat():
    async with WeChat() as running:
        yield running


@pytest.fixture
async def back_office():
    async with BackOffice() as running:
        yield running
