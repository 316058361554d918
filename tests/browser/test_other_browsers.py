"""The main journeys in Firefox, in WebKit, and in a Chromium that lacks all that the oldest supported browsers lack."""

from contextlib import nullcontext

import pytest

from engine.registry import GAMES
from tests.browser import browsers
from tests.browser.layout import PHONE, check_layout
from tests.browser.listening import LISTEN, send_clip, silence
from tests.browser.oldest import make_oldest
from tests.browser.player import Player
from tests.browser.scenes import fix_deal
from tests.browser.webdriver_page import WebDriverPage
from tests.support.local_cluster import LocalCluster
from tests.support.namespaces import Network, why_no_namespaces
from tests.support.playing import table
from tests.support.real_cluster import eventually

STATE = "async () => (await import('/static/app/connection.js')).currentRoom().state"
RECORDED = """async (wav) => {
    const { audio } = await (await import("/static/talk/recordings.js")).toClip(new Blob([new Uint8Array(wav)]));
    return [...new Uint8Array(await audio.arrayBuffer())];
}"""
DURATION = """(flac) => new Promise((resolve) => {
    const audio = new Audio(URL.createObjectURL(new Blob([new Uint8Array(flac)], { type: "audio/flac" })));
    audio.oncanplay = audio.onerror = () => resolve(audio.error?.message ?? audio.duration);
})"""
# A card counts if it is large enough to read, and a finger can reach some of it.
CARDS_IN_SIGHT = """() => [...document.querySelectorAll(".own .pick")].filter((card) => {
    const { left, top, width, height } = card.firstElementChild.getBoundingClientRect();
    const reached = (x, y) => card.contains(document.elementFromPoint(left + x * width, top + y * height));
    return width >= 20 && height >= 28 && [0.1, 0.3, 0.6].some((x) => [0.1, 0.3, 0.6].some((y) => reached(x, y)));
}).map((card) => card.dataset.card)"""
# The tests' browsers ask for reduced motion, so that nothing moves while it is measured.
COUNT_FLIGHTS = """() => {
    const [animate, match] = [Element.prototype.animate, matchMedia.bind(window)];
    window.matchMedia = (query) => match(query.includes("reduced-motion") ? "not all" : query);
    window.flights = 0;
    Element.prototype.animate = function (...given) {
        const flight = animate.apply(this, given);
        flight.addEventListener("finish", () => flights++);
        return flight;
    };
}"""


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    """Where it may be made, a network with no way out holds the cluster and the browsers."""
    folder = tmp_path_factory.mktemp("cluster")
    with nullcontext() if why_no_namespaces() else Network(folder, [], []):
        async with LocalCluster(folder) as running:
            yield running


@pytest.fixture(scope="module", params=["oldest", "firefox", "webkit"])
async def browser(request, cluster, tmp_path_factory):
    """Its name, and Playwright's browser or a WebDriver session."""
    name = request.param
    starting = browsers.chromium() if name == "oldest" else getattr(browsers, name)(tmp_path_factory.mktemp(name))
    async with starting as started:
        yield name, started


@pytest.fixture
async def player(browser, cluster):
    """A visitor who is on no page yet. A console error fails the test."""
    name, driver = browser
    if name == "oldest":
        context = await driver.new_context(viewport=PHONE, locale="zh-CN", reduced_motion="reduce", has_touch=True)
        visitor = Player(await context.new_page(), cluster.url)
        await make_oldest(visitor.page, cluster.url)
        yield visitor
        await context.close()
        assert visitor.errors == []
    else:
        page = WebDriverPage(driver)
        await page.set_viewport_size(PHONE)
        yield Player(page, cluster.url)
        await page.evaluate("localStorage.clear()")
        errors = await driver.take_errors()
        await page.goto("about:blank")
        await driver.take_errors()
        assert errors == []


async def texts(page, selector):
    await page.wait_for_selector(selector)
    return await page.evaluate("(all) => [...document.querySelectorAll(all)].map((one) => one.textContent)", selector)


async def check_hand_in_sight(page):
    hand = (await page.evaluate(STATE))["view"]["hand"]
    assert hand
    assert sorted(await page.evaluate(CARDS_IN_SIGHT)) == sorted(hand)


