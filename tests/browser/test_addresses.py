"""Every screen has an address that survives a reload, Back and Forward, and links open what they name."""

import pytest
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.layout import check_layout
from tests.support.playing import play, table

WITHOUT_DIALOGS = "for (const name of ['show', 'showModal', 'close']) delete HTMLDialogElement.prototype[name]"


async def shows(player, address, *dialogs):
    """Wait until these are the address and the open dialogs, from the bottom up."""
    opened = player.page.locator("dialog[open]")
    for place, name in enumerate(dialogs):
        await expect(opened.nth(place)).to_have_attribute("data-name", name)
    await expect(opened).to_have_count(len(dialogs))
    await expect(player.page).to_have_url(player.url + address)


async def back(player):
    await player.page.evaluate("history.back()")


async def shared_match(cluster):
    """A player of a finished match, its id and its shared address."""
    async with table(cluster.url) as clients:
        await play(clients)
    match = clients[0].state["match"]
    shared = await clients[0].request("POST", f"/matches/{match}/share")
    return Client(cluster.url, clients[0].token), match, f"/s/{shared['share_code']}"


async def test_history_and_replays_survive_reload_back_and_forward_and_back_leaves_only_from_the_lobby(cluster, visit):
    player = await visit(go=False)
    page = player.page
    await page.add_init_script(WITHOUT_DIALOGS)
    player.api, match, _ = await shared_match(cluster)
    await player.open()
    await player.press("history")
    await player.press("match", "history")
    await player.press("replay", "match")
    sheet = f"/#history/match={match}"
    await shows(player, f"{sheet}/replay=1")
    await page.reload()
    await player.press("summary")
    await shows(player, f"{sheet}/replay=1/replay-summary", "summary")
    await page.reload()
    await shows(player, f"{sheet}/replay=1/replay-summary", "summary")

    await back(player)
    await shows(player, f"{sheet}/replay=1")
    await back(player)
    await shows(player, sheet, "history", "match")
    await page.evaluate("history.forward()")
    await expect(page.locator(".replay")).to_be_visible()
    await player.press("back")
    await player.press("check", "match")
    await shows(player, f"{sheet}/check=1", "history", "match", "deal-check")
    await page.reload()
    await expect(page.locator(".verdict")).to_have_text("验证通过")

    for _ in range(4):
        await page.keyboard.press("Tab")
        assert await page.evaluate("document.activeElement.closest('dialog')?.dataset.name") == "deal-check"
    await page.keyboard.press("Escape")
    await shows(player, sheet, "history", "match")
    await back(player)
    await shows(player, "/#history", "history")
    await player.close("history")
    await shows(player, "/")

    for step, dialog in {
        "join": "keypad",
        "create=baifen": "create",
        "rules=huashui": "rules",
        "settings": "settings",
        "account": "account",
        "cards": "statement",
    }.items():
        await page.goto(f"{player.url}/#{step}")
        await shows(player, f"/#{step}", dialog)
    for nonsense in ("constructor", "create=chess", "replay=x", "menu", "%"):
        await page.goto(f"{player.url}/#{nonsense}")
        await shows(player, "/")

    await back(player)
    await expect(page).to_have_url("about:blank")


@pytest.mark.usefixtures("long_hand")
async def test_a_rooms_address_is_its_invitation_and_back_never_drops_the_table(cluster, visit):
    player = await visit("阿强", path="/?from=groupmessage&token=misplaced")
    page = player.page
    await shows(player, "/")
    code = await player.create_room("laomazi")
    await shows(player, f"/r/{code}")
    await expect(page).to_have_title(f"捉老麻子 · 房间 {code}")
    for control, dialog in {"invite": "invite", "chat": "chat", "places": "places", "menu": "menu"}.items():
        await player.press(control)
        await shows(player, f"/r/{code}#{dialog}", dialog)
        await page.reload()
        await shows(player, f"/r/{code}#{dialog}", dialog)
        forwarded = page.url
        await back(player)
        await shows(player, f"/r/{code}")
    await back(player)
    await expect(page.locator(".toast")).to_contain_text("再按一次返回")
    await expect(page.locator("[data-room]")).to_be_visible()

    friend = await visit(path=forwarded.removeprefix(player.url))
    await shows(friend, f"/r/{code}", "invitation")
    await back(friend)
    await shows(friend, "/")
    await friend.page.evaluate("history.forward()")
    await shows(friend, f"/r/{code}", "invitation")

    await player.start_with_bots()
    ask = await player.turn()
    addresses = await (await page.context.new_cdp_session(page)).send("Page.getNavigationHistory")
    assert [entry["url"] for entry in addresses["entries"] if "token" in entry["url"]] == []

    # The same player, on a phone that has forgotten them.
    recovery_code = (await player.api.request("POST", "/me/recovery-code"))["recovery_code"]
    await friend.page.reload()
    await expect(friend.dialog("invitation")).to_contain_text("房间已满")
    await check_layout(friend.page, "invitation-full")
    await friend.press("sign-in", "invitation")
    await shows(friend, f"/r/{code}#sign-in", "invitation", "sign-in")
    await friend.page.reload()
    await friend.page.fill("[name=entered]", recovery_code)
    await friend.press("enter", "sign-in")
    assert await friend.turn() == ask
    await shows(friend, f"/r/{code}")


