"""Calm worlds for scripts, whose players do only what the script says."""

import asyncio
from itertools import count

from tests.simulation.clients import Client
from tests.simulation.run import run_seed
from tests.simulation.world import GATEWAYS

LONG_ENOUGH_S = 3

_KEYS = count()


def scripted(test):
    """The test gets a calm world, its two gateways, and two players who do nothing by themselves."""

    async def script(world):
        world.settings = world.settings.model_copy(update={"lobby_expiry_s": 600, "abandon_s": 600})
        world.start()
        clients = [idle_client(world, name) for name in ("owner", "guest")]
        await asyncio.sleep(LONG_ENOUGH_S)
        await test(world, [world.parts[name] for name in GATEWAYS], *clients)

    def run():
        outcome = run_seed(0, script=script)
        assert not outcome.violations, outcome.violations[0].detail

    return run


def idle_client(world, name):
    client = Client(world, name, 20)
    client.idle = True
    return client


def move_to(gateway, client):
    client.go_away(0)
    client.connect(gateway)


def frames_of(client):
    return [entry.body for entry in client.player.record.entries if entry.kind == "frame"]


async def answer_to(client, kind, command_id, **fields):
    client.send([{"t": kind, "id": command_id, **fields}])
    await asyncio.sleep(1)
    return next(frame.get("code", frame["t"]) for frame in frames_of(client) if frame.get("ack") == command_id)


async def post(client, path, **body):
    status, answer = await client.call(path, f"key-{next(_KEYS)}", body)
    assert status == 200, answer
    return answer
