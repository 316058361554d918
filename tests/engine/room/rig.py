"""A room on an injected clock. Each refusal is checked to change nothing, and each change is journaled."""

from copy import copy
from dataclasses import replace
from itertools import count

import orjson
import pytest

from engine.game import Deal
from engine.registry import GAMES
from engine.room import machine, play, votes
from engine.room.client_frames import read_command
from engine.room.frames import Viewer, state_frame
from engine.room.kinds import parse_command
from engine.room.snapshot import load_room, save_room
from engine.room.state import empty_room
from engine.room.terms import Clocks, Terms, price_of_seat
from engine.words import Refusal
from tests.engine.huashui.tables import tiles
from tests.support.setups import read_setup

CREATED_AT = 1_000_000.0
CODE = "483920"
BY_SEATS = {2: ("paohuzi", {"seats": 2}), 3: ("laomazi", {}), 4: ("huashui", {})}


def terms_of(game="laomazi", secret="a secret", clocks=None, host="p0", payer="p0", **fields):
    setup = read_setup({"game": game, **fields})
    payer, share = payer if setup.pay == "owner" else None, price_of_seat(setup.hands, 1, 8)
    chosen = (game, setup.options, setup.hands, host, payer, share)
    return Terms("m1", CODE, *chosen, CREATED_AT, secret, clocks or Clocks(), auto_play_s=setup.auto_play_s)


def frames_of(room):
    return [seat and orjson.loads(state_frame(room, Viewer(index))) for index, seat in enumerate(room.seats)]


def all_of(room):
    """All that can be told of a room, with its frames built afresh."""
    return save_room(room), room.reason, room.charged, frames_of(replace(room, head_json=None, public_json=None))


class Table:
    """Player `pN` joins Nth. `people` of them are seated at once: all the seats, unless it says otherwise."""

    def __init__(self, game="laomazi", people=None, **fields):
        self.room, self.now = empty_room(terms_of(game, **fields), GAMES[game]), CREATED_AT
        self.journal, self.records = [], []
        self._ids = count(1)
        for index in range(len(self.room.seats) if people is None else people):
            self.join(f"p{index}")

    @classmethod
    def started(cls, seats=3, bots=0, **fields):
        game, options = BY_SEATS[seats]
        table = cls(game, seats - bots, options=options, **fields)
        for _ in range(bots):
            table.send(0, "add_bot")
        return table.deal()

    def apply(self, index, command):
        before = save_room(self.room), self.room.reason, self.room.charged
        try:
            effects = machine.apply(self.room, self.now, index, command)
        except Refusal:
            assert (save_room(self.room), self.room.reason, self.room.charged) == before
            raise
        self.journal.append(orjson.dumps([self.now, index, command]))
        if effects.record is not None:
            self.records.append(orjson.loads(effects.record))
        return effects

    def send(self, index, kind, **fields):
        return self.apply(index, read_command({"t": kind, "id": f"c{next(self._ids)}", **fields}))

    def tell(self, kind, **fields):
        return self.apply(None, parse_command({"t": kind, **fields}))

    def join(self, player, free_cards=100, online=True, name=None):
        return self.tell(
            "join", player=player, name=name or f"玩家{player}", free_cards=free_cards, online=online, command_ids=[]
        )

    def drop(self, index):
        seat = self.room.seat(index)
        return self.tell("presence", player=seat.player, connection=seat.connection, online=False)

    def come_back(self, index):
        seat = self.room.seat(index)
        return self.tell("presence", player=seat.player, connection=seat.connection + 1, online=True)

    def wait(self, seconds):
        self.now += seconds

    def frame(self, index=0):
        return orjson.loads(state_frame(self.room, Viewer(index)))

    def deal(self):
        for index in [index for index, seat in self.room.people() if not seat.ready]:
            self.send(index, "ready")
        return self

    def move(self, index=None, move=None):
        index = self.room.hand.waiting()[0] if index is None else index
        seat, move = self.room.seat(index), move or play.suggest(self.room, index)
        if seat.bot:
            return self.tell("bot_move", seat=index, ask=seat.ask, move=move)
        return self.send(index, "move", ask=seat.ask, move=move)

    def finish_hand(self):
        if self.room.phase != "playing":
            self.deal()
        while self.room.phase == "playing":
            self.move()
        return self

    def vote(self, index, agree):
        return self.send(index, "vote", vote=self.room.vote.id, agree=agree)

    def verdict(self):
        """As the vote supervisor would send it now."""
        vote = self.room.vote
        counted = votes.tally(vote.answers, vote.deadlines, [seat.bot for seat in self.room.seats], self.now)
        return self.tell("verdict", vote=vote.id, **counted._asdict())

    def count_stallers(self):
        return self.tell("count_stallers", vote=self.room.vote.id)

    def kick(self, index, by="p0"):
        seat = self.room.seats[index]
        return self.tell("kick", id=f"k{next(self._ids)}", by=by, seat=index, player=seat and seat.player)

    def dissolve(self):
        self.send(0, "dissolve")
        for index, _ in list(self.room.people())[1:3]:
            self.vote(index, True)
        self.verdict()

    def twin(self):
        """A table of its own, loaded from this one's snapshot."""
        twin = copy(self)
        twin.room, twin.journal, twin.records = load_room(save_room(self.room)), [], []
        return twin

    def replayed(self, snapshot, after_entry):
        room = load_room(snapshot)
        for entry in self.journal[after_entry:]:
            replay(room, entry)
        return room


def replay(room, entry):
    now, index, command = orjson.loads(entry)
    return machine.apply(room, now, index, parse_command(command))


def refused(act, *args, **kwargs):
    with pytest.raises(Refusal) as caught:
        act(*args, **kwargs)
    return caught.value.code


def stack_huashui(monkeypatch, *hands):
    """Every deal is this one, with seat 0 dealing. Only a test can do that: it replaces the shuffle."""
    hands, wall = [tiles(hand) for hand in hands], list(GAMES["huashui"].deck())
    for tile in (tile for hand in hands for tile in hand):
        wall.remove(tile)
    monkeypatch.setattr(play, "deal_hand", lambda *_: Deal(0, hands, wall))


DISCARD_3M = {"do": "discard", "cards": ["3m"]}
TWO_WINNERS = ("1347m147p147s1234z", "12m123p456p789p55z", "45m123s456s789s66z", "489m489p489s4567z")
"""Seats 1 and 2 both win on the dealer's 3m."""
ONE_WINNER = (*TWO_WINNERS[:2], "179m179p179s2347z", TWO_WINNERS[3])
WINNER_AND_PUNG = (*TWO_WINNERS[:2], "339m179p179s2347z", TWO_WINNERS[3])
"""Seat 1 wins on it, and seat 2 can pung it."""
