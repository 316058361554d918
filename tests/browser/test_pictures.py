"""The recovery code and the final settlement, and the pictures that keep them."""

from base64 import b64decode

import pytest
import segno
from playwright.async_api import expect

from deploy.client import Client
from tests.browser.layout import check_layout
from tests.support.playing import play, table

WECHAT = "Mozilla/5.0 (Linux; Android 12) AppleWebKit/537.36 Chrome/86.0.4240.99 Mobile MicroMessenger/8.0.40"
TOO_FAST = {"code": "rate_limited", "message": "太快了", "message_en": "Too fast"}
NOTE_WRITING = """
    window.written = [];
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
        written.push({ text, inside: x - left >= 0 && x + right <= this.canvas.width && y < this.canvas.height });
        fillText.call(this, text, x, y);
    };
"""
# Nothing but the QR code is pure black.
READ_SQUARES = """async (image, side) => {
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    pen.drawImage(image, 0, 0);
    const pixels = new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer);
    const black = 0xff000000;
    const corner = pixels.indexOf(black);
    const unit = Math.ceil((pixels.lastIndexOf(black) - corner) / width) / side;
    const along = [...Array(side).keys()].map((square) => Math.floor((square + 0.5) * unit));
    return along.map((y) => along.map((x) => Number(pixels[corner + y * width + x] === black)));
}"""


async def written(player):
    lines = await player.page.evaluate("written.splice(0)")
    assert [line["text"] for line in lines if not line["inside"]] == []
    return [line["text"] for line in lines]


async def test_a_newcomer_in_wechat_is_offered_the_code_and_its_picture_signs_in_another_phone(cluster, visit):
    async with table(cluster.url, people=1) as (owner,):
        player = await visit(go=False, user_agent=WECHAT)
        page, requested = player.page, []
        await page.add_init_script(NOTE_WRITING)
        page.on("request", lambda request: requested.append(request.url))
        await player.open(f"/r/{owner.state['room']}")
        await player.press("sit", "invitation")
        await page.fill("[name=entered]", "小芳")
        await player.press("enter", "sign-in")
        await expect(page.locator("[data-room]")).to_be_visible()

        offer = player.dialog("recovery")
        code = await offer.locator(".secret").inner_text()
        link = f"/#recover={code}"
        squares = [list(row) for row in segno.make_qr(player.url + link, error="m").matrix]
        assert await offer.locator("img[src^='data:image/png']").evaluate(READ_SQUARES, len(squares)) == squares
        assert {"小芳", code} <= set(await written(player))
        await expect(offer).to_contain_text("长按图片")
        await expect(offer.locator("[download]")).to_have_count(0)
        await check_layout(page, "recovery")

        await player.press("later", "recovery")
        await expect(page.locator("[data-act=menu]")).to_have_class("round dotted")
        await player.press("menu")
        await expect(player.dialog("menu")).to_contain_text("恢复码未保存")
        await check_layout(page, "menu-unsaved")
        await player.press("user", "menu")
        await player.press("picture", "account")
        await player.press("saved", "recovery")
        await player.close("account")
        await expect(page.locator("[data-act=menu]")).to_have_class("round")
        await player.press("menu")
        await expect(player.dialog("menu")).not_to_contain_text("恢复码未保存")

        phone = await visit(go=False)
        phone.page.on("request", lambda request: requested.append(request.url.partition("#")[0]))
        await phone.page.goto(phone.url + link)
        await expect(phone.page.locator("[data-room]")).to_be_visible()
        await expect(phone.page).to_have_url(f"{phone.url}/r/{owner.state['room']}")
        assert [url for url in requested if code in url] == []


async def test_a_replaced_code_is_never_shown_and_its_picture_says_so(cluster, visit):
    player = await visit(locale="en-US")
    page = player.page
    await player.press("sign-in")
    await page.fill("[name=entered]", "Mei")
    await player.press("enter", "sign-in")
    old = await page.inner_text(".secret")
    async with page.expect_download() as download:
        await player.press("download", "recovery")
    assert (await (await download.value).path()).read_bytes() == await shown_picture(player)
    await check_layout(page, "recovery-en")
    await player.close("recovery")
    await expect(page.locator("[data-act=save-code]")).to_be_visible()
    await check_layout(page, "lobby-unsaved")

    await page.route("**/recovery-code/check", lambda route: route.fulfill(status=429, json={"error": TOO_FAST}))
    player.expect_refusal(429)
    await player.press("account")
    await expect(player.dialog("account")).to_contain_text("could not be checked")
    await expect(page.locator(".secret")).to_have_count(0)
    await page.unroute("**/recovery-code/check")
    await player.press("recheck", "account")
    await expect(page.locator(".secret")).to_have_text(old)

    elsewhere = await Client(cluster.url).request("POST", "/players/recover", {"recovery_code": old})
    await Client(cluster.url, elsewhere["token"]).request("POST", "/me/recovery-code")
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for _ in range(2):
        await expect(player.dialog("account")).to_contain_text("A newer code has replaced")
        await expect(page.locator(".secret, [data-act=picture], [data-act=save-code]")).to_have_count(0)
        await page.reload()

    await page.goto(f"{player.url}/#recover={old}")
    player.expect_refusal(401)
    await player.press("confirm", "confirm")
    await expect(player.dialog("not-recovered")).to_contain_text("a newer one has replaced it")
    await expect(page.locator(".player .name")).to_have_text("Mei")


async def shown_picture(player):
    return b64decode((await player.page.get_attribute(".picture img", "src")).removeprefix("data:image/png;base64,"))


def signed(score):
    return f"{score:+}".replace("-", "−") if score else "0"


