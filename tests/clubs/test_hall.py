"""The hall: a list and then changes, on any gateway, with nothing for a move and nothing that a member may not see."""

import pytest

from cluster.bus import subjects
from tests.clubs.rig import found
from tests.rooms.rig import play_into_hand, record, refused
from tests.support.playing import play


@pytest.fixture(autouse=True)
def no_second_reading(monkeypatch):
    """What these tests see was pushed."""
    monkeypatch.setattr("gateway.sockets.hall._READ_ALL_EVERY_S", 3600)


def online(client):
    return sorted(each["name"] for each in client.hall["online"])


async def in_step(client, club_id):
    """Until the pushed hall equals the stored one."""
    stored = await client.club(club_id).get()
    await client.wait(lambda: {**client.hall, "online": None} == {**stored, "online": None})


async def test_it_follows_tables_hands_and_settings_and_a_move_costs_it_nothing(cluster_on_both):
    founded = await found(cluster_on_both, 4, hands=2, game="baifen")
    players, owner = founded.members, founded.owner
    viewer = await founded.admit(await cluster_on_both.player("看客", 1))
    heard = record(viewer)
    for each in (owner, viewer):
        await each.follow_hall(founded.id)

    await founded.sit(players[0])
    await in_step(viewer, founded.id)
    assert [seat and seat["name"] for seat in viewer.hall["tables"][0]["seats"]] == ["m0", None, None, None]
    await founded.sit(*players[1:])
    await play_into_hand(players, 1)
    await in_step(viewer, founded.id)

    said = []
    cluster_on_both.network.loses = lambda _sender, _receiver, subject, _payload: said.append(subject)
    await play(players, moves=3)
    assert said and subjects.club(founded.id) not in said
    await play_into_hand(players, 2)
    await viewer.wait(lambda: viewer.hall["tables"][0]["hand"] == 2)

    await founded.club.post("/settings", notice="八点开桌")
    await (await cluster_on_both.player()).club(founded.id).apply()
    await play(players)
    for each in (owner, viewer):
        await in_step(each, founded.id)
    assert (owner.hall["cards"], owner.hall["applications"], viewer.hall["tables"]) == (26, 1, [])
    assert [frame["t"] for frame in heard if frame["t"].startswith("hall")].count("hall") == 1
    assert not any(f"'{key}'" in str(heard) for key in ("cards", "held", "applications"))


async def test_it_shows_who_is_online_through_a_gateways_death(cluster):
    founded = await found(cluster, 3)
    owner = founded.owner
    await owner.follow_hall(founded.id)
    assert online(owner) == ["m0", "m1", "m2", "圈主"]
    await founded.members[2].close()
    await owner.wait(lambda: "m2" not in online(owner))
    await cluster.keep(founded.members[2])
    await owner.wait(lambda: "m2" in online(owner))
    cluster.buses["gateway-1"].disconnect()
    await owner.wait(lambda: online(owner) == ["m0", "m2", "圈主"])


async def test_a_viewers_own_standing_decides_what_it_is_sent(cluster):
    founded = await found(cluster, 2)
    stays, viewer = founded.members
    heard = record(viewer)
    for each in founded.members:
        await each.follow_hall(founded.id)
    await founded.club.set_role(viewer.player_id, "manager")
    await viewer.wait(lambda: viewer.hall.get("cards") == 30)
    await founded.club.set_role(viewer.player_id, "member")
    await viewer.wait(lambda: "cards" not in viewer.hall)
    await founded.club.set_role(viewer.player_id, None)
    await viewer.wait(lambda: viewer.hall is None)

    await founded.club.post("/settings", notice="秘密")
    await stays.wait(lambda: stays.hall["notice"] == "秘密" and online(stays) == ["m0", "圈主"])
    await viewer.send({"t": "ping"})
    assert "秘密" not in str(heard)
    await founded.club.post("/close")
    await stays.wait(lambda: stays.hall is None)
    for club_id in (founded.id, "*.>", ""):
        assert await refused(stays.follow_hall(club_id)) == "club_not_found"


async def test_lost_word_is_made_up_for_and_an_empty_hall_is_dropped(cluster, monkeypatch):
    monkeypatch.setattr("gateway.sockets.hall._READ_ALL_EVERY_S", 0.1)
    founded = await found(cluster, 2)
    viewer, subject = founded.members[1], subjects.club(founded.id)
    cluster.network.loses = lambda _sender, _receiver, to, _payload: to == subject
    await viewer.follow_hall(founded.id)
    await founded.sit(founded.members[0])
    await in_step(viewer, founded.id)
    await founded.club.set_role(viewer.player_id, None)
    await viewer.wait(lambda: viewer.hall is None)
    while subject in cluster.network.listeners:
        await viewer.send({"t": "ping"})


async def test_a_member_calls_another_to_the_table(cluster):
    founded = await found(cluster, 4)
    caller, called, seated, away = founded.members
    heard, club = record(called), caller.club(founded.id)
    assert await refused(club.post("/invite", player=called.player_id)) == "not_seated"
    code = await founded.sit(caller, seated)
    await founded.owner.follow_hall(founded.id)
    await away.close()
    await founded.owner.wait(lambda: "m3" not in online(founded.owner))
    for player, why in (
        (seated, "member_seated"),
        (away, "member_offline"),
        (await cluster.player(), "member_not_found"),
    ):
        assert await refused(club.post("/invite", player=player.player_id)) == why

    await club.post("/invite", player=called.player_id)
    where = {"club": founded.id, "club_name": "老友会", "room": code, "game": "laomazi", "preset": "快局"}
    await called.wait(lambda: {"t": "club_invitation", **where, "by": "m0"} in heard)
