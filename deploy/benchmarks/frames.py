"""The bytes that a seat and a spectator are sent for each move, plain and deflated, in matches that bots play."""

import argparse
import json
from dataclasses import dataclass, field
from random import Random
from time import process_time

from orjson import dumps
from rich.console import Console
from rich.table import Table

from engine.game import Game, Json
from engine.options import read_options
from engine.registry import GAMES
from engine.room import machine, play
from engine.room.commands import Join, MakeMove, PlayerCommand, Ready
from engine.room.frames import Viewer, state_frame, watching_frame
from engine.room.state import Room, empty_room
from engine.room.terms import DEFAULT_HANDS, Clocks, Terms
from gateway.sockets.deflate import Deflater

_NAMES = ("阿强", "小芳同学", "隔壁老王", "Mei 🀄")
_GAMES_WITH_WAITS = ("paohuzi", "huashui")


@dataclass
class Match:
    seats: list[list[bytes]]
    """The frames of each seat, from the first `ready` to the last settlement."""
    spectator: list[bytes] = field(default_factory=list)
    moves: int = 0


def played_match(game: Game, rng: Random, hands: int = DEFAULT_HANDS) -> Match:
    """Ids are as long as the web client's. Its answers to `waits` count, and are asked for after every state."""

    def random_id() -> str:
        return rng.randbytes(16).hex()

    options, host = read_options(game.options, {}), random_id()
    terms = Terms(random_id(), "483920", game.id, options, hands, host, host, 1, 0, random_id(), Clocks())
    room = empty_room(terms, game)
    for index, name in enumerate(_NAMES[: len(room.seats)]):
        player = random_id() if index else host
        machine.apply(room, 0, None, Join(player=player, name=name, free_cards=100, online=True, command_ids=[]))
    match = Match([[] for _ in room.seats])
    while room.phase != "closed" and room.hands_played < hands:
        sender, command = _next_command(room, random_id(), random_id())
        effects = machine.apply(room, 0, sender, command)
        match.moves += isinstance(command, MakeMove)
        for index in effects.told:
            frames = match.seats[index]
            frames.append(state_frame(room, Viewer(index), effects.events, command.id if index == sender else None))
            if game.id in _GAMES_WITH_WAITS and room.phase == "playing":
                waits = {"t": "waits", "seq": room.seat(index).seq, "ready": play.waits(room, index)}
                frames.append(dumps({**waits, "ack": random_id()}))
        if effects.public:
            match.spectator.append(watching_frame(room, effects.events))
    return match


def _next_command(room: Room, command_id: str, entropy: str) -> tuple[int, PlayerCommand]:
    if room.phase == "playing" and room.hand is not None:
        index = room.hand.waiting()[0]
        return index, MakeMove(id=command_id, ask=room.seat(index).ask, move=play.suggest(room, index))
    return next(index for index, seat in room.people() if not seat.ready), Ready(id=command_id, entropy=entropy)


def _deflated(frames: list[bytes]) -> list[bytes]:
    deflater = Deflater()
    return [deflater.deflated(frame) or frame for frame in frames]


def _bytes_of(messages: list[bytes]) -> int:
    """With their WebSocket headers."""
    return sum(len(message) + (2 if len(message) < 126 else 4) for message in messages)


def measure(game: Game, matches: int, hands: int = DEFAULT_HANDS) -> Json:
    rng = Random(1)
    played = [played_match(game, rng, hands) for _ in range(matches)]
    moves, seats = sum(match.moves for match in played), [frames for match in played for frames in match.seats]
    seat_moves = moves * len(played[0].seats)
    began_s = process_time()
    deflated = [_deflated(frames) for frames in seats]
    took_s = process_time() - began_s
    return {
        "moves": moves,
        "seat_plain": round(sum(map(_bytes_of, seats)) / seat_moves),
        "seat_deflated": round(sum(map(_bytes_of, deflated)) / seat_moves),
        "spectator_plain": round(sum(_bytes_of(match.spectator) for match in played) / moves),
        "spectator_deflated": round(sum(_bytes_of(_deflated(match.spectator)) for match in played) / moves),
        "cpu_us_a_frame": round(1e6 * took_s / sum(map(len, seats)), 1),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.frames", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    parser.add_argument("--matches", type=int, default=3, help="matches of eight hands for each game (3)")
    chosen = parser.parse_args(arguments)
    if chosen.matches < 1:
        parser.error("--matches must be 1 or more")
    report = {name: measure(game, chosen.matches) for name, game in GAMES.items()}
    if chosen.json:
        print(json.dumps(report))
        return
    headings = (
        "moves",
        "seat,\nplain",
        "seat,\ndeflated",
        "spectator,\nplain",
        "spectator,\ndeflated",
        "CPU µs\na frame",
    )
    table = Table("game", *headings, box=None, caption="Bytes a move")
    for name, row in report.items():
        table.add_row(name, *(f"{figure:,}" for figure in row.values()))
    Console().print(table)


if __name__ == "__main__":
    main()
