"""All that one seat gets, recorded twice: the second time with the cards that it cannot see dealt afresh."""

import re
from copy import deepcopy
from random import Random

import orjson
import pytest

from deploy.drills.random_play import random_deal
from engine.options import read_options
from engine.registry import GAMES
from engine.room import frames as room_frames
from engine.room import play as room_play
from engine.words import Refusal
from tests.rooms.rig import all_see, http, online, record, refused, standing
from tests.support.playing import NAMES

SEAT = 1
MOVES = 3


def sights(game, options, deal, moves):
    """What the rules show the seat along these moves, which are the bots' where there are too few. None if illegal."""
    hand, seen = game.start(options, game.read_carry({}), deal), []
    for step in range(MOVES + 1):
        events = [event for event in hand.events if event.get("to", SEAT) == SEAT]
        seen.append(deepcopy([hand.view(SEAT), hand.legal(SEAT), events]))
        if len(moves) == step < MOVES:
            mover = hand.waiting()[0]
            moves.append((mover, game.bot(hand.view(mover), hand.legal(mover))))
        try:
            if step < MOVES:
                hand.apply(*moves[step])
        except Refusal:
            return None
    return seen


def twin_deals(game):
    """Two deals, and moves that look the same to the seat in both."""
    rng, options, moves = Random(1), read_options(game.options, {}), []
    deal = twin = random_deal(rng, game, options)
    seen = sights(game, options, deal, moves)
    for _ in range(150):
        swapped = deepcopy(twin)
        hidden = [cards for cards in (*swapped.hands, swapped.wall) if cards and cards is not swapped.hands[SEAT]]
        one, other = rng.sample(hidden, 2)
        here, there = rng.randrange(len(one)), rng.randrange(len(other))
        one[here], other[there] = other[there], one[here]
        twin = swapped if sights(game, options, swapped, moves) == seen else twin
    changed = [sorted(one) != sorted(other) for one, other in zip(deal.hands, twin.hands, strict=True)]
    assert changed == [seat != SEAT for seat in range(len(changed))]
    return (deal, twin), moves


async def recording(cluster, game, moves):
    clients = [await cluster.player(NAMES[seat]) for seat in range(game.seats(read_options(game.options, {})))]
    watched, frames = clients[SEAT], record(clients[SEAT])
    code = await clients[0].create_room(game.id)
    for client in clients[1:]:
        await client.join(code)
    for client in clients:
        await client.ready(entropy="the same")
    for seat, move in moves:
        # Its answer comes after every frame that the seat was owed.
        await clients[seat].send({"t": "position", "lat": None, "lon": None})
        await clients[seat].move(move)
    await watched.send({"t": "talk", "emoji": "👋"})
    await watched.close()
    await clients[0].until(lambda state: not online(state)[SEAT])
    await cluster.keep(watched)
    await all_see(clients[:1], lambda state: all(online(state)))

    for card in sorted(set(game.deck())):
        for verb in ("play", "discard"):
            await refused(watched.move({"do": verb, "cards": [card] * 5}))
    for command in ({"t": "ready"}, {"t": "leave"}, {"t": "move", "ask": -1, "move": {"do": "pass"}}):
        await refused(watched.send(command))
    await (watched.send({"t": "hint"}) if watched.state["legal"] else refused(watched.send({"t": "hint"})))
    match = f"/matches/{watched.state['match']}"
    paths = ["/me", "/me/statement", "/matches", match, f"{match}/hands/1/replay", f"/rooms/{code}"]
    answers = [await http("GET", cluster.url, path, watched.token) for path in paths]

    text = orjson.dumps([news_in(frames), answers]).decode()
    for each in (code, watched.state["match"], watched.state["deal"]["commitment"], *(c.player_id for c in clients)):
        text = text.replace(f'"{each}"', '"id"')
    await cluster.end_room(code, charge=False)
    return orjson.loads(re.sub(r'"(now|at|created_at|id)":[0-9.]+|"(ack)":"[^"]+"', r'"\1\2":0', text))


def news_in(frames):
    """Without what a slow machine adds: notices, and a frame sent again."""
    news, last = [], {}
    for frame in frames:
        if frame["t"] != "notice" and (standing(frame) != last.get(frame["t"]) or frame["t"] == "error"):
            news.append(frame)
        last[frame["t"]] = standing(frame)
    return news


async def twin_recordings(cluster, monkeypatch, game):
    (deals, moves), recordings = twin_deals(game), []
    for deal in deals:
        monkeypatch.setattr(room_play, "deal_hand", lambda *_, deal=deal: deal)
        recordings.append(await recording(cluster, game, moves))
    return recordings


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
async def test_leak_a_seat_gets_the_same_whatever_the_hidden_cards_are(cluster, monkeypatch, game):
    one, other = await twin_recordings(cluster, monkeypatch, game)
    assert {frame["t"] for frame in one[0]} >= {"state", "welcome", "error", "talk"}
    assert one == other


async def test_a_leak_would_show_in_the_recordings(cluster, monkeypatch):
    head = room_frames._head
    monkeypatch.setattr(room_frames, "_head", lambda room: {**head(room), "checksum": str(hash(room.deal))})
    one, other = await twin_recordings(cluster, monkeypatch, GAMES["laomazi"])
    assert one != other
