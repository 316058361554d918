"""R20: rooms that a host opens without sitting down (代开)."""

import asyncio

from tests.rooms.rig import closed, http, purse, record, refused
from tests.support.playing import play


async def test_the_host_sees_it_fill_removes_a_guest_and_reads_the_results(cluster_on_both):
    cluster = cluster_on_both
    host, guests = await cluster.player("房主", 1), [await cluster.player(f"g{n}", cards=0) for n in range(4)]
    heard = record(host)
    await host.create_room("laomazi")
    code, unused = [await host.create_room("laomazi", hands=1, sit=False) for _ in range(2)]
    assert await purse(host) == (20, 9)
    invitation = await guests[0].request("GET", f"/rooms/{code}")
    assert (invitation["host"], invitation["for_others"], invitation["seats"]) == ("房主", True, [None] * 3)

    await guests[3].join(code)
    await guests[3].send({"t": "leave"})
    await host.wait(lambda: heard.count({"t": "rooms_changed"}) == 4)
    await guests[3].join(code)
    assert (guests[3].state["host"], await refused(guests[3].disband())) == (None, "not_owner")
    rooms = {room["code"]: room for room in await host.hosted_rooms()}
    assert (len(rooms), rooms[code]["seats"][0]["name"]) == (3, "g3")
    await host.kick(0, code)
    assert await refused(guests[3].join(code)) == "kicked"
    await host.disband(unused)

    for guest in guests[:3]:
        await guest.join(code)
    await play(guests[:3])
    ended = await closed(guests[:3], "finished")
    [match] = (await host.request("GET", "/me/hosted"))["matches"]
    assert (match["totals"], match["cards"], match["you"]) == ([seat["score"] for seat in ended["seats"]], 3, None)
    assert (await host.request("GET", f"/matches/{match['id']}/hands/1/replay"))["complete"]
    assert (await host.request("POST", f"/matches/{match['id']}/share"))["share_code"]
    assert await refused(guests[3].request("GET", f"/matches/{match['id']}")) == "match_not_found"
    assert await purse(host) == (17, 3)


async def test_it_outlasts_its_hosts_visit_and_ends_with_its_hour(cluster):
    host = await cluster.player()
    assert await refused(host.create_room("laomazi", sit=False, pay="split")) == "bad_options"
    code = await host.create_room("laomazi", sit=False)
    await host.join(code)
    assert (await host.send({"t": "add_bot"}))["host"] == 0
    assert (await host.send({"t": "leave"}))["t"] == "left"
    await host.kick(1, code)
    assert [room["seats"] for room in await host.hosted_rooms()] == [[None] * 3]

    heard = record(host)
    await cluster.let_a_lobby_expire()
    while await host.hosted_rooms():
        await host.wait(lambda: heard)
    assert (await purse(host), (await host.request("GET", "/me/hosted"))["matches"]) == ((20, 0), [])


async def test_twenty_are_open_at_most_even_by_racing(separate_stores):
    host = await separate_stores.player(cards=100)
    asked = {"game": "laomazi", "sit": False}
    made = await asyncio.gather(
        *(http("POST", url, "/rooms", host.token, json=asked) for url in separate_stores.urls * 12)
    )
    assert sorted(body.get("error", {}).get("code", "") for _, body in made) == [""] * 20 + ["too_many_rooms"] * 4
    assert await purse(host) == (100, 60)
