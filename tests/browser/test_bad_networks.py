import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.support.playing import stored_moves, table


class Network:
    """Stands between a browser and its gateway, and can lose connections as a phone's network does."""

    def __init__(self, gateway_url):
        self._port = urlsplit(gateway_url).port
        self._links = []
        self.up = asyncio.Event()
        self.up.set()

    async def link(self, from_browser, to_browser):
        await self.up.wait()
        from_gateway, to_gateway = await asyncio.open_connection("127.0.0.1", self._port)
        link = {"browser": to_browser, "gateway": to_gateway, "deaf": False}
        self._links.append(link)

        async def carry(reader, writer):
            with suppress(ConnectionError):
                while data := await reader.read(65536):
                    if not (link["deaf"] and writer is to_browser):
                        writer.write(data)
            if not link["deaf"]:
                writer.close()

        await asyncio.gather(carry(from_browser, to_gateway), carry(from_gateway, to_browser))

    def lose_answers(self):
        for link in self._links:
            link["deaf"] = True

    def close(self, *sides):
        for link in self._links:
            for side in sides:
                link[side].close()


@pytest.fixture
async def network(cluster):
    network = Network(cluster.url)
    server = await asyncio.start_server(network.link, "127.0.0.1", 0)
    network.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield network
    server.close()
    network.close("browser", "gateway")


def shown_cards(player):
    return player.page.eval_on_selector_all(".pick", "(cards) => cards.map((card) => card.dataset.card)")


async def test_a_reload_a_killed_actor_a_lost_answer_and_a_second_tab_lose_nothing(cluster, network, visit):
    player = await visit("阿强", url=network.url)
    page = player.page
    code = await player.create_room("baifen")
    await player.start_with_bots()
    await player.move(await player.turn())

    ask, cards = await player.turn(), await shown_cards(player)
    await page.reload()
    assert (await player.turn(), await shown_cards(player)) == (ask, cards)

    actor = await cluster.actor_of(code)
    cluster.fleet.kill(actor)
    await player.move(ask)
    ask = await player.turn()
    assert await cluster.actor_of(code) != actor

    await player.press("hint")
    await page.wait_for_selector("[data-hinted]")
    network.lose_answers()
    network.up.clear()
    await page.click("[data-hinted]")
    await expect(page.locator(".actions")).to_have_attribute("disabled", "")
    network.close("browser", "gateway")
    await expect(page.locator(".trouble")).to_have_text("正在重新连接…")
    network.up.set()
    ask, cards = await player.turn(), await shown_cards(player)
    await expect(page.locator(".trouble")).to_have_count(0)
    sent = [frame for frame in player.sent if frame["t"] == "move"]
    assert sent[-1] == sent[-2], "It is sent again with the same id"

    second_tab = await page.context.new_page()
    await second_tab.goto(network.url)
    await expect(player.dialog("replaced")).to_contain_text("另一个页面或设备")
    await expect(second_tab.locator(".felt")).to_have_attribute("data-ask", ask)
    await player.press("take-back", "replaced")
    await expect(second_tab.locator("dialog[data-name=replaced]")).to_be_visible()
    await second_tab.close()
    assert (await player.turn(), await shown_cards(player)) == (ask, cards)

    await player.play_hand()
    player.api.state = player.state
    clicked = {frame["id"]: {"seat": 0, **frame["move"]} for frame in player.sent if frame["t"] == "move"}
    stored = [move for move in await stored_moves(player.api) if move["seat"] == 0]
    assert [in_order(move) for move in stored] == [in_order(move) for move in clicked.values()]


def in_order(move):
    return move | {"cards": sorted(move.get("cards", []))}


async def test_a_frozen_phone_whose_socket_died_silently_catches_up_without_a_tap(cluster, network, visit):
    player = await visit("阿强", url=network.url, go=False)
    page = player.page
    async with table(cluster.url, "baifen", people=1) as (friend,):
        await player.join(friend.state["room"])
        for _ in range(2):
            await friend.send({"t": "add_bot"})
        await friend.ready()
        await player.press("ready")

        async def play_the_friend():
            while True:
                await friend.until(lambda state: state["legal"])
                await friend.move((await friend.send({"t": "hint"}))["move"])

        playing = asyncio.create_task(play_the_friend())
        ask, view = await player.turn(), player.state["view"]
        playing.cancel()

        phone = await page.context.new_cdp_session(page)
        await phone.send("Page.setWebLifecycleState", {"state": "frozen"})
        network.lose_answers()
        network.close("gateway")
        await friend.until(lambda state: not state["seats"][1]["online"])
        await friend.send({"t": "dissolve"})
        await phone.send("Page.setWebLifecycleState", {"state": "active"})

        await expect(page.locator(".vote-strip")).to_be_visible()
        assert (await player.turn(), player.state["view"]) == (ask, view)
        await friend.until(lambda state: state["seats"][1]["online"])


async def test_a_guest_whose_network_was_down_at_a_disband_is_told_in_the_lobby(cluster, network, visit):
    player = await visit("小芳", url=network.url, go=False)
    async with table(cluster.url, people=1) as (owner,):
        await player.join(owner.state["room"])
        network.up.clear()
        network.close("browser", "gateway")
        await expect(player.page.locator(".trouble")).to_be_visible()
        await owner.send({"t": "dissolve"})
        network.up.set()
        await expect(player.dialog("closed")).to_contain_text("房主解散了房间")
        await player.press("ok", "closed")
        await expect(player.page.locator(".lobby")).to_be_visible()
        await expect(player.page).to_have_url(f"{network.url}/")
