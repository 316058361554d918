"""R24 in a cluster: the actor's timers, the record, the price, and the cluster's own faults."""

import pytest

from cluster.store import schema
from engine.registry import GAMES
from engine.room.auto_play import RECONNECT_S
from engine.verify import verify
from tests.rooms.rig import all_see, closed, events, match_of, play_into_hand, purse, record
from tests.support.playing import first_of, play, table


@pytest.mark.parametrize("game", [game.id for game in GAMES.values() if not game.plays_pot])
async def test_a_match_is_played_out_for_those_who_hand_over_and_they_pay(start_cluster, game):
    cluster = await start_cluster(bot_pause_s=0)
    async with table(cluster.urls, game, hands=2, pay="split", auto_play_s=600) as clients:
        await play_into_hand(clients, 1)
        for client in clients:
            await client.set_auto(True)
        await closed(clients, "finished")
        match = await match_of(clients[0])
        assert [hand["auto"] for hand in match["hands"]] == [list(range(len(hand["moves"]))) for hand in match["hands"]]
        assert not [finding for finding in verify(match) if finding.mismatches]
        assert [await purse(client) for client in clients] == [(19, 0)] * len(clients)


async def test_the_clock_runs_out_for_an_absent_player_who_later_takes_over(cluster):
    async with table(cluster.urls, "baifen", auto_play_s=1) as clients:
        cluster.stop_clock(cluster.now())
        await play_into_hand(clients, 1)
        absent = await first_of(clients, lambda state: state["legal"])
        seat, others = absent.state["you"], [client for client in clients if client is not absent]
        assert absent.state["auto_at"] == cluster.now() + 1
        assert not any("auto_at" in client.state for client in others)
        await absent.close()
        cluster.stop_clock(cluster.now() + 1)
        await all_see(others, lambda state: state["seats"][seat].get("auto"))
        await cluster.fail_over(others[0])
        await play(others, moves=5)

        await cluster.keep(absent)
        assert "auto" not in (await absent.set_auto(False))["seats"][seat]
        await play(clients)
        [hand] = (await match_of(absent))["hands"]
        theirs = [number for number, move in enumerate(hand["moves"]) if move["seat"] == seat]
        assert hand["auto"] == theirs[: len(hand["auto"])] != theirs


async def test_the_death_of_a_players_gateway_gives_them_time_to_return(cluster):
    async with table([cluster.urls[1]] * 3 + [cluster.urls[0]], "baifen", auto_play_s=1) as clients:
        cluster.stop_clock(began_at := cluster.now())
        await play(clients, until=lambda state: state["legal"] and state["you"] != 3)
        witness, heard = clients[3], record(clients[3])
        cluster.buses["gateway-1"].disconnect()
        await witness.until(lambda state: not any(seat["online"] for seat in state["seats"][:3]))
        while b'"excuse"' not in b"".join(row.entries for row in await cluster.rows(schema.journal)):
            await witness.send({"t": "ping"})

        cluster.stop_clock(began_at + RECONNECT_S)
        cluster.buses["gateway-1"].reconnect()
        awaited = await first_of(clients, lambda state: state.get("auto_at", 0) > began_at + 1)
        assert (awaited.state["auto_at"], events(heard, "auto_on")) == (began_at + RECONNECT_S + 1, [])
