import pytest
from playwright.async_api import expect

from deploy.client import Client
from engine.registry import GAMES
from tests.browser.layout import check_layout
from tests.support.playing import table

CODES_IN_PASTED_TEXT = {
    "123456": "123456",
    " 123 456\n": "123456",
    "１２３　４５６": "123456",
    "\u202d123-456\u202c": "123456",
    "8局 房间号：012345，快来": "012345",
    "起叫分：80分 http://192.168.100.200:808080/r/654321": "654321",
    "12": "12",
    "13800138000": "",
}


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
async def test_a_visitor_sees_every_game_its_options_and_its_rules(visit, locale):
    player = await visit(locale=locale)
    page, language = player.page, locale[:2]
    await expect(page.locator(".game-name")).to_have_text([game.name.zh for game in GAMES.values()])
    await check_layout(page, f"lobby-{language}")

    game = max(GAMES.values(), key=lambda game: len(game.options))
    await page.click(f".game-tile[data-game={game.id}]")
    await check_layout(page, f"create-{language}")
    await player.press("rules", "create")
    await expect(page.locator(".rules li").first).to_have_text(getattr(game.words["rules_1"], language))
    await check_layout(page, f"rules-{language}")
    await player.close("rules")
    await player.close("create")

    await player.press("language")
    await page.reload()
    await expect(page.locator("[data-act=join]")).to_have_text({"zh": "Join a room", "en": "加入房间"}[language])


@pytest.mark.parametrize("cluster", [{"welcome_cards": 4, "operator_contact": "微信 <paizhuo>"}], indirect=True)
async def test_creating_hides_idle_options_shows_the_price_and_remembers(visit):
    player = await visit("阿强")
    page = player.page
    game, dependent = next((game, option) for game in GAMES.values() for option in game.options if option.shown_if)
    await page.click(f".game-tile[data-game={game.id}]")
    for key, value in dependent.shown_if.items():
        await player.choose(key, value)
    await expect(page.locator(f"[data-field={dependent.key}]")).to_be_visible()
    master = next(option for option in game.options if option.key == key)
    await player.choose(key, next(other for other, _ in master.choices if other != value))
    await expect(page.locator(f"[data-field={dependent.key}]")).to_have_count(0)
    await player.close("create")

    await page.click(".game-tile[data-game=baifen]")
    await player.choose("hands", 16)
    await player.choose("teams", "solo")
    await expect(page.locator(".price")).to_have_text("共需 8张房卡只有4张，还差4张")
    player.expect_refusal(402)
    await player.press("create", "create")
    await expect(player.dialog("too-few-cards")).to_contain_text("微信 <paizhuo>")
    await check_layout(page, "too-few-cards")

    await page.reload()
    await player.choose("pay", "split")
    await expect(page.locator(".price")).to_have_text("每人 2张房卡你有4张")
    await player.press("create", "create")
    await expect(page.locator(".notice-board")).to_contain_text("三打一")
    assert (player.state["hands"], player.state["options"]["teams"]) == (16, "solo")
    await expect(page.locator("[data-act=fill]")).to_have_count(0)

    await player.press("menu")
    await check_layout(page, "menu")
    await player.press("exit", "menu")
    await player.press("confirm", "confirm")
    await expect(player.dialog("closed")).to_contain_text("房主解散了房间")
    await player.press("ok", "closed")
    await player.press("statement")
    await expect(player.dialog("statement").locator("li b")).to_have_text(["解冻", "冻结", "获得"])
    await check_layout(page, "statement")


async def test_joining_by_keypad_and_by_pasted_text(cluster, visit):
    player = await visit("小芳", permissions=["clipboard-read", "clipboard-write"])
    page = player.page
    found = await page.evaluate(
        "async (texts) => texts.map((await import('/static/lobby/join.js')).codeIn)", list(CODES_IN_PASTED_TEXT)
    )
    assert found == list(CODES_IN_PASTED_TEXT.values())

    async with table(cluster.url, people=1, pay="split") as (owner,):
        code = owner.state["room"]
        await player.press("join")
        player.expect_refusal(404)
        for digit in f"{(int(code) + 1) % 10**6:06}":
            await page.get_by_role("button", name=digit, exact=True).click()
        await expect(page.locator(".keypad-problem")).not_to_be_empty()
        await check_layout(page, "keypad")

        wide = "".join(chr(ord(digit) + 0xFEE0) for digit in code)
        await page.evaluate("(text) => navigator.clipboard.writeText(text)", f"8局，房间号 {wide[:3]} {wide[3:]}")
        await page.locator(".room-code").press("Control+v")
        await expect(player.dialog("invitation")).to_contain_text("你需支付1张房卡")
        await check_layout(page, "invitation")
        await player.press("sit", "invitation")
        await player.press("menu")
        await player.press("exit", "menu")
        await expect(page.locator(".lobby")).to_be_visible()
        await owner.until(lambda state: state["seats"][1] is None)


async def test_a_second_device_signs_in_by_recovery_code_and_revokes_the_first(visit):
    first, second = await visit(), await visit(locale="en-US")
    await first.press("sign-in")
    await check_layout(first.page, "sign-in")
    await first.page.fill("[name=entered]", "阿强")
    await first.press("enter", "sign-in")
    await first.press("later", "recovery")
    await first.press("account")
    code = await first.page.inner_text(".secret")

    await second.press("sign-in")
    await second.press("swap", "sign-in")
    second.expect_refusal(401)
    await second.page.fill("[name=entered]", "not the code")
    await second.press("enter", "sign-in")
    await expect(second.page.locator(".problem")).to_be_visible()
    await second.page.fill("[name=entered]", f" {code} ")
    await second.press("enter", "sign-in")
    await expect(second.page.locator(".player .name")).to_have_text("阿强")
    await expect(first.dialog("replaced")).to_be_visible()

    await second.press("account")
    await second.page.fill("[name=name]", "老王")
    await second.press("rename", "account")
    await expect(second.page.locator(".player .name")).to_have_text("老王")
    await second.press("renew", "account")
    await second.press("confirm", "confirm")
    await expect(second.page.locator(".secret")).not_to_have_text(code)
    await check_layout(second.page, "account")
    await second.press("revoke", "account")
    await expect(second.page.locator("[data-act=revoke]")).to_have_count(0)
    first.expect_refusal(401)
    await first.press("take-back", "replaced")
    await expect(first.page.locator("[data-act=sign-in]")).to_be_visible()

    await second.press("sign-out", "account")
    await second.press("confirm", "confirm")
    await expect(second.page.locator("[data-act=sign-in]")).to_be_visible()


async def test_a_handed_token_leaves_the_address_and_replaces_no_account_unasked(cluster, visit):
    player = await visit("阿强")
    page = player.page
    assert page.url == f"{cluster.url}/"
    other = await Client.sign_up(cluster.url, "老王")
    await page.goto(f"{cluster.url}/#token={other.token}")
    await expect(player.dialog("confirm")).to_contain_text("老王")
    await expect(page.locator(".player .name")).to_have_text("阿强")
    await player.press("confirm", "confirm")
    await expect(page.locator(".player .name")).to_have_text("老王")
