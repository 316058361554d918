"""The queue that shows a frame's events one at a time."""

from itertools import pairwise

import pytest
from playwright.async_api import expect

from engine.game import CARD_S
from engine.registry import GAMES
from tests.browser.scenes import verbs
from tests.browser.theatre import Feed, Theatre
from tests.engine.room.rig import DISCARD_3M, ONE_WINNER, TWO_WINNERS, WINNER_AND_PUNG, stack_huashui

_FLIGHTS = """() => document.getAnimations().filter((one) => one.constructor === Animation)
    .map((flight) => {
        const middleAt = (ms) => {
            flight.currentTime = ms;
            const { left, top, width, height } = flight.effect.target.getBoundingClientRect();
            return [left + width / 2, top + height / 2];
        };
        return [middleAt(0), middleAt(299)];
    })"""
_HINTS = """async (count) => {
    const hints = [];
    while (hints.length < count) {
        document.querySelector("[data-act=hint]").click();
        await new Promise((done) => setTimeout(done));
        hints.push({ move: theatre.room.table.hinted, marked: !!document.querySelector("[data-hinted]:enabled") });
    }
    return hints;
}"""
_MOST_HINTS = 12
_RELEASED_MODULE = """
import { frame } from "../table/frame.js";
import { moveButton } from "../table/pickers.js";
export const emblem = () => [];
export const summary = () => null;
export const draw = (table) => frame(table, { middle: `plays: ${table.view.plays.length}`,
    actions: moveButton(table, "go", table.legal[0] ?? { do: "none" }) });
"""


@pytest.fixture
async def theatre(visit):
    return Theatre(await visit("阿强"))


def hand_of(game_id, **fields):
    return Feed(game_id, **fields).finish_hand().frames


def seconds(frame):
    return GAMES[frame["game"]].playing_time(frame["events"])


def long_run(frames, asked=True):
    """The first frame after the deal that turns up several cards, and the one before it."""
    pairs = pairwise(frames)
    return next(
        (before, frame)
        for before, frame in pairs
        if before["view"] and bool(frame["legal"]) == asked and sum("say" in event for event in frame["events"]) > 2
    )


async def test_calls_come_in_order_and_then_the_controls_at_each_speed(theatre):
    before, frame = long_run(hand_of("paohuzi"))
    calls = GAMES["paohuzi"].words | GAMES["paohuzi"].calls
    said = [
        f"{frame['seats'][event['seat']]['name']} {calls[event['say']].zh}"
        for event in frame["events"]
        if "say" in event and "to" not in event
    ]
    for speed, factor in (("normal", 1), ("fast", 0.6), ("fastest", 0.35)):
        await theatre.open(before, speed)
        await theatre.receive(frame)
        steps = await theatre.play_out()
        assert list(dict.fromkeys(step["said"] for step in steps if step["said"] in said)) == list(dict.fromkeys(said))
        assert sum(step["ms"] for step in steps) == pytest.approx(1000 * factor * seconds(frame))
        assert not any(step["acts"] for step in steps)
        assert "hint" in (await theatre.wind(0))["acts"]


async def test_the_scores_and_the_summary_wait_for_the_last_card(theatre):
    *_, before, last = hand_of("laomazi")
    page = theatre.page
    await theatre.open(before)
    assert (await theatre.receive(last))["acts"] == []
    assert (await theatre.wind(1000 * seconds(last) - 1))["acts"] == []
    await expect(page.locator(".plate .score")).to_have_text(["0"] * 3)
    await expect(page.locator("dialog, [data-phase=between]")).to_have_count(0)
    assert "ready" in (await theatre.wind(2000))["acts"]
    await expect(page.locator(".plate .gain")).to_have_count(1)
    await expect(page.locator("dialog[data-name=summary]")).to_be_visible()


