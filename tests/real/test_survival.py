"""One real cluster, and kill -9 of each of its parts in mid-hand."""

import asyncio
import os
import signal
import stat
from pathlib import Path

import psutil
import pytest

from cluster.store.db.database import Database
from cluster.store.rooms.shards import list_shards
from deploy.client import Client
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from tests.real.match import match_in_play
from tests.support.real_cluster import eventually, refusal_of, still_running


@pytest.fixture(scope="module")
def shared_cluster():
    cluster = TemporaryCluster(actors_per_node=2, commands_per_s=1000)
    asyncio.run(cluster.__aenter__())
    yield cluster
    asyncio.run(cluster.__aexit__())


@pytest.fixture
async def cluster(shared_cluster):
    await shared_cluster.wait_ready()
    return shared_cluster


async def busy_shard(cluster):
    """Each test finishes its match, so there is one."""

    async def find():
        busy = [shard for shard in (await cluster.cluster())["shards"] if shard["rooms"] and shard["pid"]]
        return busy[0] if len(busy) == 1 else None

    return await eventually(find)


def stored_epoch(cluster, shard_id):
    database = Database(f"sqlite:///{cluster.data}/paizhuo.db")
    with database.reading() as db:
        [epoch] = [shard.epoch for shard in list_shards(db) if shard.id == shard_id]
    database.close()
    return epoch


async def kill_with_a_move_under_way(match, pid):
    """Stopped first, the process is sure to die with the next move unanswered."""
    os.kill(pid, signal.SIGSTOP)
    moving = asyncio.create_task(match.play(1))
    assert not (await asyncio.wait([moving], timeout=0.1))[0]
    os.kill(pid, signal.SIGKILL)
    await moving


async def test_eight_hands_are_stored_as_they_were_acknowledged(cluster):
    async with match_in_play(cluster.url, hands=8) as match:
        stored = await match.finish()
    assert len(stored["hands"]) == 8
    assert sum(stored["totals"]) == 0


async def test_it_says_where_it_is_and_shows_no_secret(cluster):
    token_file = cluster.data / "admin-token"
    assert cluster.url in cluster.output
    assert str(token_file) in cluster.output
    assert stat.S_IMODE(token_file.stat().st_mode) == 0o600

    environment = psutil.Process(cluster.run["head"]).environ()
    secrets = [environment[f"PAIZHUO_{name}"] for name in ("ADMIN_TOKEN", "NATS_PASSWORD", "RAY_TOKEN")]
    shown = [cluster.output, (cluster.data / "logs/paizhuo.log").read_text(), (cluster.data / "run.json").read_text()]
    shown += [" ".join(process.cmdline()) for role in cluster.processes().values() for process in role]
    assert not [secret for secret in secrets if secret in "".join(shown)]

    reader, writer = await asyncio.open_connection(*environment["PAIZHUO_NATS_URLS"].removeprefix("nats://").split(":"))
    await reader.readline()
    writer.write(b"CONNECT {}\r\n")
    assert b"Authorization Violation" in await reader.readline()
    writer.close()


def test_a_second_cluster_may_have_neither_its_port_nor_its_folder(cluster, tmp_path):
    assert "is already in use" in refusal_of("up", "--data", tmp_path, "--port", cluster.settings["port"])
    assert f"in use by process {cluster.run['launcher']}" in refusal_of("up", "--data", cluster.data, "--port", 0)


async def test_a_second_cluster_on_postgresql_runs_beside_it(cluster, postgres_url):
    async with TemporaryCluster(database=postgres_url, actors_per_node=1, commands_per_s=1000) as second:
        async with match_in_play(cluster.url) as one, match_in_play(second.url) as other:
            await asyncio.gather(one.finish(), other.finish())
        assert not (second.data / "paizhuo.db").exists()
        processes = every_process(second)
        assert await second.stop(signal.SIGTERM) == 0
        assert not still_running(processes)


