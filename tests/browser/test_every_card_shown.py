"""A hundred hands, twenty of each game, as the client plays them. HANDS_PER_GAME changes the number."""

import os
from collections import Counter

import pytest

from engine.game import DEAL_S
from engine.registry import GAMES
from tests.browser.theatre import Feed, Theatre

HANDS_PER_GAME = int(os.environ.get("HANDS_PER_GAME", "20"))
READABLE_MS = 500
ALREADY_SEEN = ("pile", "trick")
"""These events move cards that have had their turn."""
ROOM_EVENTS = ("ready", "hand_started", "hand_ended", "closed")


def turned_up(event):
    if "to" in event or "seat" not in event or event["e"] in ALREADY_SEEN:
        return []
    return event.get("cards") or [event[key] for key in ("card", "tile") if key in event]


def in_public(events):
    return [event for event in events if "to" not in event and event["e"] not in ROOM_EVENTS]


def check_frame(game, frame, steps):
    """Returns how many cards it turned up."""
    events = frame["events"]
    dealing_s = DEAL_S * any(event["e"] == "hand_started" for event in events)
    assert sum(step["ms"] for step in steps) == pytest.approx(1000 * (game.playing_time(events) + dealing_s), abs=1)
    told = [event for step in steps for event in in_public(step["events"])]
    assert told == in_public(events)[: len(told)]
    assert not any(map(turned_up, in_public(events)[len(told) :])), events
    for step in steps:
        for event in filter(turned_up, step["events"]):
            shown = [words.split() for words in step["shown"]]
            theirs = Counter(card for seat, *cards in shown if int(seat) == event["seat"] for card in cards)
            assert Counter(turned_up(event)) <= theirs, (event, step)
            assert step["ms"] >= READABLE_MS, (event, step)
    return sum(len(turned_up(event)) for event in events)


def check_settled(frame, settled):
    """A player with no move is told what the table waits for, but never which seat may claim."""
    view = frame["view"]
    if not view or "summary" in view or frame["legal"]:
        return
    assert settled["status"], frame
    if view["turn"] is None:
        assert settled["lit"] == []
        assert "等待" in settled["status"], settled


def lost_a_claim(made, frame):
    mine = [event for event in in_public(frame["events"]) if event.get("seat") == frame["you"]]
    return made is None or (made["do"] not in ("pass", "decline") and made["do"] not in [event["e"] for event in mine])


def hands_of(game):
    """Every number of seats, and every seat in turn."""
    chooses = any(option.key == "seats" for option in game.options)
    for number in range(HANDS_PER_GAME):
        seats = game.seat_counts[number % len(game.seat_counts)] if chooses else min(game.seat_counts)
        options = {"seats": seats} if chooses else {}
        yield Feed(game.id, seat=number // 2 % seats, secret=str(number), options=options).finish_hand()


@pytest.mark.parametrize("game_id", GAMES)
async def test_every_card_that_is_turned_up_is_shown_with_its_seat(visit, game_id):
    game, theatre, cards = GAMES[game_id], Theatre(await visit("阿强")), 0
    for feed in hands_of(game):
        asked = made = None
        for frame, seen in zip(feed.frames[1:], await theatre.play_through(feed), strict=True):
            cards += check_frame(game, frame, seen["steps"])
            check_settled(frame, seen["settled"])
            if asked != frame["ask"]:
                assert not any(step["acts"] for step in seen["steps"])
            made = feed.made.get(frame["seq"], None if asked else made)
            if any(step["notice"] for step in seen["steps"]):
                assert lost_a_claim(made, frame), (made, frame["events"], seen["steps"])
            asked = frame["ask"] if frame["legal"] else None
    assert cards > 3 * HANDS_PER_GAME