@pytest.mark.parametrize("locale", ["zh-CN", "en-US"])
async def test_the_final_settlement_is_saved_as_a_picture_with_every_name_and_score(cluster, visit, locale):
    player = await visit("𠮷" + "名字很长的人" * 3, locale=locale, go=False)
    page = player.page
    await page.add_init_script(NOTE_WRITING)
    async with table(cluster.url, hands=2, people=2) as friends, player.api as own:
        await own.join(code := friends[0].state["room"])
        await play([*friends, own])
    match = await own.request("GET", f"/matches/{own.state['match']}")
    await page.add_init_script(f"localStorage['paizhuo.room.{own.player_id}'] = '\"{code}\"'")
    await player.open(f"/r/{code}")
    await player.press("settlement", "summary")
    await check_layout(page, f"settlement-{locale}")
    await player.press("picture", "settlement")
    await check_layout(page, f"match-picture-{locale}")

    lines = await written(player)
    assert {"阿强", "小芳"} <= set(lines)
    assert [line for line in lines if line.startswith("𠮷") and line.endswith("…")]
    scores = [*sorted(match["totals"], reverse=True), *(s for hand in match["hands"] for s in hand["result"]["scores"])]
    assert [line for line in lines if line[0] in "+−" or line == "0"] == [signed(score) for score in scores]
    async with page.expect_download() as download:
        await player.press("download", "picture")
    assert (await download.value).suggested_filename == f"paizhuo-{code}.png"
    assert (await (await download.value).path()).read_bytes() == await shown_picture(player)


async def test_a_shared_pot_adds_up_with_its_base_and_wechat_saves_its_picture_by_a_long_press(cluster, visit):
    async with table(cluster.url, "huashui", options={"base": 3}) as clients:
        await play(clients, until=lambda state: state["phase"] == "between" and state["seats"][0]["score"] != 0)
        if clients[0].state["phase"] != "closed":
            await cluster.admin.request(
                "POST", f"/admin/rooms/{clients[0].state['match']}/end", {"charge": False, "reason": "维护"}
            )
            await clients[0].until(lambda state: state["phase"] == "closed")
        path = f"/matches/{clients[0].state['match']}"
        match, shared = await clients[0].request("GET", path), await clients[0].request("POST", f"{path}/share")
    player = await visit(go=False, user_agent=WECHAT, has_touch=False)
    page, sheet = player.page, player.dialog("match")
    await page.add_init_script(NOTE_WRITING)
    await player.open(f"/s/{shared['share_code']}")

    results = [hand["result"] for hand in match["hands"]]
    sums = [sum(result["scores"][seat] for result in results) for seat in range(4)]
    rows = [signed(score) for score in (*sums, *(3 * score for score in sums))]
    wins = [f"胡{sum(seat in result['winners'] for result in results)}局" for seat in range(4)]
    await expect(sheet.locator("tfoot .points")).to_have_text(rows)
    await expect(sheet.locator(".standing .points")).to_have_text(rows[4:])
    await expect(sheet.locator(".standing .note")).to_have_text(wins)
    await expect(sheet.locator(".terms")).to_contain_text("基础：3")
    await check_layout(page, "match-staked")

    await player.press("picture", "match")
    await expect(page).to_have_url(f"{player.url}/s/{shared['share_code']}#picture")
    await page.reload()
    await expect(player.dialog("picture")).to_contain_text("长按图片")
    await expect(player.dialog("picture").locator("[download], footer")).to_have_count(0)
    assert (await shown_picture(player)).startswith(b"\x89PNG")
    lines = await written(player)
    assert [line for line in lines if line[0] in "+−" or line == "0"][-8:] == rows
    assert sorted(line.rpartition(" ")[2] for line in lines if "胡" in line and line.endswith("局")) == sorted(wins)
    await check_layout(page, "match-picture-wechat")


async def test_the_sheet_counts_hands_won_and_not_hands_with_a_gain(cluster, visit):
    player = await visit(go=False)
    async with table(cluster.url, "huashui") as clients:
        await play(clients, until=lambda state: state["phase"] in ("between", "closed"))
        match = await clients[0].request("GET", f"/matches/{clients[0].state['match']}")
    [hand] = match["hands"]
    results = {
        # Seat 0 gains by kongs alone, and seat 1 wins less than the kongs cost it.
        "huashui": ({"winners": [1], "scores": [6, -1, -3, -2]}, "胡0局 胡1局 胡0局 胡0局"),
        "paohuzi": ({"winner": None, "scores": [2, -2, 0, 0]}, "胡0局 胡0局 胡0局 胡0局"),
        "laomazi": ({"winner": 2, "scores": [5, -4, -1, 0]}, "赢0局 赢0局 赢1局 赢0局"),
        "xianhuahua": (
            {"winners": [{"seat": 0, "value": 0}, {"seat": 1, "value": 2}], "scores": [0, 2, -2, 0]},
            "赢0局 赢1局 赢0局 赢0局",
        ),
        "baifen": ({"scores": [1, -1, 1, -1]}, "赢1局 赢0局 赢1局 赢0局"),
    }

    def answer(route):
        game = route.request.url.rpartition("/")[2]
        return route.fulfill(json=match | {"game": game, "hands": [hand | {"result": results[game][0]}]})

    await player.page.route("**/api/v1/matches/*", answer)
    player.api = clients[0]
    await player.open()
    for game, (_, wins) in results.items():
        await player.page.goto(f"{player.url}/r/{match['room']}#match={game}")
        await expect(player.dialog("match").locator(".standing .note")).to_have_text(wins.split())
