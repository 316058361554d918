"""`paizhuo backup` while people play, and `paizhuo restore`."""

import asyncio
import json
import subprocess
from contextlib import AsyncExitStack, closing

import pytest

from cluster.audit import audit
from deploy.client import Client
from deploy.commands.backup import backup
from deploy.commands.restore import restore
from deploy.errors import CommandError
from tests.support.databases import migrated
from tests.support.local_cluster import LocalCluster
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import PAIZHUO, environment_with


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
async def test_a_match_goes_on_from_a_backup_taken_during_play(tmp_path, database_url, into, postgres, capsys):
    file, new_folder = tmp_path / "backup ?%41.db", tmp_path / "restored"
    async with (
        LocalCluster(tmp_path, database=database_url) as cluster,
        table(cluster.url) as resting,
        table(cluster.url, "baifen", hands=32) as busy,
    ):
        made = await play(resting, moves=2)
        hands = [client.state["view"]["hand"] for client in resting]
        await play(busy, moves=1)
        copying = asyncio.create_task(asyncio.to_thread(backup, file, database=database_url, as_json=True))
        await play(busy, until=lambda _: copying.done())
        await copying
    told = json.loads(capsys.readouterr().out)
    assert (told["file"], told["players"]) == (str(file), 7)
    assert file.stat().st_mode & 0o777 == 0o600
    assert [path.name for path in tmp_path.iterdir() if "backup" in path.name or "draft" in path.name] == [file.name]

    database = postgres.fresh_database() if into == "postgresql" else None
    before = file.read_bytes()
    await asyncio.to_thread(restore, file, new_folder, database)
    assert file.read_bytes() == before
    with pytest.raises(CommandError, match=r"is in the way|is not empty"):
        await asyncio.to_thread(restore, file, new_folder, database)

    async with LocalCluster(new_folder, database=database) as cluster, AsyncExitStack() as stack:
        assert await cluster.database.read(audit) == []
        clients = [await stack.enter_async_context(Client(cluster.url, client.token)) for client in resting]
        assert [(await client.until(bool))["view"]["hand"] for client in clients] == hands
        made += await play(clients)
        assert await stored_moves(clients[0]) == made
        assert (await clients[0].request("GET", "/me"))["cards"] == 17


def test_a_closing_slash_means_a_folder_even_if_it_is_missing(tmp_path):
    migrated(f"sqlite:///{tmp_path}/paizhuo.db").close()
    folder = tmp_path / "backups" / "daily"
    subprocess.run([*PAIZHUO, "backup", f"{folder}/", "--data", tmp_path], env=environment_with(), check=True)

    [file] = folder.iterdir()
    assert file.match("paizhuo-*.db")
    with pytest.raises(CommandError, match="Cannot make the folder"):
        backup(f"{file}/", tmp_path)


def test_no_file_is_replaced_and_no_broken_one_restored(tmp_path):
    data, file, target = tmp_path / "data", tmp_path / "one.db", tmp_path / "target"
    with pytest.raises(CommandError, match="There is no store"):
        backup(file, data)
    data.mkdir()
    with closing(migrated(f"sqlite:///{data}/paizhuo.db")):
        backup(file, data)
        for path, why in ((file, "exists already"), (tmp_path / "no" / "folder.db", "No such file")):
            with pytest.raises(CommandError, match=why):
                backup(path, data)

    whole = file.read_bytes()
    for broken in (b"", b"id,name\n", whole[: len(whole) // 2], whole[:-4096] + b"\xff" * 4096):
        file.write_bytes(broken)
        with pytest.raises(CommandError, match=r"not a backup|not a database|malformed|damaged"):
            restore(file, target)
        assert not list(target.glob("*.db*"))