@pytest.mark.parametrize("game", GAMES)
async def test_a_hand_is_shown_played_scored_and_replayed(browser, cluster, player, monkeypatch, game):
    page, name = player.page, f"{browser[0]}-{game}"
    fix_deal(monkeypatch, game, 1)
    await player.sign_up(cluster.url, "阿强")
    await player.open()
    await player.create_room(game, hands=4)
    await player.start_with_bots()
    await player.turn()
    await check_layout(page, name)
    for size in ({"width": 667, "height": 300}, PHONE):
        await page.set_viewport_size(size)
        await page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        await check_hand_in_sight(page)
    assert await player.play_hand() > 1

    match = await player.api.request("GET", f"/matches/{(await page.evaluate(STATE))['match']}")
    scores = [f"{score:+}".replace("-", "−") if score else "0" for score in match["hands"][0]["summary"]["scores"]]
    assert await texts(page, "dialog[data-name=summary] .result > .points") == scores
    await check_layout(page, f"{name}-summary")
    await player.close("summary")

    await player.press("menu")
    await player.press("exit", "menu")
    await player.press("confirm", "confirm")
    await player.press("replay", "settlement")
    await page.evaluate(COUNT_FLIGHTS)
    await player.set_speed("fastest")
    await page.wait_for_selector(".replay")
    if not await page.locator(".transport [aria-label=暂停]").count():
        await player.press("play")
    await page.wait_for_function("() => flights > 0")


async def test_a_newcomer_follows_an_invitation_talks_listens_and_reloads(browser, cluster, player):
    page = player.page
    await page.add_init_script(LISTEN)
    async with table(cluster.url, people=1) as (owner,):
        code = owner.state["room"]
        await player.open(f"/r/{code}")
        await player.press("sit", "invitation")
        await page.fill("[name=entered]", "Mei")
        await check_layout(page, f"{browser[0]}-sign-in")
        await player.press("enter", "sign-in")
        await owner.until(lambda state: state["seats"][1] and state["seats"][1]["name"] == "Mei")
        await page.wait_for_selector("[data-room]")
        if await player.dialog("recovery").count():
            await player.close("recovery")

        await player.press("chat")
        await page.fill("[name=text]", "<b>hi</b>")
        await player.press("send", "chat")
        await page.wait_for_selector("dialog[data-name=chat]", state="hidden")
        await send_clip(owner, seconds=0.5)
        await page.wait_for_function("() => heard.some((seconds) => Math.abs(seconds - 0.5) < 0.05)")
        # What this browser would record. An older page gives such a clip to <audio> as it is.
        clip = bytes(await page.evaluate(RECORDED, list(silence(seconds=0.8))))
        await send_clip(owner, 0.8, clip, "audio/flac")
        await page.wait_for_function("() => heard.some((seconds) => Math.abs(seconds - 0.8) < 0.05)")
        assert await page.evaluate(DURATION, list(clip)) == pytest.approx(0.8, abs=0.05)
        await player.press("chat")
        assert await texts(page, ".log .said") == ["<b>hi</b>"]
        await check_layout(page, f"{browser[0]}-chat")
        await player.close("chat")

        await page.reload()
        await player.press("ready")
        await owner.until(lambda state: state["seats"][1]["ready"])


async def test_the_lobby_opens_the_rules_and_the_settings(browser, player):
    page = player.page
    await player.open()
    assert await texts(page, ".game-name") == [game.name.zh for game in GAMES.values()]
    await check_layout(page, f"{browser[0]}-lobby")
    await player.press("book")
    await page.wait_for_selector(".book-card")
    await check_layout(page, f"{browser[0]}-rules")
    await player.close("rules")
    await player.press("settings")
    await player.choose("language", "en")
    assert await texts(page, "dialog[data-name=settings] h2") == ["Settings"]
    await check_layout(page, f"{browser[0]}-settings")


async def test_an_error_in_the_page_is_noticed(browser, player):
    name, driver = browser
    await player.open()
    # It comes from the page's own module, since a browser may keep quiet about a driver's script.
    await player.page.evaluate("async () => { setTimeout((await import('/static/core/dom.js')).h); }")

    async def errors():
        if name != "oldest":
            return await driver.take_errors()
        taken, player.errors[:] = player.errors[:], []
        return taken

    assert "TypeError" in (await eventually(errors))[0]
