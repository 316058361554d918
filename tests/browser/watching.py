"""A spectator in a browser, and the fullest tables that one can be shown."""

from functools import cache

import orjson

from deploy.client import Client
from engine.judge import read_seat_move, start_record
from engine.options import read_options
from engine.registry import GAMES
from tests.browser.moments import records, seats_of

MARKUP_NAME = "<img src=x onerror=a()>"


async def watch(visit, code, name="看客", **device):
    """By the invitation, as a friend with the link would."""
    spectator = await visit(name, path=f"/r/{code}", **device)
    await spectator.press("watch", "invitation")
    await spectator.page.wait_for_selector(".felt.watching")
    return spectator


async def club_with_preset(url, members, **terms):
    """A club whose owner stays out of the browser. Returns the owner, the club's path and its one preset."""
    owner = await Client.sign_up(url, "圈主")
    path = "/clubs/" + (await owner.request("POST", "/clubs", {"name": MARKUP_NAME}))["id"]
    await owner.request("POST", f"{path}/fund", {"amount": 9})
    preset = await owner.request("POST", f"{path}/presets", {"name": "快局", "game": "laomazi", "hands": 1} | terms)
    for member in members:
        await member.request("POST", f"{path}/apply", {})
        await owner.request("POST", f"{path}/members/{(await member.request('GET', '/me'))['id']}", {"role": "member"})
    return owner, path, preset["id"]


def _public_sights(record):
    """After each move: the public view before it, the one now, and the public events. All are JSON."""
    (_, hand), view = start_record(record), None
    for move in [None, *record["moves"]]:
        if move:
            hand.apply(*read_seat_move(move, len(record["deal"]["hands"])))
        summary = {} if hand.result is None else {"summary": hand.summary()}
        before, view = view, orjson.dumps(hand.public_view() | summary)
        yield before, view, orjson.dumps([event for event in hand.events if "to" not in event])


@cache
def public_moments(game_id):
    """By name, the fullest table at the deal and for each kind of event."""
    best = {}
    for record in records(game_id):
        count = len(record["deal"]["hands"])
        for before, view, events in _public_sights(record):
            kinds = [event["e"] for event in orjson.loads(events)]
            for kind in kinds if before else [f"dealt-{count}"]:
                if kind not in best or len(view) > len(best[kind][2]):
                    best[kind] = record, before, view, events
    return {
        kind: {
            "options": read_options(GAMES[game_id].options, record.get("options", {})),
            "seats": seats_of(record),
            "before": before and orjson.loads(before),
            "view": orjson.loads(view),
            "events": orjson.loads(events),
        }
        for kind, (record, before, view, events) in best.items()
    }
