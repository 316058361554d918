"""Voice clips, sound effects and spoken calls, and what a reload keeps of mutes and position sharing."""

import pytest
from playwright.async_api import expect

from tests.browser.layout import check_layout
from tests.browser.listening import listening, send_clip
from tests.browser.oldest import remove_features
from tests.support.playing import table
from tests.support.real_cluster import eventually

BELL_TOWER = {"latitude": 34.2610, "longitude": 108.9423}
NEXT_DOOR = {"latitude": 34.2614, "longitude": 108.9423}
EFFECTS_HEARD = """async () => {
    const { EFFECTS, synthesise } = await import("/static/talk/synthesis.js");
    const names = new Map(EFFECTS.map((name) => [synthesise(name).length, name]));
    return effects.splice(0).map((length) => names.get(length));
}"""


async def untouched(page, expression):
    """Playwright's own scripts count as a touch, after which a page may play sound."""
    session = await page.context.new_cdp_session(page)
    value = (await session.send("Runtime.evaluate", {"expression": expression, "returnByValue": True}))["result"]
    await session.detach()
    return value.get("value")


async def heard(page, count):
    await page.wait_for_function("(count) => heard.length >= count", arg=count)
    return await page.evaluate("heard")


async def test_clips_play_in_turn_without_web_audio_and_a_broken_one_is_named(cluster, visit):
    player = await listening(visit, "小芳")
    await remove_features(player.page, ["AudioContext", "OfflineAudioContext"])
    async with table(cluster.url, people=1) as (owner,):
        await player.join(owner.state["room"])
        await send_clip(owner, 1, body=b"RIFF....WAVE and no sound")
        await expect(player.page.locator(".toast")).to_have_text("这条语音无法播放")
        for seconds in (0.6, 0.4):
            await send_clip(owner, seconds)
        assert await heard(player.page, 2) == pytest.approx([0.6, 0.4], abs=0.01)
        await player.press("chat")
        await player.dialog("chat").get_by_label("再听一遍").first.click()
        assert await heard(player.page, 3) == pytest.approx([0.6, 0.4, 0.4], abs=0.01)


async def test_clips_that_a_reload_has_silenced_wait_behind_a_hint(cluster, visit):
    player = await listening(visit, "小芳")
    page = player.page
    async with table(cluster.url, people=1) as (owner,):
        await player.join(owner.state["room"])
        await page.reload()
        await eventually(lambda: untouched(page, "Boolean(document.querySelector('[data-room]'))"))
        for seconds in (0.6, 0.4):
            await send_clip(owner, seconds)
        hint = "document.querySelector('[data-act=listen]')?.textContent === '点一下收听2条语音'"
        await eventually(lambda: untouched(page, hint), timeout_s=60)
        assert await page.evaluate("heard") == []
        await check_layout(page, "clips-waiting")
        await player.press("listen")
        assert await heard(page, 2) == pytest.approx([0.6, 0.4], abs=0.01)
        await expect(page.locator("[data-act=listen]")).to_have_count(0)


async def test_a_mute_outlasts_a_reload_and_shows_on_the_seat(cluster, visit):
    player = await listening(visit, "Mei")
    page = player.page
    async with table(cluster.url, people=2) as (loud, other):
        await player.join(loud.state["room"])
        await player.press("chat")
        await player.press("mute", "chat")
        await check_layout(page, "mute")
        await player.close("chat")
        await page.reload()
        await expect(page.locator(".seat[data-seat='0']").get_by_label("已屏蔽")).to_be_visible()
        await check_layout(page, "muted")

        await player.press("chat")
        await loud.send({"t": "talk", "phrase": "hurry"})
        await send_clip(loud, 0.6)
        await send_clip(other, 0.4)
        assert await heard(page, 1) == pytest.approx([0.4], abs=0.01)
        await expect(page.locator(".log .name")).to_have_text(["小芳"])

        await player.press("mute", "chat")
        await page.reload()
        await expect(page.locator("[data-room]")).to_be_visible()
        await loud.send({"t": "talk", "text": "听得见吗"})
        await page.wait_for_function("() => document.querySelector('.bubble')?.textContent === '听得见吗'")
        await expect(page.get_by_label("已屏蔽")).to_have_count(0)


