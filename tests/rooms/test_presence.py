"""Who is online, which socket holds a seat, and what a returning player is shown."""

import asyncio

import pytest

from cluster.messages.shard import InspectRoom
from cluster.store import schema
from tests.rooms.rig import (
    all_see,
    closed,
    events,
    move_of,
    online,
    play_into_hand,
    raw_socket,
    record,
    refused,
    standing,
)
from tests.support.playing import first_of, play, stored_moves, table
from tests.support.real_cluster import eventually


async def test_a_returning_player_is_pulled_back_in_with_the_open_choice_and_vote(cluster):
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        mover = await first_of(clients, lambda state: state["legal"])
        before, other = mover.state, clients[mover.state["you"] - 1]
        await mover.close()
        await other.until(lambda state: not online(state)[before["you"]])
        await cluster.let_a_lobby_expire()
        await other.send({"t": "dissolve"})

        socket = await cluster.socket(mover.token, gateway=1)
        state = await socket.state()
        assert socket.welcome["room"] == before["room"]
        assert [state[key] for key in ("view", "legal", "ask")] == [before[key] for key in ("view", "legal", "ask")]
        assert (state["vote"]["by"], state["vote"]["answers"][state["you"]]) == (other.state["you"], None)
        await other.until(lambda state: all(online(state)))
        assert (await socket.ask(move_of(state, "m")))["t"] == "state"


async def test_a_seat_taken_through_one_gateway_reaches_the_socket_on_another(cluster):
    player = await cluster.player(gateway=0)
    player.url = cluster.urls[1]
    await player.create_room("laomazi")
    assert online(player.state) == [True, None, None]


@pytest.mark.parametrize("gateway", [0, 1], ids=["same gateway", "another gateway"])
async def test_the_newest_socket_wins_and_the_older_is_told(cluster, gateway):
    owner = await cluster.player()
    await owner.close()
    for seated in (False, True):
        older = await cluster.socket(owner.token)
        newer = await cluster.socket(owner.token, gateway)
        assert await older.ending() == ("replaced", 4002)
        if not seated:
            await owner.create_room("laomazi")
        assert (await newer.ask({"t": "ready", "id": f"r{seated}"}))["seats"][0]["online"]


async def test_a_hello_given_up_on_and_written_late_does_not_shut_its_client_out(cluster):
    player = await cluster.player(gateway=1)
    await player.close()
    gate = cluster.hold_back(lambda transaction: transaction.part == "gateway-0" and transaction.writes)
    player.url = cluster.urls[0]
    given_up = asyncio.create_task(player.__aenter__())
    await eventually(lambda: cluster.gateways[0].acceptor.wires and not cluster.gateways[0].hub.registry.idle.is_set())
    given_up.cancel()
    await asyncio.wait([given_up])

    player.url = cluster.urls[1]
    await cluster.keep(player)
    gate.opened.set()
    await eventually(lambda: player.connections == 3, 30)
    await player.create_room("laomazi")


async def test_old_socket_times_out_after_the_player_has_reconnected_elsewhere(cluster):
    async with table(cluster.url, people=2) as (owner, guest):
        silent = await cluster.socket(guest.token, gateway=1)
        await silent.state()
        frames = record(owner)
        # Unable to look the player up, that gateway holds the socket until it answers no ping.
        gate = cluster.hold_back(lambda transaction: transaction.part == "gateway-1" and not transaction.writes)
        await guest.close()
        await cluster.keep(guest)
        [wire] = cluster.gateways[1].acceptor.wires
        wire.heard_at, wire.pinged_at = wire.heard_at - 60, wire.heard_at - 30
        await eventually(lambda: not cluster.gateways[1].acceptor.wires)
        await cluster.gateways[1].hub.registry.idle.wait()
        gate.opened.set()

        await guest.ready()
        await owner.ready()
        [seat] = await cluster.rows(schema.seats, schema.seats.c.player_id == guest.player_id)
        [connection] = await cluster.rows(schema.connections, schema.connections.c.player_id == guest.player_id)
        assert (seat.online, seat.evict_at, connection.gateway_id) == (True, None, cluster.gateways[0].id)
        assert events(frames, "offline") == []


