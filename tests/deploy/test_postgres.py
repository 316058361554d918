from contextlib import closing

import psutil
import psycopg
import pytest
from sqlalchemy import text

from cluster.store.database import StoreUnavailable
from cluster.store.shards import add_shard, list_shards
from deploy.launch.postgres import Postgres
from tests.support.databases import migrated


async def test_a_store_over_tls_outlives_a_crash_of_its_server():
    with Postgres(tls=True) as server, closing(migrated(url := server.fresh_database())) as store:
        assert await store.read(lambda db: db.scalar(text("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")))
        with pytest.raises(psycopg.OperationalError, match="no encryption"):
            psycopg.connect(url, sslmode="disable")
        await store.write(add_shard)
        server.stop(crash=True)
        with pytest.raises(StoreUnavailable):
            await store.write(add_shard)
        server.start()
        assert len(await store.read(list_shards)) == 1
        pid = server.pid
    assert not psutil.pid_exists(pid)
