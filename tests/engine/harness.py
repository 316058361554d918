"""Plays seeded matches of any game, and offers their positions to the checks in harness_rules and harness_secrecy."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from random import Random

import orjson

from deploy.drills.random_play import random_deal, random_move, random_options
from engine.game import Deal, Game
from engine.moves import find_move, read_move

HANDS_A_MATCH = 4
MOST_MOVES = 1000
# Random players seldom win and bots seldom stray, so matches mix them in different shares.
BOT_SHARES = (0.0, 0.6, 0.9, 1.0)


class Broken(AssertionError):
    """A game has broken the contract."""


def expect(holds, where, complaint):
    if not holds:
        raise Broken(f"{complaint} [{where}]")


def expect_same(one, other, where, complaint):
    if one != other:
        raise Broken(f"{complaint}: {_first_difference(one, other)} [{where}]")


def _first_difference(one, other, path=""):
    if isinstance(one, dict) and isinstance(other, dict):
        key = next(key for key in (*one, *other) if one.get(key, ...) != other.get(key, ...))
        return _first_difference(one.get(key, "(absent)"), other.get(key, "(absent)"), f"{path}.{key}")
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        index = next(index for index in range(len(one)) if one[index] != other[index])
        return _first_difference(one[index], other[index], f"{path}[{index}]")
    return f"{path or 'it'} is {one!r} against {other!r}"


def wire(value):
    """A copy, as it comes back from JSON."""
    return orjson.loads(orjson.dumps(value))


def sight(hand, seat):
    return wire({"view": hand.view(seat), "legal": hand.legal(seat)})


def events_for(hand, seat):
    return wire([event for event in hand.events if event.get("to", seat) == seat])


def outward_state(hand, seats):
    """All that a caller can learn of a hand, but for its events."""
    return {
        "seats": [sight(hand, seat) for seat in range(seats)],
        "waiting": sorted(hand.waiting()),
        "decision": hand.decision,
        "result": wire(hand.result),
        "saved": wire(hand.save()),
    }


def is_listed(move, hand, seat):
    legal = hand.legal(seat)
    if move.keys() == {"do", "cards"} and {"do": move["do"], "choose": len(move["cards"])} in legal:
        return not Counter(move["cards"]) - Counter(hand.private_view(seat)["hand"])
    return "choose" not in move and find_move(move, legal) is not None


@dataclass
class Played:
    """One whole hand, which can be played again up to any move."""

    game: Game
    name: str
    options: dict
    carry: dict
    deal: Deal
    moves: list = field(default_factory=list)
    kinds: list = field(default_factory=list)
    """What sort of position each move was made in."""
    result: dict | None = None

    @property
    def seats(self):
        return len(self.deal.hands)

    def where(self, index):
        return f"{self.name}, options {self.options}, after {index} moves, last {self.moves[:index][-1:]}"

    def after(self, count):
        hand = self.game.start(self.options, self.carry, self.deal)
        for seat, move in self.moves[:count]:
            hand.apply(seat, read_move(move))
        return hand

    def positions(self):
        """The one live hand at the deal and after each move, with where it stands."""
        hand = self.after(0)
        yield hand, self.where(0)
        for count, (seat, move) in enumerate(self.moves, 1):
            hand.apply(seat, read_move(move))
            yield hand, self.where(count)

    def record(self):
        moves = [{"seat": seat, **move} for seat, move in self.moves]
        setup = {"game": self.game.id, "options": self.options, "carry": self.carry, "deal": self.deal.json()}
        return wire({**setup, "moves": moves})


class Trial:
    """A game, its probe (tests/engine/<id>/probe.py) and the hands played of it."""

    def __init__(self, game, probe, matches=16, samples=200):
        self.game, self.probe, self._matches, self._samples = game, probe, matches, samples

    @cached_property
    def hands(self):
        return [played for number in range(self._matches) for played in _play_match(self.game, number)]

    @cached_property
    def sample(self):
        """(hand, move number) pairs for the costly checks, drawn evenly by kind so that rare positions are met."""
        by_kind = defaultdict(list)
        for played in self.hands:
            for index, kind in enumerate(played.kinds):
                by_kind[kind].append((played, index))
        rng = Random(0)
        for positions in by_kind.values():
            rng.shuffle(positions)
        return [position for row in zip_longest(*by_kind.values()) for position in row if position][: self._samples]

    def copy(self, hand):
        return self.game.load(wire(hand.save()))


def _play_match(game, number):
    rng = Random(f"{game.id} {number}")
    options, carry, dealer = random_options(rng, game), {}, None
    for hand_number in range(HANDS_A_MATCH):
        deal = random_deal(rng, game, options, dealer)
        played = Played(game, f"{game.id} match {number} hand {hand_number}", options, game.read_carry(carry), deal)
        _play_hand(rng, played, BOT_SHARES[number % len(BOT_SHARES)])
        yield played
        if played.result.get("match_over"):
            return
        carry, dealer = played.result["carry"], played.result["next_dealer"]


def _play_hand(rng, played, bot_share):
    setup = played.record()
    hand, last_verb = played.after(0), None
    while hand.result is None:
        where, waiting = played.where(len(played.moves)), hand.waiting()
        expect(len(played.moves) < MOST_MOVES, where, "the hand does not end")
        expect(waiting, where, "the hand is not over, yet waits for nobody")
        seat = rng.choice(waiting)
        view, legal = sight(hand, seat).values()
        expect(legal, where, f"seat {seat} is waited for and has no move")
        move = played.game.bot(view, legal) if rng.random() < bot_share else random_move(rng, legal, view)
        expect(is_listed(move, hand, seat), where, f"the bot's move {move} is not legal")
        played.moves.append((seat, wire(move)))
        played.kinds.append((last_verb, move["do"], len(waiting), frozenset(entry["do"] for entry in legal)))
        hand.apply(seat, read_move(move))
        last_verb = move["do"]
    played.result = wire(hand.result)
    expect_same(setup, {**played.record(), "moves": []}, played.name, "playing changed the options, carry or deal")
