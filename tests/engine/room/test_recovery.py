"""A snapshot and the journal after it give the same room."""

import orjson
import pytest

from engine.registry import GAMES
from engine.room.frames import Viewer, state_frame
from engine.room.snapshot import Unsupported, load_room, save_room
from tests.engine.room.rig import Table, all_of, replay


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
        again = replay(loaded, table.journal[-1])
        assert (again, all_of(loaded)) == (effects, all_of(table.room))
        for seat in effects.told:
            assert state_frame(loaded, Viewer(seat), again.events) == state_frame(
                table.room, Viewer(seat), effects.events
            )
        snapshots.append((save_room(table.room), len(table.journal)))

    assert (table.room.reason, len(table.records)) == ("dissolved", 2)
    for snapshot, entries in snapshots[:-1:10]:
        assert all_of(table.replayed(snapshot, entries)) == all_of(table.room)


def test_a_snapshot_of_a_newer_format_is_not_guessed_at():
    with pytest.raises(Unsupported, match="snapshot:3"):
        load_room(orjson.dumps({**orjson.loads(save_room(Table().room)), "format": 3}))


def test_a_seat_remembers_its_last_64_commands():
    table = Table()
    for _ in range(70):
        table.send(0, "ready")
    assert load_room(save_room(table.room)).seat(0).command_ids.listed() == [f"c{number}" for number in range(7, 71)]


@pytest.mark.parametrize("game", GAMES)
def test_a_snapshot_with_a_further_field_anywhere_loads(game):
    table = Table(game).deal()
    table.send(0, "dissolve")
    saved = orjson.loads(save_room(table.room))
    for part in (saved, saved["terms"], saved["terms"]["clocks"], saved["vote"], saved["hand"], *saved["seats"]):
        part["from_a_later_release"] = {"x": 1}

    assert all_of(load_room(orjson.dumps(saved))) == all_of(table.room)


@pytest.mark.parametrize("pay", ["owner", "split"])
def test_a_snapshot_of_format_1_is_upgraded(pay):
    room = Table(people=2, pay=pay).room
    saved = orjson.loads(save_room(room))
    holds = saved.pop("holds")
    del saved["terms"]["host"], saved["terms"]["payer"]
    saved["format"], saved["terms"]["pay"] = 1, pay
    for seat in saved["seats"][:2]:
        seat["held"] = holds.get(seat["player"], 0)

    assert save_room(load_room(orjson.dumps(saved))) == save_room(room)
