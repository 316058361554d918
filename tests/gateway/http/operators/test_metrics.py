"""/metrics."""

import aiohttp
import pytest

from actors.supervisors.shards import retries
from cluster.recovery import Recovery
from deploy.client import Client
from tests.support.local_cluster import LocalCluster
from tests.support.operating import problem, scrape, status_when, total
from tests.support.playing import play, table
from tests.support.real_cluster import eventually


async def test_sums_over_gateways_count_everything_once_and_survive_a_failover(tmp_path):
    async with LocalCluster(tmp_path, scrape_token="scraper") as cluster:
        await cluster.start_gateway()
        await status_when(cluster, lambda status: len(status["gateways"]) == 2)

        async def scraped_when(moves):
            samples = [sample for url in cluster.urls for sample in await scrape(url, "scraper")]
            settled = total(samples, "paizhuo_rooms", phase="playing") and not total(samples, "paizhuo_rooms_paused")
            return settled and total(samples, "paizhuo_moves_total") >= moves and samples

        async with table(cluster.urls, hands=8) as clients:
            await play(clients, moves=2)
            await eventually(lambda: scraped_when(2))
            cluster.fleet.kill(await cluster.actor_of(clients[0].state["room"]))
            await play(clients, moves=1)
            await status_when(cluster, lambda status: problem(status, "recent_failovers"))
            samples = await eventually(lambda: scraped_when(3))
            whole = await eventually(lambda: scrape(cluster.urls[1], cluster.admin_token, "?scope=cluster"))

    expected = {"moves_total": 3, "rooms": 1, "sockets": 3, "gateways": 2, "supervisor_up": 3, "reports_cluster": 1}
    assert {name: total(samples, f"paizhuo_{name}") for name in expected} == expected
    assert total(samples, "paizhuo_commit_duration_seconds_count") >= 3
    assert total(whole, "paizhuo_reports_cluster") == total(whole, "paizhuo_rooms") == 1
    assert {label for sample in samples for label in sample.labels} == {
        "name",
        "state",
        "node",
        "game",
        "phase",
        "kind",
        "role",
        "le",
    }


async def test_a_shard_that_is_no_longer_retried_is_reported(tmp_path, monkeypatch):
    async with LocalCluster(tmp_path, scrape_token="scraper") as cluster, table(cluster.urls) as clients:

        async def stopped_is(count):
            return total(await scrape(cluster.url, "scraper"), "paizhuo_retries_stopped") == count

        with monkeypatch.context() as patch:
            patch.setattr(retries, "MOST_FAILURES", 2)
            patch.setattr(Recovery, "feed", lambda *_: 1 / 0)
            cluster.fleet.kill(await cluster.actor_of(clients[0].state["room"]))
            status = await status_when(cluster, lambda status: problem(status, "retries_stopped"))
            assert problem(status, "retries_stopped")["level"] == "critical"
            await eventually(lambda: stopped_is(1))

        await Client(cluster.url, cluster.admin_token).request("POST", "/admin/rebalance")
        await eventually(lambda: stopped_is(0))
        await play(clients, moves=1)


async def test_gateways_that_share_a_port_each_speak_for_all(cluster):
    async with table(cluster.urls):
        for url in cluster.urls:

            async def has_all(url=url):
                samples = await scrape(url, "scraper")
                return (total(samples, "paizhuo_sockets"), total(samples, "paizhuo_rooms")) == (3, 1)

            await eventually(has_all)


async def test_a_scrape_needs_its_token_and_answers_without_nats(cluster):
    with pytest.raises(aiohttp.ClientResponseError, match="401"):
        await scrape(cluster.url, "wrong")
    cluster.buses["gateway-0"].disconnect()
    told = {sample.name: sample.value for sample in await scrape(cluster.url, "scraper")}
    assert told.pop("paizhuo_connections") >= 1 and 0 < told.pop("paizhuo_connections_used_ratio") < 0.1
    assert told == {"paizhuo_nats_up": 0, "paizhuo_store_up": 1, "paizhuo_sockets": 0, "paizhuo_reports_cluster": 0}
