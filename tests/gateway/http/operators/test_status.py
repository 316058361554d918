"""What the dashboard is pushed, while all is well and while parts are down."""

import pytest

from cluster.runtime.metrics import no_durations, observe
from cluster.runtime.totals import quantile_s
from gateway.monitoring import history
from tests.support.operating import database_away, get, problem, pushes, status_when
from tests.support.playing import play, table
from tests.support.raw import call
from tests.support.real_cluster import eventually


def test_percentiles_are_of_what_happened_in_between():
    earlier, later = no_durations(), no_durations()
    for durations in (earlier, later):
        observe(durations, 4)
    assert quantile_s(later, earlier, 0.5) is None
    for took_s in [0.003] * 98 + [0.2] * 2:
        observe(later, took_s)
    assert 0.002 < quantile_s(later, earlier, 0.5) < 0.004
    assert 0.12 < quantile_s(later, earlier, 0.99) < 0.25


async def test_play_shows_in_the_figures_and_a_new_gateway_inherits_the_charts(cluster, monkeypatch):
    monkeypatch.setattr(history, "STEP_S", 1)
    async with table(cluster.urls, hands=32) as clients:

        async def charted():
            await play(clients, moves=1)
            told = await get(cluster, "/history")
            points = [dict(zip(told["columns"], point, strict=True)) for point in told["points"]]
            return next(
                (
                    point
                    for point in points
                    if point["moves_per_s"] and point["move_p50_s"] and point["commit_p50_s"] and point["rooms"]
                ),
                None,
            )

        point = await eventually(charted)
        assert (point["players"], point["rooms"], point["rooms_laomazi"], point["rooms_waiting"]) == (3, 1, 1, 0)
        assert point["move_p50_s"] <= point["move_p99_s"]

        started_at = cluster.now()
        await cluster.start_gateway()

        async def inherited():
            _, told, _ = await call(cluster.urls[2], "GET", "/admin/history", cluster.admin_token)
            return any(at < started_at for at, *_ in told["points"])

        await eventually(inherited)


async def test_without_its_supervisor_the_map_still_says_whom_a_dead_actor_touches(cluster):
    async with table(cluster.url) as [owner, *_], table(cluster.url, "huashui"):
        await status_when(cluster, lambda status: status["health"]["level"] == "ok" and status["figures"]["rooms"] == 2)
        # Or the next supervisor would note the nodes, after the failover.
        await status_when(cluster, lambda status: len(status["latest_events"]) == len(status["nodes"]))
        shard = (await get(cluster, f"/rooms/{owner.state['room']}"))["shard"]
        cluster.stop_supervisor("shards")
        cluster.fleet.kill(await cluster.actor_of(owner.state["room"]))

        status = await status_when(cluster, lambda status: (problem(status, "shard_silent") or {}).get("players") == 3)
        assert (problem(status, "shard_silent")["shards"], problem(status, "shard_silent")["rooms"]) == ([shard], 1)
        assert status["health"]["level"] == "critical"
        assert status["map_is_stale"]
        assert problem(status, "supervisor_down")
        assert sorted(each["state"] for each in status["shards"]) == ["serving", "silent"]
        assert (await get(cluster, f"/rooms/{owner.state['room']}"))["live"] is None

        cluster.start_supervisor("shards")
        await status_when(
            cluster,
            lambda status: (
                status["health"]["level"] == "ok"
                and [event["kind"] for event in status["latest_events"][:1]] == ["failover"]
            ),
        )
        [failover] = [event for event in (await get(cluster, "/timeline"))["events"] if event["kind"] == "failover"]
        assert (failover["shard"], failover["rooms"]) == (shard, 1)


@pytest.mark.parametrize("frozen", [False, True])
async def test_the_push_goes_on_without_nats_and_the_database(cluster, frozen):
    async with table(cluster.urls):
        await status_when(cluster, lambda status: (status["figures"]["players"], status["figures"]["rooms"]) == (3, 1))
        if frozen:
            cluster.network.loses = lambda _sender, receiver, *_: receiver == "gateway-0"
        else:
            cluster.buses["gateway-0"].disconnect()
        with database_away(cluster, frozen):
            async with pushes(cluster.url, cluster.admin_token) as next_push:
                status = await next_push(lambda status: problem(status, "nats_down") and problem(status, "store_down"))
        assert {found["code"] for found in status["health"]["problems"]} == {"nats_down", "store_down"}
        assert (problem(status, "nats_down")["rooms"], problem(status, "nats_down")["players"]) == (1, 3)
        assert set(status["figures"].values()) == {None}
        assert status["map_is_stale"]
        assert len(status["nodes"]) == 2

        cluster.network.loses = lambda *_: False
        cluster.buses["gateway-0"].reconnect()
        await status_when(cluster, lambda status: status["health"]["level"] == "ok")


async def test_a_silent_gateway_and_a_silent_supervisor_are_named(cluster):
    async with table(cluster.urls):
        await status_when(cluster, lambda status: status["figures"]["players"] == 3)
        cluster.stop_supervisor("votes")
        cluster.buses["gateway-1"].disconnect()
        status = await status_when(
            cluster, lambda status: problem(status, "gateway_silent") and problem(status, "supervisor_down")
        )
        assert problem(status, "gateway_silent")["players"] == 1
        assert "vote supervisor" in problem(status, "supervisor_down")["text"]["en"]
        cluster.buses["gateway-1"].reconnect()