async def test_position_sharing_outlasts_a_reload_until_it_is_stopped_and_the_position_is_not_stored(visit):
    player = await visit("阿强", permissions=["geolocation"], geolocation=BELL_TOWER)
    page = player.page

    def latitudes():
        return [command["lat"] for command in player.sent if command["t"] == "position"]

    await player.create_room("laomazi")
    await player.press("places")
    await player.press("share", "places")
    await expect(page.locator("[data-act=unshare]")).to_be_visible()
    await player.close("places")
    await page.context.set_geolocation(NEXT_DOOR)
    await page.reload()
    await eventually(lambda: NEXT_DOOR["latitude"] in latitudes(), timeout_s=60)
    assert "34.26" not in await page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    await player.press("places")
    await player.press("unshare", "places")
    await expect(page.locator("[data-act=share]")).to_be_visible()
    await player.close("places")
    await page.add_init_script("navigator.geolocation.getCurrentPosition = () => { window.located = true; }")
    await page.reload()
    await player.press("places")
    await expect(page.locator("[data-act=share]")).to_have_text("分享我的位置")
    assert not await page.evaluate("window.located")


async def test_a_phrase_is_sent_once_by_a_double_tap(visit):
    player = await visit("阿强")
    await player.create_room("laomazi")
    for control in (".phrases button", ".emojis button"):
        await player.press("chat")
        await player.double_tap(player.page.locator(control).first)
    await player.press("chat")
    await player.page.fill("[name=text]", "好")
    await player.double_tap(player.page.locator("[data-act=send]"))
    await expect(player.dialog("chat")).to_have_count(0)
    await player.press("chat")
    await expect(player.page.locator(".log li")).to_have_count(3)
    assert len([command for command in player.sent if command["t"] == "talk"]) == 3


async def test_every_effect_is_short_audible_and_unclipped(visit):
    page = (await visit()).page
    effects = await page.evaluate(
        """async () => {
            const { EFFECTS, SAMPLES_PER_S, synthesise } = await import("/static/talk/synthesis.js");
            return EFFECTS.map((name) => [name, synthesise(name)]).map(([name, samples]) =>
                [name, samples.length / SAMPLES_PER_S, Math.max(...samples.map(Math.abs))]);
        }"""
    )
    assert [name for name, seconds, peak in effects if not (0.05 < seconds < 1.2 and 0.1 < peak <= 1)] == []
    # The other tests know an effect by its length.
    assert len({seconds for _, seconds, _ in effects}) == len(effects) > 10


@pytest.mark.usefixtures("long_hand")
async def test_a_hand_is_heard_without_speech_and_settings_say_so_and_turn_it_off(visit):
    player = await listening(visit, "阿强")
    page = player.page
    await page.add_init_script("delete window.speechSynthesis; delete window.SpeechSynthesisUtterance;")
    await player.open()
    await player.press("settings")
    await expect(player.dialog("settings").get_by_role("status")).to_contain_text("无法报牌")
    await check_layout(page, "settings-unspoken")
    await player.close("settings")

    await player.create_room("laomazi", hands=4)
    await player.start_with_bots()
    turns = await player.play_hand()
    effects = await page.evaluate(EFFECTS_HEARD)
    score = player.state["view"]["summary"]["scores"][0]
    assert {"deal", "card", "pass", "win" if score > 0 else "lose"} <= set(effects)
    assert effects.count("turn") == turns
    assert await page.evaluate("heard") == []

    await player.close("summary")
    await player.press("menu")
    await player.press("settings", "menu")
    await player.choose("effects", False)
    await player.close("settings")
    await player.press("ready")
    await page.wait_for_selector("[data-phase=playing]")
    await player.move(await player.turn())
    assert await page.evaluate(EFFECTS_HEARD) == []


@pytest.mark.parametrize(("voices", "told"), [([], 1), (["en-US", "zh-HK"], 1), (["en-US", "zh-CN"], 0)])
async def test_settings_follow_the_voices_that_the_browser_lists_late(visit, voices, told):
    player = await visit(locale="en-US")
    await player.page.evaluate("speechSynthesis.getVoices = () => []; 0")
    await player.press("settings")
    note = player.dialog("settings").get_by_text("calls are not spoken")
    await expect(note).to_have_count(1)
    await player.page.evaluate(
        """(voices) => {
            speechSynthesis.getVoices = () => voices.map((lang) => ({ lang }));
            speechSynthesis.dispatchEvent(new Event("voiceschanged"));
            return new Promise(requestAnimationFrame);
        }""",
        voices,
    )
    await expect(note).to_have_count(told)
