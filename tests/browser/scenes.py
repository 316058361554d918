"""Moments of a hand, found by playing the engine, and a room that opens at one with a browser in the seat."""

import json
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from random import Random

from deploy.client import Client
from engine.dealing import deal_hand
from engine.judge import read_seat_move, start_record
from engine.options import read_options
from engine.registry import GAMES
from engine.room import play
from engine.words import Refusal
from tests.browser.staging import LONG_NAMES, stage

CASES = Path(__file__).parents[1] / "engine" / "cases"
CARD_HEAD = {"x": 15, "y": 15}
"""Where a card shows even when another lies over it."""
STILL_BOTS = {"bot_pause_s": 3600, "claim_clock_s": 600}
"""Settings under which a scene stays as it is until the player moves."""


@dataclass(frozen=True)
class Scene:
    record: dict
    seat: int

    def hand(self):
        _, hand = start_record(self.record)
        for move in self.record["moves"]:
            hand.apply(*read_seat_move(move, len(self.record["deal"]["hands"])))
        return hand


def seeded_deal(game_id, seed, **options):
    game = GAMES[game_id]
    options = read_options(game.options, options)
    return deal_hand(game, options, f"{seed:064x}", [None] * game.seats(options), None)


def fix_deal(monkeypatch, game_id, seed, **options):
    """Every hand in a local cluster's rooms gets this deal."""
    monkeypatch.setattr(play, "deal_hand", lambda *_: seeded_deal(game_id, seed, **options))


def by_bots(game, hand, seat, _random):
    return game.bot(hand.view(seat), hand.legal(seat))


def preferring(*verbs):
    """A way to play: any move with the first of these verbs that is legal, or else the bot's."""

    def choose(game, hand, seat, random):
        for verb in verbs:
            if moves := [move for move in hand.legal(seat) if move["do"] == verb and "choose" not in move]:
                return random.choice(moves)
        return by_bots(game, hand, seat, random)

    return choose


def played(game_id, choose=by_bots, seeds=range(400), carry=None, **options):
    """Each moment of seeded hands, as its record and the hand."""
    for seed in seeds:
        deal = seeded_deal(game_id, seed, **options).json()
        record = {"game": game_id, "options": options, "carry": carry or {}, "deal": deal, "moves": []}
        (game, hand), random = start_record(record), Random(seed)
        yield record, hand
        while hand.result is None:
            seat = hand.waiting()[0]
            move = choose(game, hand, seat, random)
            hand.apply(seat, move)
            record = record | {"moves": [*record["moves"], {"seat": seat, **move}]}
            yield record, hand


def recorded(game_id):
    """Each moment of the engine's cases, which hold what play seldom brings about."""
    for line in (CASES / f"{game_id}.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        try:
            _, hand = start_record(case)
            yield case | {"moves": []}, hand
            for made, move in enumerate(case["moves"], 1):
                hand.apply(*read_seat_move(move, len(case["deal"]["hands"])))
                yield case | {"moves": case["moves"][:made]}, hand
        except Refusal:
            continue


def anywhere(game_id):
    return chain(recorded(game_id), played(game_id))


def _seen(moments):
    for record, hand in moments:
        for seat in range(len(record["deal"]["hands"])):
            yield Scene(record, seat), hand.view(seat), hand.legal(seat) if seat in hand.waiting() else []


def first(moments, wanted):
    """The first scene for which `wanted(view, legal)` holds."""
    for scene, view, legal in _seen(moments):
        if wanted(view, legal):
            return scene
    raise AssertionError("None of these hands has such a moment")


def fullest(moments, measure):
    """The scene with the highest `measure(view, legal)`."""
    return max(((measure(view, legal), scene) for scene, view, legal in _seen(moments)), key=lambda pair: pair[0])[1]


def verbs(legal):
    return [move["do"] for move in legal]


class SceneRoom:
    """One browser that is seated in one scene after another. The other seats are idle people and bots."""

    def __init__(self, cluster, player, monkeypatch):
        self.cluster, self.player, self.page, self.monkeypatch = cluster, player, player.page, monkeypatch

    async def show(self, scene):
        """Returns the seat's state."""
        game, hand = GAMES[scene.record["game"]], scene.hand()
        if self.player.api:
            await self.page.evaluate("localStorage.clear()")
            await self.page.goto("about:blank")
        self.player.frames.clear()
        self.player.sent.clear()
        with self.monkeypatch.context() as patch:
            patch.setattr(game, "start", lambda *_: hand)
            self.player.api = await self._start_room(scene)
        await self.player.open()
        await self.page.wait_for_selector(f".felt[data-game={game.id}]")
        return self.player.state

    async def draw(self, scene):
        """Only the table, without a room: quicker, where no move is made. Returns the seat's view."""
        hand = scene.hand()
        await stage(self.page, scene.record["game"], hand, scene.seat)
        return hand.view(scene.seat)

    async def _start_room(self, scene):
        record = scene.record
        names = [*LONG_NAMES[: scene.seat], "阿强"]
        people = [await Client.sign_up(self.cluster.url, name) for name in names]
        owner = people[0]
        async with owner:
            code = await owner.create_room(record["game"], options=record.get("options", {}), hands=2)
            for guest in people[1:]:
                async with guest:
                    await guest.join(code)
                    await guest.ready()
            for _ in range(len(record["deal"]["hands"]) - len(people)):
                await owner.send({"t": "add_bot"})
            await owner.ready()
            await owner.until(lambda state: state["view"])
        return people[-1]

    async def lift(self, *cards):
        for card in cards:
            await self.page.locator(f".own .pick[data-card='{card}'][aria-pressed=false]").first.tap(position=CARD_HEAD)

    async def accepted(self, control):
        """Click a control, and return the move that it sent once the room has accepted it."""
        ask, sent_before = await self.player.turn(), len(self.player.sent)
        await self.page.locator(control).click()
        await self.page.wait_for_function(
            "ask => !document.querySelector(`.felt[data-ask='${ask}'], .actions:disabled`)", arg=ask
        )
        (command,) = [command for command in self.player.sent[sent_before:] if command["t"] == "move"]
        (answer,) = [frame for frame in self.player.frames if frame.get("ack") == command["id"]]
        assert answer["t"] == "state"
        return command["move"]

    async def make(self, act):
        return await self.accepted(f".controls [data-act={act}]")
