"""From the released commit to this working tree, in mid-hand, on real clusters."""

import asyncio
import json
import subprocess
from contextlib import AsyncExitStack

import pytest

from cluster.settings import Settings
from deploy.client import Client
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from deploy.errors import CommandError
from deploy.launch.preflight import migrate_store
from engine.registry import GAMES
from engine.verify import verify
from tests.rooms.rig import all_see, closed, match_of, purse
from tests.support.playing import play, stored_moves, table
from tests.support.real_cluster import PAIZHUO, environment_with


def run(*command, **settings):
    return subprocess.run(list(map(str, command)), env=environment_with(**settings), capture_output=True, text=True)


def audit(**settings):
    ended = run(*PAIZHUO, "audit", "--json", **settings)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)["checked"]


async def test_every_game_plays_on_after_an_upgrade_in_mid_hand(tmp_path, empty_url, released_python):
    released = [*released_python, "-m", "deploy"]
    store = {"data": tmp_path / "data", "database": empty_url}
    async with AsyncExitStack() as stack:
        nats = stack.enter_context(NatsCluster(1)).settings
        old = TemporaryCluster(program=released, **store, **nats, **NO_LIMITS)
        await stack.enter_async_context(old)
        tables = {
            game: await stack.enter_async_context(table(old.url, game, pay=("owner", "split")[number % 2]))
            for number, game in enumerate(GAMES)
        }
        lobby = await stack.enter_async_context(table(old.url, people=2, pay="split"))
        with pytest.raises(CommandError, match="earlier release is still running"):
            await asyncio.to_thread(migrate_store, Settings(**store, **nats))
        made = {game: await play(clients, moves=1) for game, clients in tables.items()}
        for clients in tables.values():
            assert {state["phase"] for state in await all_see(clients, lambda state: state["view"])} == {"playing"}
        # The kill leaves journal entries of format 1, where a clean stop would leave only snapshots.
        await old.kill_all()

        # The operator may check and back up the old store with the new code, before anything has migrated it.
        assert (await asyncio.to_thread(audit, **store))["open_rooms"] == 6
        assert (await asyncio.to_thread(run, *PAIZHUO, "backup", tmp_path / "before.db", **store)).returncode == 0
        new = TemporaryCluster(port=old.settings["port"], **store, **nats, **NO_LIMITS)
        await stack.enter_async_context(new)

        for game, clients in tables.items():
            made[game] += await play(clients, until=lambda state: state["hand"] > 1)
            assert await stored_moves(clients[0]) == made[game]
            assert not [finding for finding in verify(await match_of(clients[0])) if finding.mismatches]
            if not GAMES[game].plays_pot:
                paid = (await closed(clients, "finished"))["paid"]
                assert sum(paid) == len(clients)
                assert [await purse(client) for client in clients] == [(20 - cards, 0) for cards in paid]
        await lobby[1].send({"t": "leave"})
        assert [await purse(client) for client in lobby] == [(20, 1), (20, 0)]
        async with await Client.sign_up(new.url, "新人") as newcomer:
            assert await newcomer.join(lobby[0].state["room"]) == 1
        assert (await asyncio.to_thread(audit, **store))["rooms"] == 6

    assert "newer release (format 2" in run(*released, "up", port=old.settings["port"], **store).stderr
    # That backup is the way back, and it opens in this release too.
    for name, program in (("back", released), ("forward", PAIZHUO)):
        assert run(*program, "restore", tmp_path / "before.db", data=tmp_path / name).returncode == 0
        assert json.loads(run(*program, "audit", "--json", data=tmp_path / name).stdout)["checked"]["open_rooms"] == 6