async def test_the_actor_is_killed(cluster):
    async with match_in_play(cluster.url) as match:
        shard = await busy_shard(cluster)
        await kill_with_a_move_under_way(match, shard["pid"])
        assert stored_epoch(cluster, shard["id"]) > shard["epoch"]
        await match.finish()
        assert [client.connections for client in match.clients] == [1, 1, 1]


async def test_the_gateway_is_killed(cluster):
    async with match_in_play(cluster.url) as match:
        await kill_with_a_move_under_way(match, cluster.run["gateways"][0])
        await match.finish()
        assert all(client.connections > 1 for client in match.clients)


async def test_nats_server_is_killed(cluster):
    async with match_in_play(cluster.url) as match:
        await kill_with_a_move_under_way(match, cluster.run["nats"])
        await match.finish()
    assert "nats-server was ended by signal 9" in cluster.output


async def test_every_supervisor_is_killed(cluster):
    async def supervisor_pids():
        return {supervisor["pid"] for supervisor in (await cluster.cluster())["supervisors"]}

    async def all_replaced():
        return len(await supervisor_pids() - killed) == 3

    async with match_in_play(cluster.url) as match:
        killed, shard = await supervisor_pids(), await busy_shard(cluster)
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        await match.play(1)
        await eventually(all_replaced)
        # The new supervisor must watch an actor that the old one started.
        assert (await busy_shard(cluster))["pid"] == shard["pid"]
        await kill_with_a_move_under_way(match, shard["pid"])
        await match.finish()


async def test_a_frozen_supervisor_is_replaced(cluster):
    [pid] = [each["pid"] for each in (await cluster.cluster())["supervisors"] if each["name"] == "votes"]
    frozen = psutil.Process(pid)
    frozen.suspend()
    await eventually(lambda: not still_running([frozen]))
    await cluster.wait_ready()


async def test_a_process_frozen_while_it_writes_to_the_store_is_killed(cluster):
    def holds_the_lock(pid):
        inode = f":{lock_path.stat().st_ino} "
        return any(f" {pid} " in line and inode in line and "->" not in line for line in lines_of_locks())

    def lines_of_locks():
        return Path("/proc/locks").read_text().splitlines()

    lock_path, gateway = cluster.data / "paizhuo.db-writer", psutil.Process(cluster.run["gateways"][0])
    database = Database(f"sqlite:///{cluster.data}/paizhuo.db")
    async with match_in_play(cluster.url) as match:
        # SQLite's own lock, taken out of turn, keeps the gateway in its turn for long enough to freeze it there.
        with database.engine.connect() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            signing_up = asyncio.create_task(Client.sign_up(cluster.url, "阿强"))
            await eventually(lambda: holds_the_lock(gateway.pid))
            gateway.suspend()
        await match.finish()
        await signing_up
    database.close()
    assert f"Killed process {gateway.pid}, which was frozen" in cluster.output


async def test_the_head_is_killed(cluster):
    async with match_in_play(cluster.url) as match:
        on_the_head = cluster.node_processes(cluster.run["nodes"][0]["id"])
        os.kill(cluster.run["head"], signal.SIGKILL)
        await eventually(lambda: not still_running(on_the_head))
        await match.finish()
        assert [client.connections for client in match.clients] == [1, 1, 1]


async def test_everything_is_killed_and_started_again(cluster):
    async with match_in_play(cluster.url) as match:
        token, processes = cluster.admin_token, every_process(cluster)
        await cluster.kill_all()
        assert not still_running(processes)
        await cluster.start(wait=False)
        await match.finish()
        assert cluster.admin_token == token


async def test_a_killed_launcher_leaves_no_process_behind_not_even_a_frozen_one(cluster):
    async with match_in_play(cluster.url) as match:
        processes = every_process(cluster)
        os.kill((await busy_shard(cluster))["pid"], signal.SIGSTOP)
        assert await cluster.stop(signal.SIGKILL) == -signal.SIGKILL
        await eventually(lambda: not still_running(processes))
        await cluster.start(wait=False)
        await match.finish()


def every_process(cluster):
    launcher = psutil.Process(cluster.run["launcher"])
    processes = [launcher, *launcher.children(recursive=True)]
    assert len(processes) > 10
    return processes
