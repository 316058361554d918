"""Real Chromium against a local cluster. A console error on any page fails the test."""

import shutil

import pytest
from playwright.async_api import async_playwright

from tests.browser.layout import PHONE
from tests.browser.player import LAN_HOST, Player
from tests.support.local_cluster import LocalCluster

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--use-fake-device-for-media-stream",
    # No other name resolves, so the browser cannot leave this machine.
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
async def cluster(tmp_path, request):
    """Parametrise it indirectly with a dict to change settings."""
    async with LocalCluster(tmp_path, **getattr(request, "param", {})) as running:
        yield running


@pytest.fixture
async def visit(cluster):
    """`await visit(name)` opens the client on a device of its own, signed in unless `name` is None."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "The browser tests need chromium on PATH"
    players = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=FLAGS)

        async def open_page(name=None, *, path="/", url=cluster.url, size=PHONE, locale="zh-CN", go=True, **device):
            device = {"reduced_motion": "reduce", "has_touch": True} | device
            context = await browser.new_context(viewport=size, locale=locale, **device)
            players.append(player := Player(await context.new_page(), url))
            if name:
                await player.sign_up(cluster.url, name)
            if go:
                await player.open(path)
            return player

        yield open_page
        errors = [error for player in players for error in player.errors]
        await browser.close()
    assert errors == []
