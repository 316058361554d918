import asyncio
from contextlib import closing

from sqlalchemy import func, select, text

from cluster.store import schema
from cluster.store.db.database import Database
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, stored_moves, table


async def test_every_game_is_played_at_once_through_a_failover_with_one_hold_a_seat(tmp_path, database_url):
    async def match(game):
        async with table(cluster.url, game, pay="split") as clients:
            moves = await play(clients, 2)
            cluster.fleet.kill(await cluster.actor_of(clients[0].state["room"]))
            moves += await play(clients, until=lambda state: state["phase"] == "between")
            assert await stored_moves(clients[0]) == moves
            return len(clients)

    async with LocalCluster(tmp_path, database=database_url) as cluster:
        seats = sum(await asyncio.gather(*map(match, GAMES)))
        held = select(func.sum(schema.ledger.c.amount)).where(schema.ledger.c.kind == "hold")
        assert await cluster.database.read(lambda db: db.scalar(held)) == seats


async def test_a_match_goes_on_when_postgresql_cuts_every_connection(tmp_path, postgres_url):
    cut = text(
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    async with LocalCluster(tmp_path, database=postgres_url) as cluster, table(cluster.url) as clients:
        moves = await play(clients, 2)
        with closing(Database(postgres_url)) as other, other.reading() as db:
            assert db.scalar(cut)
        moves += await play(clients)
        assert await stored_moves(clients[0]) == moves
        assert (await clients[0].request("GET", "/me"))["cards"] == 17


async def test_presence_and_a_guests_grace_follow_the_stored_connections(tmp_path, database_url):
    async with LocalCluster(tmp_path, database=database_url) as cluster, table(cluster.url) as [owner, _, guest]:
        await guest.close()
        await owner.until(lambda state: not state["seats"][2]["online"])
        cluster.skip(61)
        await owner.until(lambda state: state["seats"][2] is None)