async def test_a_reconnect_a_gap_a_hidden_tab_and_a_backlog_jump_to_the_present(theatre):
    frames, page = hand_of("baifen")[8:], theatre.page

    async def at_present(frame):
        return await page.evaluate("seq => !theatre.room.table.playing && theatre.room.table.seq === seq", frame["seq"])

    async def behind():
        await theatre.open(frames[0])
        assert (await theatre.receive(frames[1], frames[2]))["playing"]

    await behind()
    await theatre.receive({"t": "welcome", "room": frames[0]["room"]}, frames[2] | {"events": []})
    assert await at_present(frames[2])

    await behind()
    await theatre.receive(frames[4])
    assert await at_present(frames[4])

    await behind()
    await page.evaluate("Object.defineProperty(document, 'hidden', { value: true, configurable: true })")
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert await at_present(frames[2])
    await theatre.receive(frames[3])
    assert await at_present(frames[3])
    await page.evaluate("delete document.hidden")

    await behind()
    await theatre.receive(*frames[3:10])
    hurried_ms = sum(step["ms"] for step in await theatre.play_out())
    assert 500 * sum(map(seconds, frames[1:10])) < hurried_ms < 800 * sum(map(seconds, frames[1:10]))

    await behind()
    await theatre.receive(*frames[3:40])
    assert sum(step["ms"] for step in await theatre.play_out()) < 14_000 < 600 * sum(map(seconds, frames[1:40]))
    assert await at_present(frames[39])


@pytest.mark.parametrize("game_id", GAMES)
async def test_a_played_card_flies_from_its_seat_unless_motion_is_reduced(theatre, game_id):
    frames, page = hand_of(game_id), theatre.page

    def by_the_right_hand_seat(event):
        return event["e"] in ("play", "discard") and event["seat"] == 1 and event.keys() & {"card", "cards", "tile"}

    at = next(at for at, frame in enumerate(frames) if any(map(by_the_right_hand_seat, frame["events"][:1])))
    await theatre.open(frames[at - 1])
    await theatre.receive(frames[at])
    assert await page.evaluate(_FLIGHTS) == []

    await page.emulate_media(reduced_motion="no-preference")
    await theatre.open(frames[at - 1])
    seat = await page.locator(".seat[data-seat='1']").bounding_box()
    await page.evaluate(f"frame => {{ theatre.receive([frame]); window.flights = ({_FLIGHTS})() }}", frames[at])
    flights = await page.evaluate("flights")

    def at_the_seat(x, y):
        return -20 < x - seat["x"] < seat["width"] + 20 and -20 < y - seat["y"] < seat["height"] + 20

    assert any(at_the_seat(*start) and start != end for start, end in flights), flights


async def test_a_module_without_steps_shows_each_frame_for_its_beat(visit):
    player = await visit("阿强", go=False)
    await player.page.route(
        "**/games/laomazi.js*", lambda route: route.fulfill(body=_RELEASED_MODULE, content_type="text/javascript")
    )
    await player.open()
    theatre, frames = Theatre(player), hand_of("laomazi")
    at = next(at for at, frame in enumerate(frames) if frame["legal"] and frame["view"]["plays"])
    await theatre.open(frames[at - 1])
    await theatre.receive(frames[at])
    await expect(player.page.locator(".middle")).to_have_text(f"plays: {len(frames[at]['view']['plays'])}")
    (step,) = await theatre.play_out()
    assert (step["events"], step["acts"]) == (frames[at]["events"], [])
    assert step["ms"] == pytest.approx(1000 * seconds(frames[at]))
    assert frames[at]["legal"][0]["do"] in (await theatre.wind(0))["acts"]


@pytest.mark.parametrize("answered", [False, True], ids=["still choosing", "has claimed"])
async def test_a_stronger_claim_is_named(theatre, monkeypatch, answered):
    stack_huashui(monkeypatch, *WINNER_AND_PUNG)
    feed, page = Feed("huashui", seat=2).deal(), theatre.page
    feed.move(0, DISCARD_3M)
    await theatre.open(feed.frames[-1])
    if answered:
        await page.click("[data-act=pung]")
        feed.move(2, {"do": "pung"})
        await theatre.receive(feed.frames[-1])
        await expect(page.locator(".notice")).to_have_count(0)
    feed.move(1, {"do": "win"})
    await theatre.receive(feed.frames[-1])
    await expect(page.locator(".notice")).to_have_text("玩家p1胡，优先于你的碰")
    await theatre.wind(5000)
    await expect(page.locator(".notice")).to_have_count(0)


async def test_the_clock_is_named_and_takes_its_question_away(theatre, monkeypatch):
    stack_huashui(monkeypatch, *TWO_WINNERS)
    feed, page = Feed("huashui", seat=2).deal(), theatre.page
    feed.move(0, DISCARD_3M)
    await theatre.open(feed.frames[-1])
    await page.click("[data-act=pass]")
    await expect(page.locator("dialog[data-name=confirm]")).to_be_visible()
    feed.wait(60)
    feed.tell("time_out", seat=2)
    await theatre.receive(feed.frames[-1])
    await expect(page.locator(".notice")).to_contain_text("时间到")
    await expect(page.locator("dialog")).to_have_count(0)
    assert [command for command in await page.evaluate("theatre.sent") if command["t"] == "move"] == []


