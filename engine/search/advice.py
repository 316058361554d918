"""The strong bot's move. Work that takes long is a generator, which returns its result after many short steps."""

from collections.abc import Generator
from typing import TypeVar

from engine.game import Game, Json
from engine.judge import read_seat_move, start_record
from engine.moves import Move
from engine.options import read_options
from engine.search.knowledge import Knowledge, Observer
from engine.search.race import Race
from engine.search.sampler import Sampler, is_forced
from engine.words import Refusal, Text

T = TypeVar("T")

Steps = Generator[None, None, T]


def finish(steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result


def observe_deal(record: Json) -> tuple[Game, Observer]:
    """Raises `BadSetup`."""
    game, hand = start_record(record)
    return game, Observer(hand, read_options(game.options, record.get("options", {})))


def knowledge_at_end(record: Json, seat: int) -> tuple[Game, Knowledge]:
    """What the seat knows after the record's last move. Raises `Refusal` unless it then has a move."""
    game, observer = observe_deal(record)
    for move in record.get("moves", []):
        observer.apply(*read_seat_move(move, len(record["deal"]["hands"])))
    if observer.hand.result is not None:
        raise Refusal("hand_over", Text("这一局已经结束", "The hand is over"))
    if seat not in observer.hand.waiting():
        raise Refusal("not_your_turn", Text("这个座位现在不用选择", f"Seat {seat} has no move to make here"))
    return game, observer.knowledge(seat)


def sampler_for(game: Game, known: Knowledge) -> Sampler:
    if game.sampler is None:
        raise no_search()
    return game.sampler(game, known)


def no_search() -> Refusal:
    return Refusal("no_search", Text("这个游戏没有高手机器人和复盘", "This game has no strong bot and no review"))


def strong_move(game: Game, known: Knowledge, effort: float = 1) -> Steps[Move]:
    """`effort` scales the game's budget of play-outs."""
    if is_forced(known.legal):
        return known.legal[0]
    sampler = sampler_for(game, known)
    race = Race(sampler, sampler.choices())
    yield from race.run(round(effort * sampler.play_outs))
    return race.leader.move
