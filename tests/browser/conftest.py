"""Real Chromium against a local cluster. A console error on any page fails the test."""

import pytest

from tests.browser.browsers import chromium
from tests.browser.layout import PHONE
from tests.browser.player import Player
from tests.browser.scenes import fix_deal
from tests.support.local_cluster import LocalCluster


@pytest.fixture
async def cluster(tmp_path, request):
    """Parametrise it indirectly with a dict to change settings."""
    async with LocalCluster(tmp_path, **getattr(request, "param", {})) as running:
        yield running


@pytest.fixture
def long_hand(monkeypatch):
    """A deal of 捉老麻子 that gives seat 0 several turns. Bots can win a random deal before its first."""
    fix_deal(monkeypatch, "laomazi", 1)


@pytest.fixture(scope="module")
def microphone(request):
    """What the user answers when a page asks for it. A test may parametrise it indirectly as `deny`."""
    return getattr(request, "param", "allow")


@pytest.fixture(scope="module")
async def shared_chromium(microphone):
    async with chromium(microphone) as browser:
        yield browser


@pytest.fixture
async def visit(cluster, shared_chromium):
    """`await visit(name)` opens the client on a device of its own, signed in unless `name` is None."""
    players = []

    async def open_page(name=None, *, path="/", url=cluster.url, size=PHONE, locale="zh-CN", go=True, **device):
        device = {"reduced_motion": "reduce", "has_touch": True} | device
        context = await shared_chromium.new_context(viewport=size, locale=locale, **device)
        players.append(player := Player(await context.new_page(), url))
        await player.prepare()
        if name:
            await player.sign_up(cluster.url, name)
        if go:
            await player.open(path)
        return player

    yield open_page
    errors = [error for player in players for error in player.errors]
    for context in shared_chromium.contexts:
        await context.close()
    assert errors == []