async def test_a_card_lies_alike_whether_or_not_another_seat_can_claim_it(theatre, monkeypatch):
    page, seen = theatre.page, []
    for hands in (ONE_WINNER, (ONE_WINNER[0], "168m258p258s1356z", *ONE_WINNER[2:])):
        stack_huashui(monkeypatch, *hands)
        feed = Feed("huashui", seat=3).deal()
        await theatre.open(feed.frames[-1])
        feed.move(0, DISCARD_3M)
        await theatre.receive(feed.frames[-1])
        felt = await page.inner_html(".felt")
        seen.append((felt, (await theatre.play_out())[0]["ms"], await theatre.wind(0)))
    (*claimable, waiting), (*unclaimable, gone_on) = seen
    assert claimable == unclaimable
    assert (waiting["status"], waiting["lit"]) == ("等待其他玩家选择", [])
    assert gone_on["lit"] == [1]


async def test_a_move_carries_the_players_pace(theatre):
    frame = next(frame for frame in hand_of("laomazi") if frame["legal"])
    for speed, pace in (("normal", 1), ("fast", 0.6), ("instant", 0.25)):
        await theatre.open(frame, speed)
        await theatre.page.evaluate("move => theatre.room.table.send(move)", frame["legal"][0])
        (command,) = await theatre.page.evaluate("theatre.sent")
        assert (command["ask"], command["pace"]) == (frame["ask"], pace)


async def test_buttons_stay_while_another_seat_answers_and_go_with_their_decision(theatre):
    """No game has a public answer to a shared question today, so the frames are made up."""
    frame = next(frame for frame in hand_of("laomazi") if frame["legal"])
    answer = frame | {"seq": frame["seq"] + 1, "events": [{"e": "pass", "seat": 1, "say": "pass"}]}
    await theatre.open(frame)
    kept = await theatre.receive(answer)
    assert kept["playing"] and "hint" in kept["acts"]
    gone = await theatre.receive(answer | {"seq": frame["seq"] + 2, "ask": frame["ask"] + 1})
    assert gone["playing"] and gone["acts"] == []


@pytest.mark.parametrize("game_id", GAMES)
async def test_without_advice_the_hint_steps_through_the_legal_moves(theatre, game_id):
    asked = [frame for seat in (0, 1) for frame in hand_of(game_id, seat=seat) if frame["legal"]]
    kinds = {frozenset(verbs(frame["legal"])): frame for frame in sorted(asked, key=lambda one: len(one["legal"]))}
    for frame in kinds.values():
        legal = frame["legal"][:_MOST_HINTS]
        await theatre.open(frame | {"hints": False, "legal": legal})
        *hints, again = await theatre.page.evaluate(_HINTS, len(legal) + 1)
        for hint, move in zip(hints, legal, strict=True):
            assert hint["marked"], move
            assert move.items() <= hint["move"].items() or len(hint["move"]["cards"]) == move["choose"]
        assert again == hints[0]
        assert "hint" not in [command["t"] for command in await theatre.page.evaluate("theatre.sent")]


@pytest.mark.usefixtures("long_hand")
async def test_a_replay_plays_its_moves_through_the_queue(visit):
    player = await visit("阿强")
    page, position = player.page, player.page.locator(".transport output")
    await player.create_room("laomazi")
    await player.start_with_bots()
    await player.play_hand()
    await player.press("settlement", "summary")
    await player.press("replay", "settlement")
    await player.double_tap(page.locator("[data-act=next]"))
    await expect(position).to_contain_text("2/")

    await player.set_speed("normal")
    await page.clock.install()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 2"))
    await player.press("play")
    await page.clock.run_for(int(1000 * CARD_S) - 50)
    await expect(page.locator(".replay[data-playing]")).to_be_visible()
    await expect(position).to_contain_text("3/")
    await page.clock.run_for(4000)
    await expect(position).not_to_contain_text("3/")
    await player.press("play")
    stopped_at = await position.inner_text()
    await page.clock.run_for(3000)
    await expect(position).to_have_text(stopped_at)
    await expect(page.locator("[data-playing]")).to_have_count(0)
