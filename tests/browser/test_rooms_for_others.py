"""A host who opens rooms without sitting in them (代开)."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.hosts import LONGEST, MARKUP, agree, open_at, play_with_one_on_auto
from tests.browser.layout import check_layout
from tests.rooms.rig import Cluster, closed, purse


@pytest.fixture
async def cluster(tmp_path):
    async with Cluster(tmp_path, welcome_cards=100) as running:
        yield running


async def open_for_others(host, **terms):
    return (await host.api.request("POST", "/rooms", {"game": "laomazi", "hands": 1, "sit": False, **terms}))["code"]


async def test_a_host_opens_rooms_invites_sees_them_fill_removes_a_guest_and_disbands(cluster, visit):
    host, guest = await visit("房主"), await visit(MARKUP)
    await host.page.click(".game-tile[data-game=laomazi]")
    for field, value in {"pay": "split", "sit": False, "spectators": True, "auto_play_s": 30}.items():
        await host.choose(field, value)
    await expect(host.page.locator("[name=pay]")).to_have_count(1)
    await expect(host.dialog("create").locator(".price")).to_contain_text("共需 3张房卡")
    await check_layout(host.page, "create-for-others")
    await host.double_tap(host.dialog("create").locator("[data-act=create]"))
    cards = host.dialog("hosting").locator("[data-hosted]")
    await expect(cards).to_have_count(1)
    await host.press("another", "hosting")
    await expect(cards).to_have_count(2)
    rooms = await host.api.hosted_rooms()
    assert [(room["pay"], room["spectators"], room["auto_play_s"], room["seats"]) for room in rooms] == 2 * [
        ("owner", True, 30, [None] * 3)
    ]
    code, card = rooms[0]["code"], cards.first

    await host.press("invite", "hosting")
    await expect(host.dialog("invite")).to_contain_text(f"/r/{code}")
    await host.page.wait_for_function("() => document.querySelector('img.qr').naturalWidth")
    await host.page.go_back()
    await guest.open(f"/r/{code}")
    for words in ("房主代开并支付", "允许观战", "超时30秒托管"):
        await expect(guest.dialog("invitation")).to_contain_text(words)
    await guest.press("sit", "invitation")
    await (await cluster.player(LONGEST)).join(code)
    await expect(card.locator(".sitters .name")).to_have_text([MARKUP, LONGEST])
    await expect(card).to_contain_text("还差1人")
    await check_layout(host.page, "rooms-for-others")

    await card.locator("[data-act=watch]").click()
    await expect(host.page.locator(".felt")).to_contain_text(code)
    await host.page.go_back()
    await card.locator("[data-act=kick]").first.click()
    await agree(host, MARKUP)
    await expect(guest.dialog("kicked")).to_be_visible()
    await expect(card.locator(".sitters .name")).to_have_text([LONGEST])
    await card.locator("[data-act=disband]").click()
    await agree(host, "冻结的3张房卡会退回")
    await expect(cards).to_have_count(1)
    assert await purse(host.api) == (100, 3)

    await host.press("new", "hosting")
    await host.page.click("[data-choose=baifen]")
    await expect(host.page.locator("[name=sit][value=false]")).to_be_checked()
    await host.press("create", "create")
    await expect(cards).to_have_count(2)
    await expect(cards.first).to_contain_text("打百分")


async def test_the_twenty_first_room_is_refused_and_a_lost_hint_is_made_up_for(cluster, visit):
    host, sockets = await visit("Host", locale="en-GB", go=False), []

    def drop_hints(socket):
        sockets.append(socket)
        server = socket.connect_to_server()
        server.on_message(lambda data: "rooms_changed" in str(data) or socket.send(data))

    await host.page.route_web_socket(re.compile("."), drop_hints)
    await host.page.clock.install()
    codes = [await open_for_others(host) for _ in range(20)]
    listed = await open_at(host, "/", "hosting", "hosting")
    host.expect_refusal(409)
    assert await host.toast_after("another", "hosting") == "A host may have 20 rooms open for others"
    await check_layout(host.page, "twenty-rooms")

    # With the page's clock stopped, only one thing at a time can bring the news.
    await host.page.clock.pause_at(await host.page.evaluate("Date.now()") / 1000 + 1)
    await host.api.disband(codes[0])
    await sockets[-1].close()
    await host.page.evaluate("dispatchEvent(new Event('online'))")
    await host.page.clock.run_for(1000)
    await expect(listed.locator("[data-hosted]")).to_have_count(19)
    await host.api.disband(codes[1])
    connections = len(sockets)
    await host.page.clock.fast_forward(20_000)
    await expect(listed.locator("[data-hosted]")).to_have_count(18)
    assert len(sockets) == connections


@pytest.mark.usefixtures("long_hand")
async def test_a_host_reads_shares_and_replays_a_match_with_its_auto_play_marked(cluster, visit):
    host = await visit("房主", go=False)
    code = await open_for_others(host, auto_play_s=600)
    listed = await open_at(host, "/", "hosting=results", "hosting")
    await expect(listed).to_contain_text("还没有打完的代开房间")
    guests = [await cluster.player(name) for name in (MARKUP, LONGEST, "老王")]
    for guest in guests:
        await guest.join(code)
    await play_with_one_on_auto(guests)
    await closed(guests, "finished")
    await expect(listed.locator(".score-of .name")).to_have_text([MARKUP, LONGEST, "老王"])
    await check_layout(host.page, "hosted-results")

    await host.press("match", "hosting")
    await expect(host.dialog("match").locator(".standing")).to_have_count(3)
    await expect(host.dialog("match").locator(".standing.mine, [data-act=rematch]")).to_have_count(0)
    await host.press("picture", "match")
    await expect(host.dialog("picture").locator("img")).to_have_attribute("alt", re.compile("老王"))
    await host.close("picture")
    await host.press("share", "match")
    await expect(host.dialog("share")).to_contain_text("/s/")
    await host.close("share")

    await host.press("replay", "match")
    await host.page.wait_for_selector(".replay")
    await host.page.reload()
    steps = (await host.api.request("GET", f"/matches/{guests[0].state['match']}/hands/1/replay"))["steps"]
    by_auto = [number for number, step in enumerate(steps) if step.get("auto")]
    assert 0 < len(by_auto) < len(steps) - 1
    marked = []
    for number in range(len(steps)):
        await host.page.locator(".transport input").fill(str(number))
        await expect(host.page.locator(".transport output")).to_have_text(f"{number}/{len(steps) - 1}")
        if await host.page.locator("[data-auto-move]").count():
            marked.append(number)
    assert marked == by_auto
    await host.page.locator(".transport input").fill(str(by_auto[0]))
    await expect(host.page.locator(".seat[data-seat='0'] .marks")).to_contain_text("托管")
    await check_layout(host.page, "auto-replay")
    await host.press("back")
    await host.close("match")
    await expect(listed.locator("[data-tab=results]")).to_have_attribute("aria-pressed", "true")