async def test_old_socket_on_a_frozen_gateway_cannot_move_once_it_thaws(cluster):
    async with table(cluster.urls[1]) as clients:
        await play_into_hand(clients, 1)
        mover = await first_of(clients, lambda state: state["legal"])
        old = await cluster.socket(mover.token, gateway=0)
        state = await old.state()
        gate = cluster.hold_back(lambda transaction: transaction.part == "gateway-0")
        cluster.buses["gateway-0"].disconnect()
        await old.send(move_of(state, "from the old socket"))

        await mover.close()
        await cluster.keep(mover)
        assert (await mover.send({"t": "hint"}))["ask"] == state["ask"]
        cluster.buses["gateway-0"].reconnect()
        gate.opened.set()

        assert await old.ending() == ("replaced", 4002)
        assert (await mover.send({"t": "hint"}))["ask"] == state["ask"]
        made = await play(clients)
        assert await stored_moves(mover) == made


async def test_players_of_a_silent_gateway_are_offline_until_it_is_heard_again(start_cluster):
    cluster = await start_cluster(gateway_dead_after_s=1)
    async with table(cluster.urls) as clients:
        cluster.buses["gateway-1"].disconnect()
        await clients[0].until(lambda state: online(state) == [True, False, True])
        cluster.buses["gateway-1"].reconnect()
        await all_see(clients, lambda state: all(online(state)))
        assert clients[1].connections == 1


async def test_race_all_seats_reconnect_at_once_a_hundred_times(cluster):
    async with table(cluster.urls, "baifen") as clients:
        await play_into_hand(clients, 1)

        async def reconnect(client, times):
            for attempt in range(times):
                await client.close()
                client.url = cluster.urls[attempt % 3 % 2]
                await client.__aenter__()

        await asyncio.gather(*(reconnect(client, 100) for client in clients))
        for client in clients:
            await client.send({"t": "talk", "emoji": "👋"})
        made = await play(clients, moves=4)
        await all_see(clients, lambda state: all(online(state)))
        assert (len(made), [client.connections for client in clients]) == (4, [101] * 4)
        assert {(seat.connection, seat.online) for seat in await cluster.rows(schema.seats)} == {(101, True)}


async def test_bystander_comes_and_goes_and_the_room_does_not_change(cluster):
    async with table(cluster.urls) as clients:
        await play_into_hand(clients, 1)
        code, tab = clients[0].state["room"], await cluster.socket(clients[2].token, gateway=1)
        await tab.state()
        before = [standing(client.state) for client in clients[:2]]
        new_tab = await cluster.socket(clients[2].token)
        seen = standing(await new_tab.state())

        assert (await cluster.call_room(code, InspectRoom))["phase"] == "playing"
        async with raw_socket(cluster.url, cluster.admin_token) as operator:
            assert await operator.ending() == ("unauthorized", 4001)
        late = await cluster.player()
        assert await refused(late.join(code)) == "room_full"
        assert await refused(late.send({"t": "dissolve"})) == "not_seated"
        assert await refused(late.send({"t": "leave", "room": code})) == "stale"
        await late.close()
        await tab.wire.close()

        # A later socket's closing has been through the presence supervisor, so these have too.
        async with table(cluster.urls, people=2) as (witness, guest):
            await guest.close()
            await witness.until(lambda state: not online(state)[1])
        for client in clients[:2]:
            await client.send({"t": "talk", "emoji": "👋"})
        assert [standing(client.state) for client in clients[:2]] == before
        assert standing(await (await cluster.socket(clients[2].token)).state()) == seen


async def test_a_missed_settlement_is_shown_once_or_to_a_client_that_names_the_room(cluster):
    async with table(cluster.urls, hands=2) as clients:
        await play_into_hand(clients, 2)
        away, code = clients[2], clients[2].state["room"]
        await away.close()
        await cluster.end_room(code, charge=True)
        final = await closed(clients[:2], "operator")

    async def frames_on_return(**hello):
        async with raw_socket(cluster.url, away.token, **hello) as socket:
            await socket.ask({"t": "ping", "id": "p"})
        await eventually(lambda: not cluster.gateways[0].hub.sessions)
        await cluster.gateways[0].hub.registry.idle.wait()
        assert socket.welcome["room"] is None
        return socket.frames[1:-1]

    [missed] = await frames_on_return()
    assert [missed[key] for key in ("you", "phase", "seats", "paid")] == [2, "closed", final["seats"], [3, 0, 0]]
    assert await frames_on_return() == []
    assert await frames_on_return(room=code) == [missed]
