"""Work that can wait gets a bounded share of each batch, because the batch's moves wait for all of it."""

import asyncio

from actors.room import requests
from cluster.bus import subjects
from cluster.messages.shard import OfferCommands
from cluster.store import schema
from engine.room.commands import Lapse


async def test_a_burst_of_creates_and_one_of_expiries_are_spread_over_batches(start_cluster, monkeypatch):
    monkeypatch.setattr(requests, "_SLOW_WORK_A_BATCH", 3)
    cluster, batches = await start_cluster(actors_per_node=1, gateways=1), []
    host = await cluster.player(cards=100)

    async def slowly(transaction):
        if (changes := transaction.changes) is not None:
            batches.append((len(changes.admissions), len(changes.closed)))
            await asyncio.sleep(0.05)
        return await transaction.run()

    cluster.meddle = slowly
    await asyncio.gather(*(host.create_room("laomazi", sit=False) for _ in range(12)))
    rooms = await cluster.rows(schema.rooms)
    cluster.stop_supervisor("votes")
    cluster.skip(cluster.settings.lobby_expiry_s + 1)
    await cluster.call(subjects.shard(rooms[0].shard_id), OfferCommands([(room.id, Lapse()) for room in rooms]))

    admissions, closings = zip(*batches, strict=True)
    assert (max(admissions), sum(admissions)) == (3, 12)
    assert (max(closings), sum(closings)) == (3, 12)
