"""A snapshot and the journal after it give the same room."""

import orjson
import pytest

from engine.registry import GAMES
from engine.room import machine
from engine.room.frames import state_frame
from engine.room.state import load_room, save_room
from tests.engine.room.rig import Table, all_of


def eventful_match(table):
    """Yields after each command."""
    yield table.drop(0)
    yield table.come_back(0)
    while None in table.room.seats[2:]:
        yield table.send(0, "add_bot") if table.room.seats[1] else table.join("p1")
    if table.room.seats[1] is None:
        yield table.join("p1")
    for number in (1, 2):
        for seat in (0, 1):
            yield table.send(seat, "ready", entropy=f"{seat} 🎲")
        yield table.send(number - 1, "dissolve")
        while table.room.phase == "playing":
            table.wait(0.1)
            yield table.move()
        yield table.vote(2 - number, number == 2)
        yield table.verdict()


@pytest.mark.parametrize("game", GAMES)
def test_a_room_loaded_at_any_point_goes_on_with_the_same_frames(game):
    table = Table(game, people=1)
    snapshots = [(save_room(table.room), len(table.journal))]
    for effects in eventful_match(table):
        loaded = load_room(snapshots[-1][0])
        again = machine.apply(loaded, *orjson.loads(table.journal[-1]))
        assert (again, all_of(loaded)) == (effects, all_of(table.room))
        for seat in effects.told:
            assert state_frame(loaded, seat, again.events) == state_frame(table.room, seat, effects.events)
        snapshots.append((save_room(table.room), len(table.journal)))

    assert (table.room.reason, len(table.records)) == ("dissolved", 2)
    for snapshot, entries in snapshots[:-1:10]:
        assert all_of(table.replayed(snapshot, entries)) == all_of(table.room)


def test_a_snapshot_of_a_newer_format_is_not_guessed_at():
    with pytest.raises(ValueError, match="newer release"):
        load_room(orjson.dumps({**orjson.loads(save_room(Table().room)), "format": 2}))


def test_a_seat_remembers_its_last_64_commands():
    table = Table()
    for _ in range(70):
        table.send(0, "ready")
    assert load_room(save_room(table.room)).seat(0).command_ids.listed() == [f"c{number}" for number in range(7, 71)]
