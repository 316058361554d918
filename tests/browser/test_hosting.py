"""What a host does before the start, and playing again."""

import pytest
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.layout import check_layout
from tests.browser.seating import take_over
from tests.browser.staging import LONG_NAMES
from tests.rooms.rig import closed, dissolve, play_into_hand, purse, refused
from tests.support.playing import play, table


def seat(player, index):
    return player.page.locator(f".seat[data-seat='{index}']")


async def test_the_host_removes_a_guest_and_a_bot_and_is_asked_before_bots_fill_the_table(visit):
    host, guest = await visit(LONG_NAMES[0]), await visit(LONG_NAMES[0])
    code = await host.create_room("baifen")
    await guest.join(code)
    await expect(seat(host, 1).locator(".name")).to_have_text(f"{LONG_NAMES[0]}(2)")
    await expect(guest.page.locator("[data-act=kick]")).to_have_count(0)
    await host.press("add-bot")
    await expect(host.page.locator("[data-act=kick]")).to_have_count(2)
    await check_layout(host.page, "hosting")

    await seat(host, 2).locator("[data-act=kick]").click()
    await expect(seat(host, 2).locator(".plate.empty")).to_be_visible()
    await seat(host, 1).locator("[data-act=kick]").click()
    await expect(host.dialog("confirm")).to_contain_text("不能再加入")
    await host.press("confirm", "confirm")
    await expect(guest.dialog("kicked")).to_be_visible()
    assert await refused(guest.api.request("POST", f"/rooms/{code}/join")) == "kicked"

    await expect(host.page.locator(".plate.empty")).to_have_count(3)
    await host.press("fill")
    await expect(host.dialog("confirm")).to_contain_text("让3个机器人坐满空位？马上开局，好友不能再加入。")
    await check_layout(host.page, "fill")
    sent = len(host.sent)
    await host.close("confirm")
    await host.press("invite")
    await host.close("invite")
    assert {command["t"] for command in host.sent[sent:]} <= {"ping"}
    await host.start_with_bots()


async def test_a_room_without_advice_says_so_and_its_hint_steps_through_the_legal_moves(visit):
    host, guest = await visit("阿强"), await visit("小芳")
    code = await host.create_room("baifen", hints=False)
    await guest.open(f"/r/{code}")
    await expect(guest.dialog("invitation")).to_contain_text("无出牌建议")
    await host.start_with_bots()
    await host.turn()
    legal = host.state["legal"]
    await host.page.evaluate(
        """async () => {
            const { currentRoom } = await import("/static/app/connection.js");
            window.hinted = () => currentRoom().table.hinted;
        }"""
    )
    shown = []
    for _ in range(len(legal) + 1):
        await host.page.locator("[data-act=hint]").evaluate("button => button.click()")
        shown.append(await host.page.evaluate("hinted()"))
    assert shown == [*legal, legal[0]]
    assert not any(command["t"] == "hint" for command in host.sent)


@pytest.mark.parametrize("cluster", [{"welcome_cards": 1}], indirect=True)
async def test_too_few_cards_gives_the_price_and_the_balance_which_follows_a_grant(cluster, visit):
    player = await visit("阿强")
    await player.page.click(".game-tile[data-game=laomazi]")
    await expect(player.page.locator(".own-cards")).to_have_text("只有1张，还差2张")
    await check_layout(player.page, "create-short")
    player.expect_refusal(402)
    await player.press("create", "create")
    await expect(player.dialog("too-few-cards")).to_contain_text("需要3张房卡可用1张房卡还差2张房卡")
    await player.close("too-few-cards")

    me = await player.api.request("GET", "/me")
    await cluster.admin.request("POST", f"/admin/players/{me['id']}/cards", {"amount": 4, "reason": "x"})
    await expect(player.page.locator(".own-cards")).to_have_text("你有5张")


async def test_a_rematch_invites_the_table_wherever_they_are_and_keeps_their_seats(cluster, visit):
    async with table(cluster.url, "baifen") as clients:
        await play_into_hand(clients, 1)
        await clients[3].close()
        players = [await take_over(visit, client) for client in clients[1:3]]
        opener, reader = players
        await clients[0].send({"t": "dissolve"})
        for player in players:
            await player.page.locator("[data-act=agree]").last.click()
        await closed(clients[:1], "dissolved")
        leaver = await take_over(visit, clients[0], locale="en-US")
        if await leaver.page.locator(".at-table").count():
            await leaver.press("lobby", "settlement")

        await expect(opener.dialog("settlement")).to_contain_text("你做房主，需4张房卡")
        await check_layout(opener.page, "settlement-rematch")
        await opener.double_tap(opener.dialog("settlement").locator("[data-act=rematch]"))
        await expect(seat(opener, 0)).to_contain_text("已准备")
        await expect(opener.page.locator(".beside-seat .mark")).to_have_text(["留给 老王", "留给 Mei 🀄", "留给 阿强"])
        await check_layout(opener.page, "kept-seats")
        assert await purse(clients[1]) == (20, 4)

        await expect(reader.dialog("settlement")).to_contain_text("小芳 邀你再来一场 · 房主请客")
        await reader.press("rematch", "settlement")
        await expect(leaver.dialog("rematch")).to_contain_text("小芳 invites you to a rematch")
        await check_layout(leaver.page, "rematch-invitation")
        await leaver.press("rematch", "rematch")
        await expect(opener.page.locator(".plate", has_text="已准备")).to_have_count(3)

        code = opener.state["room"]
        async with await Client.sign_up(cluster.url, "路人") as stranger:
            assert await refused(stranger.join(code)) == "room_full"
            await seat(opener, 2).locator("[data-act=kick]").click()
            await opener.press("confirm", "confirm")
            await expect(opener.page.locator(".beside-seat .mark")).to_have_count(0)
            assert await stranger.join(code) == 2
            await stranger.ready()
            await expect(leaver.page.locator("[data-phase=playing]")).to_be_visible()


async def test_an_invitation_goes_when_the_rematch_is_disbanded(cluster, visit):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        await dissolve(clients)
        await clients[0].rematch()
        invited = await take_over(visit, clients[1])
        if await invited.page.locator(".at-table").count():
            await invited.press("lobby", "settlement")
        await expect(invited.dialog("rematch")).to_be_visible()
        await clients[0].disband()
        await expect(invited.dialog("rematch")).to_have_count(0)


@pytest.mark.usefixtures("long_hand")
async def test_a_match_against_bots_is_played_again_from_the_history(cluster, visit):
    async with table(cluster.url, people=1) as [host]:
        for _ in range(2):
            await host.send({"t": "add_bot"})
        await play([host])
        match = (await closed([host], "finished"))["match"]
        player = await take_over(visit, host)
        await player.open(f"/#match={match}")
        await player.press("rematch", "match")
        await expect(player.page.locator("[data-phase=playing]")).to_be_visible()
        assert player.state["match"] != match
        assert [each["bot"] for each in player.state["seats"]] == [False, True, True]
