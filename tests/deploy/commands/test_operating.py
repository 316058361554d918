"""`paizhuo status`, `cards` and `drain`."""

import asyncio
import json
import os

import pytest
from typer.testing import CliRunner

from deploy.cli import _build_app
from deploy.client import Client
from deploy.errors import CommandError
from tests.support.local_cluster import LocalCluster
from tests.support.operating import get, logged, post, status_when
from tests.support.playing import play, table
from tests.support.real_cluster import refusal_of


@pytest.fixture
async def cluster(tmp_path):
    """With the files that `paizhuo up` would have left in its data folder."""
    async with LocalCluster(tmp_path, nodes=2) as running:
        (tmp_path / "run.json").write_text(json.dumps({"url": running.url, "launcher": os.getpid()}))
        (tmp_path / "admin-token").write_text(running.admin_token)
        yield running


async def run(cluster, *arguments, exit_code=0):
    given = [*map(str, arguments), "--data", str(cluster.settings.data)]
    ended = await asyncio.to_thread(CliRunner().invoke, _build_app(given[:1]), given, catch_exceptions=False)
    assert ended.exit_code == exit_code, ended.output
    return json.loads(ended.stdout) if "--json" in given else ended.stdout


async def test_status_says_what_is_wrong_and_exits_with_1_if_players_are_affected(cluster):
    async with table(cluster.url):
        await status_when(cluster, lambda status: status["health"]["level"] == "ok" and status["figures"]["rooms"])
        await status_when(cluster, lambda status: status["latest_events"])
        assert (await run(cluster, "status", "--json"))["figures"]["rooms"] == 1
        assert {"node-2", "serving", "votes", "node_joined"} <= set((await run(cluster, "status")).split())
        cluster.buses["gateway-0"].disconnect()
        told = await run(cluster, "status", exit_code=1)
        assert told.startswith("Players are affected.\n  critical: This gateway cannot reach NATS")
        cluster.buses["gateway-0"].reconnect()


async def test_status_names_the_node_that_a_quiet_cluster_can_do_without(cluster, monkeypatch):
    monkeypatch.setattr("cluster.packing.FEWEST_NODES", 1)
    monkeypatch.setattr("actors.supervisors.shards.parking.QUIET_S", 0)
    monkeypatch.setattr("actors.supervisors.shards.state._GATEWAYS_HEARD_S", 0)
    await status_when(cluster, lambda status: [node["removable"] for node in status["nodes"]] == [False, True])
    assert "You may drain and stop: node-2\n" in await run(cluster, "status")


async def test_cards_go_to_the_one_player_who_is_meant(cluster):
    first = (await post(cluster, "/players", name="[bold]阿强", external_id="wx-1"))["id"]
    for name in (first, "wx-1", "小芳", "小芳"):
        await post(cluster, "/players", name=name)

    assert (await run(cluster, "cards", "grant", first, 10, "--reason", "[/a prize]", "--json"))["cards"] == 10
    assert "now has 7 cards" in await run(cluster, "cards", "correct", "wx-1", 3, "--reason", "a slip")
    shown = await run(cluster, "cards", "show", "[bold]阿强")
    assert shown.startswith(f"[bold]阿强 ({first}) has 7 cards")
    assert "[/a prize]" in shown
    assert sum(day["cards_corrected"] for day in (await run(cluster, "cards", "usage", "--json"))["days"]) == 3
    assert "cards granted" in await run(cluster, "cards", "usage")
    for who, why in (("小芳", "2 players are called"), ("阿强", f"There is no player.*{first}"), (first, "Only 7")):
        with pytest.raises(CommandError, match=why):
            await run(cluster, "cards", "correct", who, 8, "--reason", "x")


async def test_cards_name_a_clubs_fund_and_who_paid_into_it(cluster):
    owner = await Client.sign_up(cluster.url, "阿强")
    club = await owner.create_club("[b]老友会")
    await club.deposit(5)
    fund = f"club-{club.id}"
    await post(cluster, "/players", name=fund)

    assert (await run(cluster, "cards", "grant", fund, 4, "--reason", "a prize", "--json"))["cards"] == 9
    shown = await run(cluster, "cards", "show", fund)
    assert shown.startswith(f"[b]老友会 ({club.id}) has 9 cards")
    assert f"from 阿强 ({owner.player_id})" in shown
    assert f"the fund of [b]老友会 ({fund})" in await run(cluster, "cards", "show", "阿强")
    with pytest.raises(CommandError, match="no such club"):
        await run(cluster, "cards", "show", "club-0000000")


async def test_drain_waits_until_the_node_is_empty_and_will_not_take_the_last(cluster):
    async with table(cluster.url) as clients:
        await play(clients, moves=1)
        [shard] = (await status_when(cluster, lambda status: status["figures"]["rooms"]))["shards"]
        busy, other = shard["node"], ({"node-1", "node-2"} - {shard["node"]}).pop()

        assert await run(cluster, "drain", busy, "--json") == {"node": busy, "draining": True, "drained": True}
        assert [each["node"] for each in (await get(cluster, "/cluster"))["shards"] if each["rooms"]] == [other]
        await play(clients, moves=1)
        for name, why in ((other, "No other node"), ("node", "Several nodes"), ("x", "No node matches")):
            with pytest.raises(CommandError, match=why):
                await run(cluster, "drain", name)
        with pytest.raises(CommandError, match="is not empty after"):
            await run(cluster, "drain", other, "--force", "--wait", 0.1)
        assert "takes rooms again" in await run(cluster, "drain", other, "--undo")
    assert await logged(cluster) == ["drain", "drain", "undrain"]


async def test_a_wrong_address_or_token_is_named(cluster):
    with pytest.raises(CommandError, match="--url must look like"):
        await run(cluster, "status", "--url", "localhost:8080")
    (cluster.settings.data / "admin-token").write_text("wrong")
    with pytest.raises(CommandError, match="token is missing, unknown or revoked"):
        await run(cluster, "status", "--url", cluster.url)


def test_a_folder_without_a_cluster_is_named(tmp_path):
    assert f"No cluster runs on {tmp_path}" in refusal_of("status", "--data", tmp_path)
