"""The search pool on real Ray and NATS."""

import os
import signal

from deploy.benchmarks.bots.tables import search_figures
from deploy.client import Client
from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from tests.rooms.rig import closed
from tests.support.playing import play
from tests.support.real_cluster import eventually, still_running


async def test_a_worker_searches_at_idle_priority_and_play_goes_on_while_it_is_frozen_or_dead():
    settings = {"bot_pause_s": 0.01, "search_wait_s": 1, "actors_per_node": 1, "gateway_drain_s": 0}
    async with (
        TemporaryCluster(**NO_LIMITS, **settings) as cluster,
        await Client.sign_up(cluster.url, "小李") as player,
    ):

        async def idle_worker():
            workers = cluster.processes()["search"]
            return next((each for each in workers if os.sched_getscheduler(each.pid) == os.SCHED_IDLE), None)

        async def play_a_hand():
            await player.practise("paohuzi", "strong")
            await play([player])
            await closed([player], "finished")

        async def has_answered():
            await play_a_hand()
            return (await search_figures(cluster))["answered"]

        first = await eventually(idle_worker)
        await eventually(has_answered)
        first.send_signal(signal.SIGSTOP)
        await play_a_hand()
        first.kill()
        await play_a_hand()

        async def is_replaced():
            return (
                await idle_worker() not in (None, first) and (await search_figures(cluster))["paizhuo_search_workers"]
            )

        await eventually(is_replaced)
        assert (await player.review(player.state["match"], 1))["complete"]
        workers = cluster.processes()["search"]
    assert not still_running(workers)
