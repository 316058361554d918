"""C2 to C5: sitting down at a club's tables, who may, and who pays."""

import asyncio
from collections import Counter

import pytest
from sqlalchemy import select

from cluster.store import schema
from cluster.store.accounts import funds
from deploy.client import Refused
from tests.clubs.rig import found, full, unseated
from tests.rooms.rig import all_see, closed, dissolve, http, play_into_hand, purse, record, refused
from tests.support.playing import play


async def entries(founded):
    return [(each["kind"], each["amount"]) for each in (await founded.club.get("/statement"))["entries"][::-1]]


async def test_a_table_holds_its_price_when_somebody_sits_and_is_charged_at_the_end(cluster_on_both):
    founded = await found(cluster_on_both)
    first, second, _ = members = founded.members
    assert (await founded.seating(), await founded.fund()) == ([], (30, 0))

    code = await founded.sit(first, second)
    assert (await founded.seating(), await founded.fund()) == ([["m0", "m1"]], (30, 3))
    assert (first.state["club"], first.state["host"]) == (founded.id, None)
    for command in ("add_bot", "dissolve"):
        assert await refused(first.send({"t": command})) == "not_owner"
    assert await refused(first.kick(1)) == await refused(first.disband()) == "not_manager"
    assert await first.hosted_rooms() == []
    assert (await first.send({"t": "leave"}))["t"] == "left"
    assert await founded.seating() == [["m1"]]
    assert (await second.send({"t": "leave"}))["t"] == "left"
    assert (await founded.seating(), await founded.fund()) == ([], (30, 0))
    assert await refused(first.join(code)) == "room_not_found"

    await founded.sit(*members)
    await play_into_hand(members, 1)
    await dissolve(members)
    await founded.sit(*members)
    await play(members, moves=1)
    await cluster_on_both.fail_over(first)
    await play(members)
    assert (await closed(members, "finished"))["paid"] == [0, 0, 0]
    assert await entries(founded) == [("deposit", 30), *[("hold", 3), ("release", 3)] * 2, ("hold", 3), ("charge", 3)]
    assert (await founded.fund(), await purse(first)) == ((27, 0), (0, 0))


async def test_quick_seat_takes_the_fullest_table_and_the_empty_table_opens_another(cluster):
    founded = await found(cluster, 6)
    m = founded.members
    await founded.sit(m[0])
    seen = [m[0].state["match"]]
    await asyncio.gather(*(member.sit(founded.id, founded.preset, skip=seen) for member in m[1:3]))
    await founded.sit(*m[3:])
    assert [sorted(table) for table in await founded.seating()] == [["m0", "m4", "m5"], ["m1", "m2", "m3"]]
    assert await refused(founded.sit(m[0])) == "already_seated"
    assert await refused(founded.sit(founded.owner, preset="nothing")) == "preset_not_found"


async def test_members_who_sit_at_once_through_two_gateways_fill_tables_and_never_overdraw(separate_stores):
    founded = await found(separate_stores, 17, cards=16)

    async def sit(member, url):
        status, body = await http(
            "POST", url, f"/clubs/{founded.id}/sit", member.token, json={"preset": founded.preset}
        )
        return body["code"] if status == 200 else body["error"]["code"]

    # Each member taps twice, and the taps go through different gateways.
    answers = await asyncio.gather(*(sit(member, url) for member in founded.members for url in separate_stores.urls))
    told = [set(answers[at : at + 2]) - {"already_seated"} for at in range(0, len(answers), 2)]
    assert sorted(Counter(answer for [answer] in told).values()) == [2, 3, 3, 3, 3, 3]
    assert told.count({"insufficient_cards"}) == 2
    assert ([len(table) for table in await founded.seating()], await founded.fund()) == ([3] * 5, (16, 15))

    with pytest.raises(Refused) as caught:
        await founded.sit(founded.owner)
    assert (caught.value.status, caught.value.error.keys()) == (402, {"code", "message", "message_en"})


async def test_a_locked_fund_holds_up_new_tables_and_nothing_else(start_cluster, postgres_url):
    cluster = await start_cluster(database=postgres_url)
    founded = await found(cluster, 5)
    playing, (waiting, late) = founded.members[:3], founded.members[3:]
    await founded.sit(*playing, waiting)
    other = await founded.club.add_preset("慢局", "laomazi")
    fund = schema.accounts.c.id == funds.fund_of(founded.id)

    with cluster.database.engine.connect() as frozen:
        frozen.exec_driver_sql("SET idle_in_transaction_session_timeout = 0")
        frozen.execute(select(schema.accounts).where(fund).with_for_update(key_share=True))
        opening = asyncio.create_task(founded.sit(late, preset=other))
        await founded.sit(founded.owner)
        await founded.club.deposit(2)
        await play(playing)
        for each in (waiting, founded.owner):
            await each.send({"t": "leave"})
        assert (await founded.fund(), opening.done()) == ((29, 0), False)
        assert {shard.epoch for shard in await cluster.rows(schema.shards)} == {1}
    await opening
    assert (await founded.fund(), await cluster.rows(schema.deferred)) == ((29, 3), [])


async def test_only_members_who_may_play_sit_or_watch_by_any_route(cluster):
    founded = await found(cluster, 2, spectators=True)
    seated, suspended = founded.members
    stranger, applicant = await cluster.player(), await cluster.player()
    await applicant.club(founded.id).apply()
    await founded.club.post(f"/members/{suspended.player_id}/suspend", suspended=True)
    code = await founded.sit(seated)

    for player, why in ((stranger, "not_member"), (applicant, "not_member"), (suspended, "member_suspended")):
        assert await refused(player.join(code)) == await refused(founded.sit(player)) == why
    for player in (stranger, applicant):
        assert await refused(player.watch(code)) == await refused(player.follow_hall(founded.id)) == "not_member"
    await suspended.watch(code)
    await founded.club.set_role(suspended.player_id, None)
    await suspended.wait(lambda: suspended.watching is None)


