"""An operator's evening, on a real cluster of two nodes under load."""

import asyncio
import os
import re
import signal
import subprocess
from time import perf_counter

import pytest
from playwright.async_api import expect

from deploy.client import Client
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from engine.registry import GAMES
from tests.browser.console import check_fit, confirm, open_page, sign_in
from tests.support.real_cluster import PAIZHUO, environment_with, eventually

ROOMS = 12


@pytest.fixture
async def cluster():
    # A busy machine must not cause failovers of its own.
    async with TemporaryCluster(nodes=2, actors_per_node=1, dead_after_s=20) as running:
        yield running


async def test_an_operator_sees_a_failover_drains_a_node_and_grants_cards(cluster, visit):
    plan = LoadPlan([GAMES["baifen"]], ROOMS, every_s=1)
    async with LoadDriver(plan, cluster.url, cluster.admin_token).playing() as load:
        customer = await Client.sign_up(cluster.url, "老王")
        operator = await sign_in(visit, cluster.admin_token)
        page = operator.page
        await expect(page.locator("[data-stat=rooms] b")).to_have_text(str(ROOMS))
        await expect(page.locator("[data-stat=players] b")).to_have_text(str(4 * ROOMS))
        await expect(page.locator("[data-stat=moves] b")).to_have_text(re.compile("[1-9]"))

        await open_page(operator, "cluster")
        shard = max((await cluster.cluster())["shards"], key=lambda shard: shard["rooms"])
        os.kill(shard["pid"], signal.SIGKILL)
        failover = page.locator("[data-event=failover]").last
        await expect(failover).to_contain_text(f"shard {shard['id']}")
        await expect(failover).to_contain_text(re.compile(rf"the actor died · {shard['rooms']} rooms · paused \d"))

        busy = page.locator(".host", has=page.locator(f'[data-shard="{shard["id"]}"][data-state=serving]'))
        node = page.locator(f'[data-node="{await busy.get_attribute("data-node")}"]')
        await node.locator("[data-act=drain]").click()
        await confirm(operator, "drain")
        await expect(node.locator(".badge")).to_have_text("Drained")
        await expect(page.locator("[data-event=move]").first).to_contain_text("draining")
        await check_fit(page, "drained")

        await open_page(operator, "players")
        await page.fill("[name=q]", "老王")
        await page.click("a.who:has-text('老王')")
        await operator.press("grant")
        await confirm(operator, "cards", amount="30", reason="a prize")
        await expect(page.locator("[data-cards]")).to_have_text("50")
        assert (await customer.request("GET", "/me"))["cards"] == 50
        await open_page(operator, "log")
        await expect(page.locator("[data-panel=log] tbody b")).to_have_text(["Granted cards", "Drained a node"])

        since = perf_counter()
        await eventually(lambda: load.all_moved_since(since))
        assert load.stats.sockets_lost == 0
        command = [*PAIZHUO, "status", "--data", cluster.data]
        told = await asyncio.to_thread(subprocess.run, command, env=environment_with(), capture_output=True, text=True)
        assert "is drained and may be stopped" in told.stdout, told.stderr