async def test_a_shared_match_in_a_second_tab_leaves_the_seat_alone(cluster, visit):
    _, _, shared = await shared_match(cluster)
    player = await visit("小芳")
    code = await player.create_room("laomazi")
    tab, sockets = await player.page.context.new_page(), []
    tab.on("websocket", sockets.append)
    await tab.goto(player.url + shared)
    await tab.click("[data-act=replay]")
    await expect(tab).to_have_url(f"{player.url}{shared}#replay=1")
    await tab.reload()
    await tab.click(".replay [data-act=back]")
    await tab.click("dialog[data-name=match] .close")
    await expect(tab.locator("[data-act=return]")).to_have_text(f"回到房间 {code}")
    await player.press("ready")
    await expect(player.page.locator("[data-act=ready]")).to_have_count(0)
    assert sockets == []

    await tab.click("[data-act=return]")
    await expect(tab.locator(f"[data-room='{code}']")).to_be_visible()
    await expect(player.dialog("replaced")).to_be_visible()


async def test_an_unread_settlement_waits_behind_a_new_invitation_or_a_shared_match(cluster, visit):
    player = await visit("阿强")
    page = player.page
    async with table(cluster.url, people=2) as friends:
        old = friends[0].state["room"]
        await player.join(old)
        await page.goto("about:blank")
        async with Client(cluster.url, player.api.token) as away:
            await away.until(lambda state: state["room"] == old)
            await play([*friends, away])
        shared = await friends[0].request("POST", f"/matches/{friends[0].state['match']}/share")
        new = await friends[0].create_room("baifen")

        for address, dialog in ((f"/s/{shared['share_code']}", "match"), (f"/r/{new}", "invitation")):
            await player.open(address)
            await shows(player, address, dialog)
            await expect(page.locator(".lobby")).to_be_visible()
            await player.close(dialog)
            await shows(player, f"/r/{old}#summary", "summary")

        await player.press("settlement", "summary")
        await player.press("replay", "settlement")
        await shows(player, f"/r/{old}#settlement/replay=1")
        await page.reload()
        await player.press("back")
        await shows(player, f"/r/{old}#settlement", "settlement")

        await player.open(f"/r/{new}")
        await player.press("unread", "invitation")
        await expect(player.dialog("match")).to_contain_text(f"房间 {old}")
        await back(player)
        await player.press("sit", "invitation")
        await expect(page.locator(f"[data-room='{new}']")).to_be_visible()
        await shows(player, f"/r/{new}")


async def test_a_guest_who_was_away_learns_of_a_disbanded_room_and_keeps_a_second_invitation(cluster, visit):
    player = await visit("小芳", go=False)
    page = player.page
    async with table(cluster.url, people=1) as (owner,), table(cluster.url, people=1) as (other,):
        first, second = owner.state["room"], other.state["room"]
        await player.join(first)
        await page.goto("about:blank")
        await owner.send({"t": "dissolve"})
        await player.open(f"/r/{first}")
        await shows(player, "/", "closed")
        await expect(player.dialog("closed")).to_contain_text("房主解散了房间")
        await player.press("ok", "closed")
        await expect(page.locator(".lobby")).to_be_visible()

        third = await owner.create_room("laomazi")
        await player.join(second)
        await player.open(f"/r/{third}")
        await shows(player, f"/r/{second}")
        await player.press("menu")
        await player.press("exit", "menu")
        await shows(player, f"/r/{third}", "invitation")
