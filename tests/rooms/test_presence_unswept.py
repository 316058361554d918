"""In a large cluster the sweep takes minutes to reach a seat. Presence must be prompt without it."""

import pytest

from actors.supervisors import presence
from actors.supervisors.looking import Sweep
from cluster.store import schema
from tests.rooms.rig import all_see, online
from tests.support.playing import table
from tests.support.real_cluster import eventually


@pytest.fixture(autouse=True)
def _no_leisurely_sweep(monkeypatch):
    page = Sweep.page
    monkeypatch.setattr(Sweep, "page", lambda sweep: page(sweep) if sweep.is_hurried else None)
    monkeypatch.setattr(presence, "_SEATS_A_HURRIED_PAGE", 1)
    monkeypatch.setattr("actors.supervisors.looking.AGAIN_S", 0.1)


async def settled(cluster):
    supervisor = cluster.supervisors["presence"]
    await eventually(
        lambda: (
            supervisor._judged_by.others_are_dead
            and not supervisor._sweep.is_hurried
            and not supervisor._suspects._again_at
        )
    )


async def test_a_closed_socket_is_noticed_though_the_word_and_then_the_command_are_lost(start_cluster):
    cluster, lost = await start_cluster(gateway_dead_after_s=1.5), []

    def loses(sender, receiver, subject, payload):
        is_word = receiver == "presence" and b'"players"' in payload
        if (is_word or (sender == "presence" and b'"online"' in payload)) and lost.count(is_word) < 3:
            lost.append(is_word)
            return True
        return False

    async with table(cluster.urls) as clients:
        await settled(cluster)
        cluster.network.loses = loses
        await clients[1].close()
        await clients[0].until(lambda state: online(state) == [True, False, True])
    assert lost == [True] * 3 + [False] * 3


async def test_a_new_supervisor_and_a_gateways_death_each_bring_a_look_at_every_seat(start_cluster, database_url):
    cluster = await start_cluster(gateway_dead_after_s=1.5, database=database_url)
    async with table(cluster.urls) as clients:
        await settled(cluster)
        cluster.buses["gateway-1"].disconnect()
        await clients[0].until(lambda state: online(state) == [True, False, True])
        cluster.buses["gateway-1"].reconnect()
        await all_see(clients, lambda state: all(online(state)))

        # The old supervisor acknowledges the word, and dies before it has done anything about it.
        cluster.network.loses = lambda sender, receiver, subject, payload: sender == "presence" and b"online" in payload
        await clients[2].close()
        await eventually(lambda: clients[2].player_id in cluster.supervisors["presence"]._suspects._again_at)
        assert all(seat.online for seat in await cluster.rows(schema.seats))
        cluster.start_supervisor("presence")
        cluster.network.loses = lambda *_: False
        await clients[0].until(lambda state: online(state) == [True, True, False])
