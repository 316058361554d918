import pytest
from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.listening import listening, silence
from tests.browser.scenes import STILL_BOTS
from tests.support.local_cluster import LocalCluster
from tests.support.real_cluster import eventually

PEAK = """async (bytes) => {
    const clip = await new OfflineAudioContext(1, 1, 12000).decodeAudioData(new Uint8Array(bytes).buffer);
    return clip.getChannelData(0).reduce((peak, sample) => Math.max(peak, sample));
}"""
MARKUP_NAME = "<img src=x><b>芳</b>"
MARKUP_LINE = "<script>alert(1)</script> &amp; <i>你好</i>"
BELL_TOWER = {"latitude": 34.2610, "longitude": 108.9423}
NEXT_DOOR = {"latitude": 34.2614, "longitude": 108.9423}


async def test_two_browsers_share_a_room_talk_and_vote(visit):
    owner = await visit("阿强", permissions=["geolocation"], geolocation=BELL_TOWER)
    guest = await listening(visit, MARKUP_NAME, locale="en-US", permissions=["geolocation"], geolocation=NEXT_DOOR)
    code = await owner.create_room("laomazi")
    await check_layout(owner.page, "waiting")
    await owner.press("invite")
    await expect(owner.dialog("invite")).to_contain_text(f"{owner.url}/r/{code}")
    await owner.page.wait_for_function("() => document.querySelector('.qr').naturalWidth > 0")
    await check_layout(owner.page, "invite")
    await owner.close("invite")
    await guest.join(code)
    await expect(owner.page.locator(".seat.at-right .name")).to_have_text(MARKUP_NAME)

    await guest.press("chat")
    await guest.page.fill("[name=text]", MARKUP_LINE)
    await guest.press("send", "chat")
    await owner.press("chat")
    await expect(owner.page.locator(".said")).to_have_text(MARKUP_LINE)
    await expect(owner.page.locator("body").locator("img, i, script:not([src$='too-old.js'])")).to_have_count(0)
    await check_layout(owner.page, "chat")
    await owner.page.get_by_text("快点出牌吧").click()
    await guest.page.wait_for_function("() => heard.includes('快点出牌吧，茶都凉了')")

    await owner.page.hover("[data-act=microphone]")
    await owner.page.mouse.down()
    await owner.page.wait_for_function("() => document.querySelector('.recording')?.dataset.seconds >= 2")
    async with guest.page.expect_response("**/clips/*") as fetched:
        await owner.page.mouse.up()
    again = await guest.page.request.fetch((await fetched.value).request)
    assert (again.headers["content-type"], (await again.body())[:4]) == ("audio/flac", b"fLaC")
    assert await guest.page.evaluate(PEAK, list(await again.body())) > 0.01
    await guest.page.wait_for_function("() => heard.some((seconds) => seconds >= 0.4)")

    await owner.press("chat")
    await owner.press("mute", "chat")
    await guest.press("chat")
    await guest.page.get_by_role("button", name="🍵").click()
    await owner.close("chat")
    await expect(owner.page.locator("[data-act=places]")).to_have_class("round warned")
    for player in (guest, owner):
        await player.press("places")
        await player.press("share", "places")
    await expect(owner.dialog("places").locator(".line")).to_contain_text(["距离很近同一网络44 m"])
    await check_layout(owner.page, "places")
    await guest.press("unshare", "places")
    await expect(owner.page.locator(".distance")).to_have_count(0)
    for player in (guest, owner):
        await player.close("places")
    await owner.press("chat")
    assert any(frame.get("emoji") == "🍵" for frame in owner.frames)
    await expect(owner.dialog("chat").locator(".log")).not_to_contain_text("🍵")
    await owner.close("chat")

    await guest.press("ready")
    await owner.start_with_bots()
    # Play now stands still. The player who is to move gets the vote in the bar, and the other in a dialog.
    await eventually(lambda: owner.state["legal"] or guest.state["legal"])
    mover, waiter = (owner, guest) if owner.state["legal"] else (guest, owner)
    for proposer, other, answer in ((owner, guest, "refuse"), (guest, owner, "agree")):
        await proposer.press("menu")
        await proposer.press("exit", "menu")
        await proposer.press("confirm", "confirm")
        await expect(waiter.dialog("vote").locator(".mark", has_text=":")).to_have_count(1)
        await expect(mover.page.locator(".vote-strip")).to_be_visible()
        await check_layout(other.page, f"vote-{answer}")
        await other.press(answer, "vote" if other is waiter else None)
        for player in (owner, guest):
            await expect(player.page.locator(".vote-strip, dialog[data-name=vote]")).to_have_count(0)
    await expect(owner.dialog("settlement")).to_contain_text("房间经投票解散")
    await guest.press("check", "settlement")
    await expect(guest.page.locator(".verdict")).to_have_text("The deal checks out")


@pytest.mark.parametrize("microphone", ["deny"], indirect=True)
async def test_a_refused_microphone_gets_a_plain_message_and_the_table_still_works(visit):
    player = await visit("阿强", permissions=[])
    await player.create_room("baifen")
    await player.start_with_bots()
    ask = await player.turn()
    await player.press("microphone")
    await expect(player.dialog("no-microphone")).to_contain_text("麦克风权限被拒绝")
    await player.press("ok", "no-microphone")
    await player.press("places")
    await player.press("share", "places")
    await expect(player.dialog("places")).to_contain_text("定位权限被拒绝")
    await player.close("places")
    await player.move(ask)
    assert await player.turn() not in (ask, None)


class TestWithVoices:
    @pytest.fixture
    async def cluster(self, tmp_path):
        folder = tmp_path / "voices" / "dialect" / "phrases"
        folder.mkdir(parents=True)
        (folder / "hello.wav").write_bytes(silence(seconds=0.25))
        # Bots that moved at once would crowd the first call out of the voice's short queue.
        async with LocalCluster(tmp_path, voices=tmp_path / "voices", **STILL_BOTS) as running:
            yield running

    async def test_the_dialect_is_played_where_it_has_a_clip_and_mandarin_spoken_elsewhere(self, visit):
        player = await listening(visit, "阿强")
        page = player.page
        await player.open()
        await player.press("settings")
        await player.choose("voice", "dialect")
        await check_layout(page, "settings")
        await player.close("settings")
        await player.create_room("laomazi")
        await player.press("chat")
        await page.get_by_text("大家好").click()
        await page.wait_for_function("() => heard.length")
        await player.start_with_bots()
        await page.wait_for_function("() => heard.length > 1")
        assert (await page.evaluate("heard"))[:2] == [pytest.approx(0.25, abs=0.01), "红桃3先出"]
