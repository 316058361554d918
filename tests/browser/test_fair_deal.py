from copy import deepcopy
from hashlib import sha256
from pathlib import Path

from playwright.async_api import expect

from engine.dealing import deal_hand
from engine.registry import GAMES
from engine.shuffle import commitment
from tests.browser.layout import check_layout
from tests.browser.player import LAN_HOST
from tests.support.playing import play, table

VERIFY = "async (given) => (await import('/static/fair/verify.js')).verify(...given)"
HASHES = """async (lengths) => {
    const { sha256 } = await import("/static/fair/sha256.js");
    return lengths.map((length) => [...sha256(new Uint8Array(length).fill(200))]);
}"""


def test_the_worked_example_in_the_docs_is_what_the_engine_deals():
    page = (Path(__file__).parents[2] / "docs" / "fair-deal.md").read_text(encoding="utf-8")
    seed = "0123456789abcdef" * 4
    deal = deal_hand(GAMES["laomazi"], {}, seed, ["tea", None, "牌"], None)
    hands = [f"| seat {seat} | `{' '.join(cards)}` |" for seat, cards in enumerate(deal.hands)]
    assert [line for line in (seed, commitment(seed), f"seat {deal.dealer} deals", *hands) if line not in page] == []


async def test_the_check_agrees_with_the_server_in_every_game_and_fails_on_any_change(cluster, visit):
    page = (await visit()).page
    lengths = [0, 1, 55, 56, 63, 64, 119, 120, 1000]
    assert await page.evaluate(HASHES, lengths) == [list(sha256(b"\xc8" * length).digest()) for length in lengths]

    async def failed(*given):
        return {check for check, passed in (await page.evaluate(VERIFY, list(given))).items() if not passed}

    for game in GAMES:
        async with table(cluster.url, game) as clients:
            await clients[0].send({"t": "ready", "entropy": "随便 🀄"})
            seen = {"seat": 0, "commitment": clients[0].state["deal"]["commitment"], "entropy": ["随便 🀄"]}
            await play(clients, until=lambda state: state["phase"] == "between")
            record = (await clients[0].request("GET", f"/matches/{clients[0].state['match']}"))["hands"][0]
        seen["cards"] = record["deal"]["hands"][0]
        checks = await page.evaluate(VERIFY, [record, seen])
        assert checks == dict.fromkeys(("commitment", "deck", "dealer", "promise", "entropy", "cards"), True), game

        seed = record["seed"][::-1]
        assert await failed(record | {"seed": seed}) >= {"commitment", "deck"}
        recommitted = record | {"seed": seed, "commitment": sha256(seed.encode()).hexdigest()}
        assert await failed(recommitted, seen) >= {"promise", "deck"}
        assert await failed(record | {"entropy": [None] * len(clients)}, seen) >= {"entropy", "deck"}
        assert await failed(record, seen, [0]) == {"bots"}
        swapped = deepcopy(record)
        swapped["deal"]["hands"][:2] = swapped["deal"]["hands"][1::-1]
        assert await failed(swapped, seen) == {"deck", "cards"}


async def test_a_plain_http_address_plays_checks_deals_and_says_what_it_lacks(cluster, visit):
    player = await visit("阿强", url=cluster.url.replace("127.0.0.1", LAN_HOST))
    page = player.page
    assert await page.evaluate("[isSecureContext, crypto.subtle, crypto.randomUUID]") == [False, None, None]
    await player.create_room("laomazi", hands=2)
    await player.press("invite")
    assert await player.toast_after("copy", "invite") == "已复制"
    await player.close("invite")
    await player.press("microphone")
    await expect(player.dialog("no-microphone")).to_contain_text("HTTPS")
    await player.press("ok", "no-microphone")
    await player.press("places")
    await expect(player.dialog("places")).to_contain_text("HTTPS")
    await player.close("places")

    await player.start_with_bots()
    await player.play_hand()
    await player.press("check", "summary")
    await expect(page.locator(".verdict")).to_have_text("验证通过")
    await expect(page.locator(".checks .passed")).to_have_count(7)
    await page.click(".figures summary")
    await check_layout(page, "deal-check")
    await player.close("deal-check")

    match = await player.api.request("GET", f"/matches/{player.state['match']}")
    match["hands"][0]["seed"] = "0" * 64
    await page.route("**/matches/*", lambda route: route.fulfill(json=match))
    await player.press("check", "summary")
    await expect(page.locator(".verdict")).to_have_text("验证未通过")
    await player.close("deal-check")
    await player.press("ready", "summary")
    await expect(page.locator(".hand-number")).to_have_text("第2/2局")
