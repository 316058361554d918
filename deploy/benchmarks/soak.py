"""Whether memory, descriptors and the journal stay flat while rooms and sockets open and close."""

import argparse
import asyncio
import json
import sys
from contextlib import closing

import uvloop
from sqlalchemy import Connection, func, select

from cluster.runtime.open_files import allow_many_sockets
from cluster.settings import Settings
from cluster.store.db.database import Database
from cluster.store.schema import journal, rooms
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.drills.load.driver import LoadDriver
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.usage import count_descriptors, read_memory_mb
from engine.game import Json
from engine.registry import GAMES

_SAMPLES = 10


def _stored(db: Connection) -> Json:
    journal_bytes = db.scalar(select(func.sum(func.length(journal.c.entries)))) or 0
    closed = db.scalar(select(func.count()).where(rooms.c.closed_at.is_not(None)))
    return {"rooms_closed": closed, "journal_kb": round(journal_bytes / 1024)}


async def _sample(cluster: TemporaryCluster, seconds: float, playing: asyncio.Event) -> None:
    await playing.wait()
    with closing(Database(Settings(data=cluster.data, database=None).database_url)) as store:
        for number in range(1, _SAMPLES + 1):
            await asyncio.sleep(seconds / _SAMPLES)
            processes = await asyncio.to_thread(cluster.processes)
            memory_mb = await asyncio.to_thread(read_memory_mb, processes)
            sample = {"minute": round(number * seconds / _SAMPLES / 60, 1), **await store.read(_stored)}
            sample |= {"descriptors": count_descriptors(processes)}
            print(json.dumps(sample | {f"{role}_mb": round(used) for role, used in memory_mb.items()}), flush=True)


async def soak(room_count: int, seconds: float) -> Json:
    games = [game for game in GAMES.values() if not game.plays_pot]
    # It plays a little longer than it samples, so that the last sample is taken under load too.
    plan = LoadPlan(games, room_count, seconds * 1.02 + 5, warm_up_s=0, every_s=0.5, hands=1, new_sockets=True)
    playing = asyncio.Event()

    def note(progress: str) -> None:
        if progress.startswith("Playing"):
            playing.set()

    async with TemporaryCluster(**NO_LIMITS) as cluster, asyncio.TaskGroup() as sampling:
        sampling.create_task(_sample(cluster, seconds, playing))
        return await LoadDriver(plan, cluster.url, cluster.admin_token, cluster.processes, note).run()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.soak", description=__doc__)
    parser.add_argument("--rooms", type=int, default=100, help="open at a time, each for one hand (100)")
    parser.add_argument("--minutes", type=float, default=20, help="(20)")
    chosen = parser.parse_args()
    if chosen.rooms < 1 or chosen.minutes <= 0:
        parser.error("--rooms and --minutes must be above 0")
    allow_many_sockets()
    report = uvloop.run(soak(chosen.rooms, 60 * chosen.minutes))
    print(json.dumps({key: report[key] for key in ("moves", "rooms_closed", "errors")}))
    sys.exit(bool(report["errors"]))


if __name__ == "__main__":
    main()
