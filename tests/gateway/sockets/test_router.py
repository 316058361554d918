"""After a handover or a lost message, the router attaches tables a few at a time. It never adds to an overload."""

import asyncio
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import pytest

from cluster.bus import subjects
from cluster.messages.envelopes import FrameBatch, Mark, pack_frames, unpack_commands
from engine.room.commands import Ready
from gateway.sockets.router import Router
from gateway.sockets.session import Seating, Session
from tests.support.memory_bus import MemoryNetwork
from tests.support.virtual_time import on_virtual_time

GATEWAY, SHARD, TABLES, SEATS = "gateway", 1, 130, 3
LAST_TABLE = TABLES - 1
VIEW = b'{"t":"state"}'


class Arrival(NamedTuple):
    at: float
    epoch: int
    room_id: str
    player_id: str
    kind: str


class Shard:
    """Stands in for a room actor. It records each command, and answers it at once with the player's view."""

    def __init__(self, bus):
        self._bus, self.epoch, self._number = bus, 1, 0
        self.arrivals, self.answers = [], True
        bus.subscribe(subjects.shard_commands(SHARD), self._receive)

    def hand_over(self):
        self.epoch, self._number, self.arrivals, self.answers = self.epoch + 1, 0, [], True
        self._publish([])

    def lose_a_message(self):
        self._number, self.arrivals = self._number + 1, []
        self._publish([])

    def answer(self, player_id, room_id):
        self._number += 1
        self._publish([((player_id, 1, room_id, "1", int(Mark.STATE)), VIEW)])

    def _receive(self, payload):
        _, epoch, envelopes = unpack_commands(payload)
        now, views = asyncio.get_running_loop().time(), []
        for room_id, player_id, connection, _, command in envelopes:
            self.arrivals.append(Arrival(now, epoch, room_id, player_id, command.t))
            views.append(((player_id, connection, room_id, getattr(command, "id", None), int(Mark.STATE)), VIEW))
        if self.answers:
            self._number += 1
            self._publish(views)

    def _publish(self, views):
        self._bus.publish(
            subjects.gateway_frames(GATEWAY), pack_frames(FrameBatch(SHARD, self.epoch, self._number, views))
        )


class RecordingWire:
    def __init__(self):
        self.frames = []

    def send(self, frame):
        self.frames.append(frame)


class Rig:
    """A router whose players fill `TABLES` tables of one shard."""

    def __init__(self):
        network, self.sessions = MemoryNetwork(), {}
        bus = network.connect(GATEWAY)
        self.shard = Shard(network.connect("shard"))
        self.router = Router(bus, GATEWAY, self.sessions, lambda session: pytest.fail(f"{session} was in doubt"))
        bus.subscribe(subjects.gateway_frames(GATEWAY), self.router.receive)
        for table in range(TABLES):
            for player_id in players_at(table):
                session = self.sessions[player_id] = Session(RecordingWire(), player_id, "token", 1, "network")
                self.router.bind(session, Seating(f"room {table}", f"{table:06}", SHARD), self.shard.epoch)

    def send_command(self, player_id):
        self.router.submit(self.sessions[player_id], Ready(id="1"))

    async def run_for(self, duration_s):
        """In virtual time, with the resends that the hub would ask for."""
        for _ in range(round(duration_s * 1000)):
            await asyncio.sleep(0.001)
            self.router.resend_overdue()

    async def run_until_steps(self, count):
        async with asyncio.timeout(1):
            while len(self.steps()) < count:
                await self.run_for(0.001)

    def attached(self):
        """How often each player was attached to the shard's present owner."""
        attaches = [each for each in self.shard.arrivals if each.kind == "attach"]
        assert {each.epoch for each in attaches} <= {self.shard.epoch}
        return Counter(each.player_id for each in attaches)

    def steps(self):
        """The number of tables that were attached at each moment."""
        rooms_at = defaultdict(set)
        for each in self.shard.arrivals:
            if each.kind == "attach":
                rooms_at[each.at].add(each.room_id)
        return [len(rooms) for rooms in rooms_at.values()]


def players_at(table):
    return [f"player {table}.{seat}" for seat in range(SEATS)]


def once_each(player_ids):
    return Counter(iter(player_ids))


async def seated():
    rig = Rig()
    await rig.run_for(1)
    assert rig.attached() == once_each(rig.sessions)
    return rig


