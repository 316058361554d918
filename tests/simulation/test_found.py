"""Faults that the simulation found, or that reading for it did, each staged by a script."""

import asyncio
import functools

from cluster.bus import subjects
from cluster.messages.supervisors import Drain
from cluster.store.db.idempotency import RequestKey
from engine.words import Refusal
from tests.simulation.scenes import LONG_ENOUGH_S, answer_to, idle_client, scripted
from tests.support.setups import read_setup

SETUP = read_setup({"game": "laomazi"})


async def refusal_of(request):
    try:
        await request
    except Refusal as refusal:
        return refusal.code


async def fill_a_room(gateway, owner, guest):
    code = (await gateway.spawn(gateway.program.rooms.create(owner.name, SETUP, None)))["code"]
    await gateway.spawn(gateway.program.rooms.join(guest.name, code, None))
    for number in range(20):
        if await answer_to(owner, "add_bot", f"bot-{number}") == "room_full":
            return code
    raise AssertionError("the room never filled")


@scripted
async def test_a_hello_that_its_client_gave_up_on_does_not_shut_that_client_out(_, gateways, client, __):
    frozen, other = gateways
    client.go_away(0)
    client.connect(frozen)
    frozen.freeze()
    client.go_away(0)
    client.connect(other)
    await asyncio.sleep(1)
    assert client.connected
    frozen.thaw()
    await asyncio.sleep(2 * LONG_ENOUGH_S)
    assert client.connected


@scripted
async def test_a_refused_create_stays_refused_when_an_earlier_try_arrives(_, gateways, owner, __):
    frozen, other = gateways
    await other.spawn(other.program.rooms.create(owner.name, SETUP, None))
    frozen.freeze()
    first, second = (each.spawn(each.program.rooms.create(owner.name, SETUP, RequestKey("k", ""))) for each in gateways)
    assert await refusal_of(second) == "already_seated"
    frozen.thaw()
    frozen.bus.disconnect()
    owner.go_away(0)
    owner.connect(other)
    await asyncio.sleep(1)
    assert await answer_to(owner, "leave", "leave") == "state"
    frozen.bus.reconnect()
    assert await refusal_of(first) == "already_seated"


@scripted
async def test_a_refused_join_stays_refused_when_a_seat_comes_free(world, gateways, owner, guest):
    gateway, late = gateways[0], idle_client(world, "late")
    code = await fill_a_room(gateway, owner, guest)
    join = functools.partial(gateway.program.rooms.join, late.name, code)
    assert await refusal_of(gateway.spawn(join(RequestKey("k", "")))) == "room_full"
    assert await answer_to(guest, "leave", "leave") == "left"
    assert await refusal_of(gateway.spawn(join(RequestKey("k", "")))) == "room_full"
    assert await gateway.spawn(join(RequestKey("another", ""))) == {"seat": 1}


@scripted
async def test_a_refused_command_stays_refused_when_a_copy_reaches_the_next_owner(world, gateways, owner, guest):
    gateway, copies = gateways[0], []
    await fill_a_room(gateway, owner, guest)
    subject = subjects.shard_commands(1)
    gateway.bus.subscribe(subject, copies.append)
    assert await answer_to(owner, "add_bot", "refused") == "room_full"
    [copy] = copies
    assert await answer_to(guest, "leave", "leave") == "left"
    next(part for part in world.actors if part.program._shard is not None).crash()
    await asyncio.sleep(LONG_ENOUGH_S)
    gateway.bus.publish(subject, copy)
    assert await answer_to(owner, "ready", "ready") == "state"
    assert owner.player.state["seats"][1] is None


@scripted
async def test_a_guest_who_left_and_came_back_is_told_of_the_rooms_end(_, gateways, owner, guest):
    slow, other = gateways
    for client, gateway in ((guest, slow), (owner, other)):
        client.go_away(0)
        client.connect(gateway)
    code = await fill_a_room(other, owner, guest)
    assert await answer_to(guest, "leave", "leave") == "left"
    slow.freeze()
    await other.spawn(other.program.rooms.join(guest.name, code, None))
    assert await answer_to(owner, "dissolve", "dissolve") == "state"
    slow.thaw()
    await asyncio.sleep(LONG_ENOUGH_S)
    assert guest.player.record.entries[-1].body["reason"] == "disbanded"


@scripted
async def test_a_cluster_that_is_all_drained_starts_no_more_actors(world, gateways, *_):
    for node in world.fleet.node_ids:
        await gateways[0].spawn(gateways[0].program.calls.call(subjects.SHARD_SUPERVISOR, Drain(node)))
    await asyncio.sleep(LONG_ENOUGH_S)
    for _ in range(20):
        assert world.actors == []
        await asyncio.sleep(0.1)


@scripted
async def test_a_socket_that_closes_while_a_false_closing_is_written_goes_offline(world, gateways, owner, guest):
    gateway = gateways[0]
    guest.go_away(0)
    guest.connect(gateway)
    await fill_a_room(gateway, owner, guest)
    hub = gateway.program.hub

    def close_falsely():
        hub.registry.closed(guest.name, hub.sessions[guest.name].connection)
        hub.registry.closed(owner.name, 0)

    world.server.stalls += 1
    gateway.later(0, close_falsely)
    await asyncio.sleep(0.1)
    guest.go_away(600)
    await asyncio.sleep(0.2)
    world.server.stalls -= 1
    await asyncio.sleep(1)
    assert owner.player.state["seats"][1]["online"] is False