@pytest.mark.parametrize("change", ["remove", "suspend", "leave", "close", "preset"])
async def test_a_change_clears_the_lobby_and_never_breaks_a_match(cluster, change):
    founded = await found(cluster, 4, hands=2)
    *playing, waiting = founded.members
    await founded.sit(*founded.members)
    await play_into_hand(playing, 1)
    # The supervisor finds out from the store alone.
    cluster.network.loses = lambda _sender, _receiver, _subject, payload: b"club_rules_changed" in payload
    heard = record(waiting)

    for member in (playing[0], waiting):
        if change == "remove":
            await founded.club.set_role(member.player_id, None)
        elif change == "suspend":
            await founded.club.post(f"/members/{member.player_id}/suspend", suspended=True)
        elif change == "leave":
            await member.club(founded.id).post("/leave")
    if change == "close":
        await founded.club.post("/close")
    elif change == "preset":
        await founded.club.post(f"/presets/{founded.preset}", name="快局", game="laomazi", hands=4)
    await unseated(waiting)
    assert [frame["reason"] for frame in heard if frame["t"] == "left"] == ["club"]

    await play(playing)
    await closed(playing, "finished")
    assert await cluster.database.read(funds.balance, funds.fund_of(founded.id)) == (27, 0)
    why = {"suspend": "member_suspended", "close": "club_not_found", "preset": "preset_not_found"}
    assert await refused(playing[0].rematch()) == why.get(change, "not_member")


async def test_members_who_are_kept_apart_never_share_a_table_and_are_not_told_why(cluster_on_both):
    founded = await found(cluster_on_both, 3)
    one, other, third = founded.members
    group = await founded.club.keep_apart([one.player_id, other.player_id])
    await other.club(founded.id).post("/leave")
    await founded.admit(other)

    code = await founded.sit(one, third)
    with pytest.raises(Refused) as caught:
        await other.join(code)
    assert caught.value.code == "kept_apart"
    assert "m0" not in str(caught.value.error) and one.player_id not in str(caught.value.error)
    await founded.sit(other)
    assert await founded.seating() == [["m0", "m2"], ["m1"]]

    await other.send({"t": "leave"})
    await founded.club.post(f"/apart/{group}/remove")
    assert await founded.sit(other) == code


async def test_a_club_may_forbid_one_address_at_one_table(start_cluster):
    cluster = await start_cluster(trusted_proxies=["127.0.0.1"])
    founded = await found(cluster, 4)

    async def ask(member, address, path=f"/clubs/{founded.id}/sit"):
        sent = {"headers": {"X-Forwarded-For": address}, "json": {"preset": founded.preset}}
        return (await http("POST", member.url, path, member.token, **sent))[1]

    code = (await ask(founded.members[0], "10.0.0.1"))["code"]
    await founded.club.post("/settings", distinct_networks=True)
    assert (await ask(founded.members[1], "10.0.0.1", f"/rooms/{code}/join"))["error"]["code"] == "kept_apart"
    for member, address in zip(founded.members[1:], ("10.0.0.1", "10.0.0.2", "10.0.0.2"), strict=True):
        await ask(member, address)
    assert await founded.seating() == [["m0", "m2"], ["m1", "m3"]]
    assert "10.0.0" not in str(await cluster.rows(schema.seats))


async def test_a_manager_removes_a_player_or_a_table_and_the_log_says_so(cluster_on_both):
    founded = await found(cluster_on_both, 2)
    stays, kicked = founded.members
    code = await founded.sit(stays, kicked)
    await founded.owner.kick(1, code)
    await unseated(kicked)
    assert await founded.sit(kicked) != code
    await founded.owner.disband(code)
    await closed([stays], "disbanded")
    disband, kick = (await founded.club.get("/log", limit=2))["entries"]
    assert (disband["action"], disband["detail"]) == ("disband", {"room": code})
    assert (kick["action"], [each["name"] for each in kick["players"]]) == ("kick", ["m1"])


async def test_the_fund_pays_for_a_rematch_and_quick_seat_leaves_its_seats_alone(cluster_on_both):
    founded = await found(cluster_on_both, 4, spectators=True, auto_play_s=600)
    *players, other = founded.members
    await founded.play_a_match(*players)
    code = await players[1].rematch()
    assert await founded.sit(other) != code
    assert await founded.sit(players[0]) == await players[2].rematch() == code
    await full(players)
    [state, *_] = await all_see(players, lambda state: state["room"] == code)
    assert (state["club"], state["spectators"], state["auto_play_s"]) == (founded.id, True, 600)
    assert await founded.fund() == (27, 6)


async def test_an_offline_first_sitter_loses_the_seat_and_the_table_closes(cluster):
    founded = await found(cluster, 1)
    await founded.owner.follow_hall(founded.id)
    await founded.sit(*founded.members)
    await founded.owner.wait(lambda: founded.owner.hall["held"] == 3)
    await founded.members[0].close()
    while not await cluster.rows(schema.seats, schema.seats.c.evict_at.is_not(None)):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    cluster.skip(61)
    await founded.owner.wait(lambda: (founded.owner.hall["tables"], founded.owner.hall["held"]) == ([], 0))
