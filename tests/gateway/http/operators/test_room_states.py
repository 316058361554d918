"""The list tells what each room is doing, and a room that is set aside cannot be passed off as well."""

import pytest
from sqlalchemy import insert

from cluster.store import schema
from deploy.client import Refused
from tests.support.operating import attempt, get, post, problem, status_when
from tests.support.playing import play, table
from tests.support.real_cluster import eventually


async def state_of(cluster, client):
    [listed] = (await get(cluster, f"/rooms?show=all&q={client.state['match']}"))["rooms"]
    return listed["state"]


async def test_waiting_playing_between_hands_and_closed_are_told_apart(cluster):
    async with table(cluster.url, people=1) as [host], table(cluster.url, hands=8) as clients:

        async def becomes(state):
            return await state_of(cluster, clients[0]) == state

        assert await state_of(cluster, host) == "waiting"
        await play(clients, moves=1)
        await eventually(lambda: becomes("playing"))
        await play(clients, until=lambda state: state["hand"] == 2)
        assert await becomes("between")
        cluster.buses["gateway-0"].disconnect()
        assert await becomes("started")
        cluster.buses["gateway-0"].reconnect()
        await post(cluster, f"/rooms/{clients[0].state['match']}/end", charge=False)
        assert await becomes("closed")


async def test_the_flag_of_a_room_set_aside_stays_until_the_room_is_ended(on_both):
    async with table(on_both.url) as clients:
        match = clients[0].state["match"]
        await clients[0].ready()
        # The hand's own record will collide with this one.
        collision = insert(schema.hands).values(room_id=match, number=1, record=b"{}")
        await on_both.database.write(lambda db: db.execute(collision).close())
        with pytest.raises(Refused, match="room_fault"):
            await play(clients)

        status = await status_when(on_both, lambda status: problem(status, "rooms_set_aside"))
        assert (status["health"]["level"], problem(status, "rooms_set_aside")["players"]) == ("critical", 3)
        assert await state_of(on_both, clients[0]) == "set_aside"
        assert await attempt(on_both, f"/rooms/{match}/clear-flag") == (409, "room_fault")

        await post(on_both, f"/rooms/{match}/end", charge=False)
        assert await attempt(on_both, f"/rooms/{match}/clear-flag") == (200, {"id": match})
        await status_when(on_both, lambda status: status["health"]["level"] == "ok")