@on_virtual_time
async def test_tables_attach_in_steps_of_40_and_each_player_gets_one_new_view():
    rig = await seated()
    rig.shard.hand_over()
    await rig.run_for(0.2)
    assert rig.steps() == [40, 40, 40, 10]

    await rig.run_for(2)
    assert rig.attached() == once_each(rig.sessions)
    assert all(session.wire.frames == [VIEW, VIEW] for session in rig.sessions.values())


@on_virtual_time
async def test_a_table_with_an_unanswered_command_attaches_at_once_and_the_command_is_sent_again():
    rig, mover = await seated(), players_at(LAST_TABLE)[1]
    rig.shard.answers = False
    rig.send_command(mover)
    await rig.run_for(0.001)
    rig.shard.hand_over()
    await rig.run_for(0.001)
    assert rig.attached() == once_each(players_at(LAST_TABLE))

    await rig.run_for(2)
    assert [each.kind for each in rig.shard.arrivals if each.player_id == mover] == ["attach", "ready"]
    assert rig.steps() == [1, 40, 40, 40, 9]
    assert rig.attached() == once_each(rig.sessions)


@on_virtual_time
async def test_a_table_that_sends_a_command_before_its_turn_attaches_at_once_ahead_of_the_command():
    rig, mover = await seated(), players_at(LAST_TABLE)[1]
    rig.shard.hand_over()
    await rig.run_until_steps(1)
    rig.send_command(mover)
    await rig.run_for(0.001)
    at_table = [(each.player_id, each.kind) for each in rig.shard.arrivals if each.player_id in players_at(LAST_TABLE)]
    assert at_table == [*((player_id, "attach") for player_id in players_at(LAST_TABLE)), (mover, "ready")]

    await rig.run_for(2)
    assert rig.steps() == [40, 1, 40, 40, 9]
    assert rig.attached() == once_each(rig.sessions)


@on_virtual_time
async def test_a_second_handover_midway_starts_over_at_the_same_pace():
    rig = await seated()
    rig.shard.hand_over()
    await rig.run_until_steps(2)
    await rig.run_for(0.01)
    rig.shard.hand_over()
    await rig.run_for(2)

    assert rig.steps() == [40, 40, 40, 10]
    assert rig.attached() == once_each(rig.sessions)
    # The first handover's timer must not add steps of its own between these.
    moments = sorted({each.at for each in rig.shard.arrivals})
    assert [later - earlier for earlier, later in pairwise(moments)] == pytest.approx([0.01] * 3)


@pytest.mark.parametrize("leave", [Router.unbind, Router.forget], ids=["leaves the seat", "closes the socket"])
@on_virtual_time
async def test_a_player_who_left_before_the_tables_turn_is_not_attached(leave):
    rig, leaver = await seated(), players_at(LAST_TABLE)[0]
    rig.shard.hand_over()
    await rig.run_until_steps(1)
    leave(rig.router, rig.sessions[leaver])
    await rig.run_for(2)

    assert rig.attached() == once_each(rig.sessions.keys() - {leaver})


@on_virtual_time
async def test_after_a_lost_message_tables_ask_for_their_views_in_steps_too():
    rig = await seated()
    rig.shard.lose_a_message()
    await rig.run_for(2)
    assert rig.steps() == [40, 40, 40, 10]
    assert rig.attached() == once_each(rig.sessions)


@on_virtual_time
async def test_one_loss_after_another_does_not_keep_the_last_tables_waiting():
    rig, asked = await seated(), set()
    for _ in range(4):
        rig.shard.lose_a_message()
        await rig.run_for(0.005)
        asked |= rig.attached().keys()
    assert asked == rig.sessions.keys()


async def with_a_backlog(tables):
    rig = await seated()
    rig.shard.answers, rig.shard.arrivals = False, []
    for table in range(tables):
        rig.send_command(players_at(table)[0])
        await rig.run_for(0.002)
    return rig


@on_virtual_time
async def test_commands_that_queue_at_a_shard_which_is_answering_are_not_sent_again():
    rig = await with_a_backlog(6)
    for table in range(6):
        await rig.run_for(0.5)
        rig.shard.answer(players_at(table)[0], f"room {table}")
    assert Counter(each.player_id for each in rig.shard.arrivals) == once_each(players_at(n)[0] for n in range(6))


@on_virtual_time
async def test_a_command_that_a_later_one_has_overtaken_is_sent_again():
    rig = await with_a_backlog(4)
    for table in range(1, 4):
        await rig.run_for(0.4)
        rig.shard.answer(players_at(table)[0], f"room {table}")
    assert [each.room_id for each in rig.shard.arrivals[4:]] == ["room 0"]
