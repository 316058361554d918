"""跑胡子 in the queue: every card is turned up in the middle, and then goes where the engine put it."""

import json
import random
from collections import Counter
from itertools import pairwise

from playwright.async_api import expect

from engine.paohuzi import GAME
from engine.paohuzi.cards import DECK
from tests.browser.theatre import Feed, Theatre
from tests.engine.harness import events_for, wire
from tests.engine.paohuzi.deals import random_options, stacked

_STEPS = """async (hands) => {
    const { steps } = await import("/static/games/paohuzi.js");
    return JSON.stringify(JSON.parse(hands).map((scenes) =>
        scenes.map((scene, at) => steps(scenes[at - 1] ?? null, scene))));
}"""
_IN_THE_MIDDLE = """(frames) => JSON.parse(frames).flatMap((frame) => {
    const seen = [];
    for (theatre.receive([frame]); theatre.room.table.playing; ) {
        const { scene, events } = theatre.room.table;
        const step = { events, ms: 0, card: document.querySelector(".middle [data-shown]")?.dataset.shown,
            look: document.querySelector(".offer")?.className.replace(/by-\\w+/, ""),
            whose: document.querySelector(".whose .name")?.textContent,
            waiting: Boolean(document.querySelector(".status.waiting")) };
        for (; theatre.room.table.scene === scene; step.ms += 100) theatre.wind(100);
        seen.push(step);
    }
    return seen;
})"""
ON_THE_TABLE = ("tables", "piles", "counts", "huxi", "wall", "offer", "hand", "own_huxi")


def scenes_of_a_hand(rng):
    """What one seat is sent. The deal is stacked, so that fours and replacements are common."""
    options = random_options(rng)
    hand, you, scenes = GAME.start(options, {}, stacked(options, rng)), rng.randrange(options["seats"]), []
    while True:
        if events := events_for(hand, you):
            scenes.append(
                wire({"view": hand.view(you), "events": events, "you": you, "seats": [{}] * options["seats"]})
            )
        if hand.result is not None:
            return scenes
        seat = rng.choice(hand.waiting())
        hand.apply(seat, rng.choice(hand.legal(seat)))


def in_sight(view):
    cards = [card for pile in view["piles"] for card in pile]
    cards += [card for table in view["tables"] for group in table for card in group["cards"]]
    return cards + ([view["offer"]["card"]] if view["offer"] else [])


async def test_the_steps_lead_to_the_engines_table_and_lose_no_card(visit):
    page, rng, met = (await visit()).page, random.Random(3), Counter()
    hands = [scenes_of_a_hand(rng) for _ in range(120)]
    for scenes, played in zip(hands, json.loads(await page.evaluate(_STEPS, json.dumps(hands))), strict=True):
        for scene, steps in zip(scenes, played, strict=True):
            assert [event for step in steps for event in step["events"]] == scene["events"]
            for key in ON_THE_TABLE:
                assert steps[-1]["view"][key] == scene["view"][key], (key, scene["events"])
            for step in steps:
                view, kind = step["view"], step["events"][0]["e"]
                met.update(event.get("say") or event["e"] for event in step["events"])
                assert ("summary" in view) == (kind in ("hu", "huangzhuang"))
                assert len(view["hand"]) == view["counts"][scene["you"]]
                assert Counter(view["hand"] + in_sight(view)) <= Counter(DECK)
                assert view["huxi"] == [sum(group["huxi"] for group in table) for table in view["tables"]]
                if kind != "hu":
                    assert len(in_sight(view)) + sum(view["counts"]) + view["wall"] + view["buried"] == len(DECK)
    rare = ("bi", "wei", "chouwei", "pao", "ti", "chongpao", "bupai", "receive", "zimo", "huangzhuang")
    assert all(met[kind] for kind in rare), met


async def test_every_card_lies_in_the_middle_for_one_beat_whether_or_not_it_is_claimed(visit):
    theatre, fates = Theatre(await visit("阿强")), set()
    while not {"pile", "chi", "peng", "wei"} <= fates:
        first, *frames = Feed("paohuzi").finish_hand().frames
        await theatre.open(first)
        steps = await theatre.page.evaluate(_IN_THE_MIDDLE, json.dumps(frames))
        names = ["你", *(seat["name"] for seat in frames[-1]["seats"][1:])]
        turned_up = [event for frame in frames for event in frame["events"] if event["e"] in ("draw", "discard")]
        shown = [(step, then) for step, then in pairwise(steps) if step["events"][-1] in turned_up]
        assert [(step["card"], step["whose"]) for step, _ in shown] == [
            (f"{event['seat']} {event['card']}", names[event["seat"]]) for event in turned_up
        ]
        assert {(step["ms"], step["look"], step["waiting"]) for step, _ in shown} == {(700, "offer  open", False)}
        fates |= {then["events"][-1]["e"] for _, then in shown}


async def test_the_table_says_that_it_waits_and_lights_no_seat(visit):
    theatre = Theatre(await visit("阿强"))
    frames = Feed("paohuzi").finish_hand().frames
    await theatre.open(next(one for one in frames[1:] if one["view"] and one["view"]["offer"] and not one["legal"]))
    await expect(theatre.page.locator(".prompts")).to_have_text("等待其他玩家选择")
    await expect(theatre.page.locator(".on-turn")).to_have_count(0)
