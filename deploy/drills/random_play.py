"""Seeded play without a room, by random players and bots, for tests and benchmarks."""

from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import Any

from engine.dealing import deal_hand
from engine.game import Deal, Game, Hand, Json
from engine.moves import Move
from engine.options import Options

Bot = Callable[[Json, list[Move]], Move]


def random_options(rng: Random, game: Game) -> dict[str, Any]:
    return {option.key: rng.choice(option.choices)[0] for option in game.options}


def random_deal(rng: Random, game: Game, options: Options, dealer: int | None = None) -> Deal:
    """A deal by the shuffle that rooms use. Without `dealer`, it is the first of a match."""
    return deal_hand(game, options, f"{rng.getrandbits(256):064x}", [None] * game.seats(options), dealer)


def first_hands(rng: Random, game: Game, options: Options) -> Iterator[Hand]:
    """Freshly dealt hands with nothing carried, without end."""
    carry = game.read_carry({})
    while True:
        yield game.start(options, carry, random_deal(rng, game, options))


def fill_in(rng: Random, move: Move, view: Json) -> Move:
    """The move itself, or for a `choose` template, its verb with that many of the seat's cards."""
    if "choose" not in move:
        return move
    return {"do": move["do"], "cards": rng.sample(view["hand"], move["choose"])}


def random_move(rng: Random, legal: list[Move], view: Json) -> Move:
    return fill_in(rng, rng.choice(legal), view)


def play_out(rng: Random, hand: Hand, bots: Mapping[int, Bot]) -> int:
    """Play the hand to its end, at random but for the seats in `bots`. Returns the number of decisions."""
    decisions = 0
    while hand.result is None:
        seat = hand.waiting()[0]
        legal = hand.legal(seat)
        if seat in bots:
            move = bots[seat](hand.view(seat), legal)
        else:
            move = rng.choice(legal)
            # A view is built only where one is needed, so that timing this loop times the rules.
            if "choose" in move:
                move = fill_in(rng, move, hand.private_view(seat))
        hand.apply(seat, move)
        decisions += 1
    return decisions


def bot_scores(rng: Random, game: Game, options: Options, bot: Bot, hands: int) -> list[int]:
    """The bot's score in each of so many hands against random players. It takes each seat in turn."""
    scores = []
    for number, hand in zip(range(hands), first_hands(rng, game, options), strict=False):
        seat = number % game.seats(options)
        play_out(rng, hand, {seat: bot})
        assert hand.result is not None
        scores.append(hand.result["scores"][seat])
    return scores
