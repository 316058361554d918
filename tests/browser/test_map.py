"""The map of the seats, which the gateway fetches from a stand-in for Amap."""

import re

import pytest
from aiohttp import web
from playwright.async_api import expect

from tests.support.local_cluster import LocalCluster
from tests.support.stand_ins import Amap

BEIJING = {"latitude": 39.915, "longitude": 116.404}


@pytest.fixture
async def amap():
    async with Amap() as running:
        yield running


@pytest.fixture
async def cluster(tmp_path, amap):
    async with LocalCluster(tmp_path, amap_key="the-key", amap_url=amap.url) as running:
        yield running


async def test_the_sketch_stands_in_until_the_gateway_brings_a_map(amap, visit):
    player = await visit("阿强", permissions=["geolocation"], geolocation=BEIJING)
    page = player.page
    await player.create_room("laomazi")
    amap.faults["/v3/staticmap"] = lambda: web.Response(text="over quota")
    player.expect_refusal(502)
    await player.press("places")
    async with page.expect_response("**/me/map"):
        await player.press("share", "places")
    await expect(page.locator("svg.sketch")).to_be_visible()
    await expect(player.dialog("places")).to_contain_text("位置会发给高德")

    amap.faults.clear()
    await page.reload()
    await expect(page.locator("img.sketch")).to_have_attribute("src", re.compile("^data:image/png"))
    assert [query["markers"] for _, query in amap.calls] == ["mid,0xC5281C,A:116.410244,39.916404"] * 2
