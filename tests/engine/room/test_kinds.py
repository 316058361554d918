"""The table of command kinds, and what becomes of commands from another release."""

import re
from dataclasses import fields

import orjson
import pytest

from engine.room import commands
from engine.room.client_frames import read_command
from engine.room.commands import Command, PlayerCommand, Ready, Unknown
from engine.room.kinds import KINDS, parse_command
from engine.words import Refusal
from tests.engine.room.rig import Table, refused


def test_every_command_type_is_in_the_table_under_its_own_name():
    types = {each for each in vars(commands).values() if isinstance(each, type) and issubclass(each, Command)}

    named = {fields(each)[0].default: each for each in types - {Command, PlayerCommand, Unknown}}
    assert named == {name: kind.type for name, kind in KINDS.items()}


def test_a_further_field_is_ignored():
    assert parse_command({"t": "ready", "id": "1", "mood": "calm"}) == Ready(id="1")


@pytest.mark.parametrize("raw", [{"t": "juggle", "id": "1"}, {"t": "move", "id": "1", "ask": "soon"}, {}, 7])
@pytest.mark.parametrize("sender", [0, None])
def test_what_cannot_be_read_is_refused(raw, sender):
    assert refused(Table().apply, sender, parse_command(raw)) == "unsupported"


def test_neither_a_seat_nor_the_cluster_can_send_the_others_commands():
    table = Table()

    assert refused(table.apply, 0, parse_command({"t": "end", "charge": False, "id": "1"})) == "unsupported"
    assert refused(table.apply, None, Ready(id="1")) == "unsupported"
    assert refused(read_command, {"t": "end", "charge": False, "id": "1"}) == "bad_frame"


GOOD_FRAMES = [
    {"t": "ready", "entropy": "x", "room": "123456", "hand": 1},
    {"t": "move", "ask": 1, "move": {"do": "pass"}, "pace": 0.6},
    {"t": "vote", "vote": 1, "agree": True},
    {"t": "talk", "text": "你好"},
    {"t": "talk", "phrase": "hello"},
    {"t": "talk", "emoji": "👋"},
    {"t": "position", "lat": 1, "lon": 2},
]


@pytest.mark.parametrize("frame", GOOD_FRAMES, ids=str)
def test_a_frame_crosses_the_bus_unchanged_and_a_spoilt_one_is_refused_in_plain_chinese(frame):
    frame = {**frame, "id": "1"}
    assert parse_command(orjson.loads(orjson.dumps(read_command(frame)))) == read_command(frame)

    for key in frame:
        with pytest.raises(Refusal) as caught:
            read_command({**frame, key: [[]]})
        assert not re.search("[A-Za-z]", caught.value.text.zh), caught.value.text
