"""Splits, merges and removable nodes on the cluster map."""

import asyncio

import pytest
from playwright.async_api import expect

from actors.room.departures import Departures
from actors.supervisors.shards import parking, state
from deploy.client import Client
from tests.browser.console import check_fit, confirm, open_page, sign_in
from tests.browser.layout import SIZES


@pytest.mark.parametrize("cluster", [{"nodes": 3, "actors_per_node": 1}], indirect=True)
async def test_the_map_names_the_removable_node_and_shows_rooms_on_their_way(cluster, visit, monkeypatch):
    may_give, send = asyncio.Event(), Departures._send

    async def send_when_allowed(*arguments):
        await may_give.wait()
        return await send(*arguments)

    monkeypatch.setattr(Departures, "_send", send_when_allowed)
    monkeypatch.setattr(parking, "QUIET_S", 0)
    monkeypatch.setattr(state, "_GATEWAYS_HEARD_S", 0)
    operator = await sign_in(visit, cluster.admin_token, SIZES["upright"], "zh-CN")
    page = operator.page
    await open_page(operator, "cluster")
    await expect(page.locator(".map-advice")).to_contain_text("可以排空后停机：node-3")
    await expect(page.locator('[data-node="node-3"] .badge')).to_have_text("可移除")
    for _ in range(12):
        host = await Client.sign_up(cluster.url, "阿强")
        await host.request("POST", "/rooms", {"game": "laomazi"})
    await expect(page.locator("[data-shard] b")).to_have_text(["6", "6"])
    await check_fit(page, "removable-phone")

    await operator.press("rebalance")
    await confirm(operator, "rebalance")
    await expect(page.locator(".is-regrouping small:last-child")).to_have_text(["→ #3", "← #1"])
    await expect(page.locator(".map-advice")).to_have_count(0)
    await check_fit(page, "splitting-phone")
    may_give.set()
    await expect(page.locator("[data-shard] b")).to_have_text(["4", "4", "4"])
    await expect(page.locator("[data-event=split]").first).to_contain_text("重新均衡 · 2 ")
    await page.set_viewport_size(SIZES["desktop"])
    await check_fit(page, "split-desktop")
