"""The fullest table for each kind of thing that can happen in a game, as the frames that a seat would be sent."""

import os
from functools import cache
from itertools import groupby

import orjson

from engine.judge import read_seat_move, start_record
from engine.options import read_options
from engine.registry import GAMES
from engine.replay import replay
from tests.browser.scenes import Scene, by_bots, played, recorded
from tests.browser.staging import LONG_NAMES

HANDS = int(os.environ.get("LAYOUT_HANDS", "6"))
"""Seeded hands for each number of seats, on top of the engine's cases."""


def _eagerly(game, hand, seat, random):
    """Claims whatever it can short of a win, so that melds and discards pile up."""
    claims = [move for move in hand.legal(seat) if move["do"] in ("chi", "peng", "pung", "kong")]
    return random.choice(claims) if claims else by_bots(game, hand, seat, random)


@cache
def records(game_id):
    game = GAMES[game_id]
    variants = [{"seats": count} for count in game.seat_counts] if len(game.seat_counts) > 1 else [{}]
    sources = [recorded(game_id), *(played(game_id, _eagerly, range(HANDS), **options) for options in variants)]
    moments = (record for source in sources for record, _ in source)
    return [max(same, key=lambda one: len(one["moves"])) for _, same in groupby(moments, lambda one: id(one["deal"]))]


def seats_of(record):
    names = LONG_NAMES[: len(record["deal"]["hands"])]
    return [{"name": name, "bot": False, "online": seat != 1, "score": -128} for seat, name in enumerate(names)]


def _sights(record):
    """For each seat after each move: its view before, and its view, choices and events now. Views are JSON."""
    (_, hand), count = start_record(record), len(record["deal"]["hands"])
    views = [None] * count
    for move in [None, *record["moves"]]:
        if move:
            hand.apply(*read_seat_move(move, count))
        events = hand.events if move else []
        for seat in range(count):
            before, views[seat] = views[seat], orjson.dumps(hand.view(seat))
            legal = hand.legal(seat) if seat in hand.waiting() else []
            yield seat, before, views[seat], legal, [event for event in events if event.get("to", seat) == seat]


def _kinds(seat, count, before, legal, events):
    verbs = [move["do"] for move in legal]
    yield from (("choice", verb, verbs.count(verb) > 1) for verb in verbs)
    yield from (("event", event["e"]) for event in events)
    yield from (("mover", count, (event["seat"] - seat) % count) for event in events[:1] if "seat" in event)
    if before is None:
        yield "dealt", count, bool(legal)


@cache
def fullest_moments(game_id):
    """By name, the parts of a state frame, and the view `before` it."""
    best = {}
    for record in records(game_id):
        count = len(record["deal"]["hands"])
        for seat, before, view, legal, events in _sights(record):
            fullness = len(view) + 20 * len(legal)
            for kind in _kinds(seat, count, before, legal, events):
                if kind not in best or fullness > best[kind][0]:
                    best[kind] = fullness, (record, seat, before, view, orjson.dumps([legal, events]))
    found = {}
    for kind, (_, moment) in best.items():
        if moment not in found.values():
            found["-".join(map(str, kind))] = moment
    return {name: _frame(*moment) for name, moment in found.items()}


def _frame(record, seat, before, view, happening):
    legal, events = orjson.loads(happening)
    return {
        "options": read_options(GAMES[record["game"]].options, record.get("options", {})),
        "seats": seats_of(record),
        "you": seat,
        "before": before and orjson.loads(before),
        "view": orjson.loads(view),
        "legal": legal,
        "events": events,
    }


def endings(game_id):
    """A scene of the hand's end for each mix of titles and payments."""
    found = {}
    for record in records(game_id):
        if (hand := Scene(record, 0).hand()).result:
            summary = hand.view(0)["summary"]
            whys = sorted({payment["why"] for payment in summary.get("payments", ())})
            found.setdefault((*sorted(summary["titles"]), *whys), Scene(record, 0))
    return list(found.values())


def longest_replay(game_id):
    """A match, and the replay of its one hand, with as many seats as the game allows."""
    record = max(records(game_id), key=lambda one: (len(one["deal"]["hands"]), len(one["moves"])))
    options = read_options(GAMES[game_id].options, record.get("options", {}))
    return {"seats": seats_of(record), "options": options, "you": 0}, replay(record | {"summary": None})
