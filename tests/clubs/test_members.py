"""C1 and C7: who gets into a club, who may do what, each limit, and the log."""

import asyncio

import pytest

from cluster.store import schema
from tests.clubs.rig import crowd, found
from tests.rooms.rig import http, purse, record, refused


async def roles(club):
    return {each["name"]: each["role"] for each in (await club.get("/members"))["members"]}


async def test_a_player_applies_and_is_refused_blocked_or_approved(cluster_on_both):
    founded, guest = await found(cluster_on_both, 0), await cluster_on_both.player("<b>老王</b>", 1)
    club, theirs, heard = founded.club, guest.club(founded.id), record(guest)
    assert len(club.id) == 7 and club.id.isdigit()
    assert await http("GET", cluster_on_both.url, f"/clubs/{club.id}/invitation") == (
        200,
        {"id": club.id, "name": "老友会", "members": 1, "owner": "圈主", "games": ["laomazi"]},
    )
    assert await refused(club.set_role(guest.player_id, "member")) == "member_not_found"

    await theirs.apply("我是隔壁的")
    await theirs.apply("again")
    assert await refused(theirs.get()) == "not_member"
    assert (await guest.request("GET", "/me/clubs"))["clubs"] == [
        {"id": club.id, "name": "老友会", "role": "applicant", "members": 1}
    ]
    assert (await club.get())["applications"] == 1
    assert (await club.get("/members"))["members"][0]["note"] == "我是隔壁的"
    await club.set_role(guest.player_id, None)
    assert await roles(club) == {"圈主": "owner"}

    await theirs.apply()
    await club.set_role(guest.player_id, "blocked")
    assert (await refused(theirs.apply()), await refused(theirs.post("/leave"))) == ("blocked", "not_member")
    assert await refused(club.set_role(guest.player_id, "member")) == "member_not_found"
    await club.set_role(guest.player_id, None)

    await theirs.apply()
    heard.clear()
    await club.set_role(guest.player_id, "member")
    await guest.wait(lambda: {"t": "clubs_changed"} in heard)
    assert await roles(club) == {"圈主": "owner", "<b>老王</b>": "member"}
    assert not {"cards", "held", "low", "low_cards", "applications"} & (await theirs.get()).keys()
    await theirs.post("/leave")

    log = (await club.get("/log"))["entries"][::-1]
    assert [each["action"] for each in log] == [
        "create",
        "fund",
        "add_preset",
        "refuse",
        "block",
        "unblock",
        "approve",
        "leave",
    ]
    assert (log[6]["by"]["name"], log[6]["players"][0]["name"], log[1]["detail"]) == (
        "圈主",
        "<b>老王</b>",
        {"amount": 30},
    )


async def test_each_rank_may_do_what_is_its_own_and_no_more(cluster):
    founded = await found(cluster, 3)
    manager, other_manager, member = founded.members
    for each in (manager, other_manager):
        await founded.club.set_role(each.player_id, "manager")
    stranger, who = await cluster.player(), f"/members/{member.player_id}"
    managers_only = [
        ("/members", None),
        ("/apart", None),
        ("/statement", None),
        ("/settings", {"notice": "八点\n开桌"}),
        ("/presets", {"name": "慢局", "game": "baifen"}),
        (f"/presets/{founded.preset}", {"name": "改名", "game": "laomazi", "hands": 1}),
        (f"/presets/{founded.preset}/remove", {}),
        ("/apart", {"players": [member.player_id, manager.player_id]}),
        (f"{who}/remark", {"remark": "欠一顿饭"}),
        (f"{who}/suspend", {"suspended": True}),
    ]
    owner_only = [
        ("/log", None),
        ("/settings", {"name": "新名"}),
        (who, {"role": "manager"}),
        (f"/members/{other_manager.player_id}", {"role": None}),
        (f"/members/{other_manager.player_id}/suspend", {"suspended": True}),
        (f"/members/{founded.owner.player_id}", {"role": "blocked"}),
        ("/owner", {"player": manager.player_id}),
        ("/close", {}),
    ]

    def call(client, path, body):
        club = client.club(founded.id)
        return club.get(path) if body is None else club.post(path, **body)

    for path, body in [*managers_only, ("/fund", {"amount": 1}), (who, {"role": None})]:
        assert [await refused(call(each, path, body)) for each in (stranger, member)] == ["not_member", "not_manager"]
    for path, body in owner_only:
        assert await refused(call(manager, path, body)) == "not_club_owner", path
    for path, body in managers_only:
        await call(manager, path, body)
    seen = await member.club(founded.id).get()
    assert (seen["notice"], seen["you_suspended"], "欠" in str(seen)) == ("八点\n开桌", True, False)
    assert await refused(founded.club.post(who, rol="member")) == "bad_request"
    assert await refused(founded.club.post("/leave")) == "owner_must_stay"
    assert await refused(founded.club.set_role(founded.owner.player_id, None)) == "owner_must_stay"

    await founded.club.post("/owner", player=member.player_id)
    assert await roles(founded.club) == {"圈主": "manager", "m0": "manager", "m1": "manager", "m2": "owner"}
    assert not (await member.club(founded.id).get())["you_suspended"]


async def test_nothing_comes_out_of_the_fund_of_a_closed_club(cluster_on_both):
    founded = await found(cluster_on_both, 1)
    assert await refused(founded.club.deposit(11)) == "insufficient_cards"
    for amount in (0, -5, 1.5):
        assert await refused(founded.club.deposit(amount)) == "bad_request"
    await founded.owner.create_room("laomazi")
    assert await refused(founded.club.deposit(8)) == "insufficient_cards"
    assert await founded.club.deposit(7) == 37
    [newest, _] = (await founded.club.get("/statement"))["entries"]
    assert (newest["kind"], newest["amount"], newest["by"]["name"]) == ("deposit", 7, "圈主")

    await founded.club.post("/close")
    assert await purse(founded.owner) == (3, 3)
    assert await refused(founded.club.get()) == await refused(founded.club.deposit(1)) == "club_not_found"
    assert await founded.members[0].request("GET", "/me/clubs") == {"clubs": []}


async def test_the_warning_comes_below_the_threshold_or_the_price_of_a_table(cluster):
    founded = await found(cluster, 1, cards=10)

    async def is_low():
        [listed] = (await founded.owner.request("GET", "/me/clubs"))["clubs"]
        assert listed["low"] == (await founded.club.get())["low"]
        return listed["low"]

    assert not await is_low()
    await founded.sit(*founded.members)
    assert await is_low()
    await founded.club.post("/settings", low_cards=0)
    assert not await is_low()
    await founded.club.add_preset("长局", "laomazi", hands=24)
    assert await is_low()


async def test_the_last_place_goes_to_one_of_two_racing_approvals(separate_stores):
    cluster = separate_stores
    founded = await found(cluster, 2)
    manager = founded.members[1]
    await founded.club.set_role(manager.player_id, "manager")
    await crowd(cluster, founded.id, 996)
    waiting = await crowd(cluster, founded.id, 1000, "applicant")
    late = (await cluster.player()).club(founded.id)
    assert await refused(late.apply()) == "too_many_applications"

    approvals = [founded.club.set_role(waiting[0], "member"), manager.club(founded.id).set_role(waiting[1], "member")]
    outcomes = await asyncio.gather(*approvals, return_exceptions=True)
    assert sorted(getattr(each, "code", "") for each in outcomes) == ["", "club_full"]
    assert ((await founded.club.get())["members"], await refused(late.apply())) == (1000, "club_full")


async def test_a_player_is_in_ten_clubs_at_most_even_by_racing(separate_stores):
    founded, player = await found(separate_stores, 0), await separate_stores.player()
    await player.club(founded.id).apply()
    made = await asyncio.gather(
        *(http("POST", url, "/clubs", player.token, json={"name": "圈"}) for url in separate_stores.urls * 6)
    )
    assert sorted(body.get("error", {}).get("code", "") for _, body in made) == [""] * 9 + ["too_many_clubs"] * 3
    assert len(await separate_stores.rows(schema.clubs)) == 10
    other = await founded.owner.create_club("另一个")
    assert await refused(player.club(other.id).apply()) == "too_many_clubs"
    await player.club(founded.id).post("/leave")
    await player.club(other.id).apply()


async def test_presets_and_groups_have_their_limits(cluster, monkeypatch):
    founded = await found(cluster, 2)
    club, pair = founded.club, [each.player_id for each in founded.members]
    assert await refused(club.add_preset("快局", "baifen")) == "preset_name_taken"
    assert await refused(club.add_preset("怪", "baifen", options={"nonsense": 1})) == "bad_options"
    for number in range(19):
        await club.add_preset(f"玩法{number}", "baifen")
    assert await refused(club.add_preset("多余", "baifen")) == "too_many_presets"
    changed = await club.post(f"/presets/{founded.preset}", name="快局", game="paohuzi")
    assert (await club.get())["presets"][0]["id"] == changed["id"] != founded.preset

    for players in ([pair[0]], [pair[0], pair[0]], ["no such\0"], list(map(str, range(51)))):
        assert await refused(club.keep_apart(players)) == "bad_request"
    assert await refused(club.keep_apart([pair[0], (await cluster.player()).player_id])) == "member_not_found"
    monkeypatch.setattr("cluster.store.clubs.apart.MOST_GROUPS", 1)
    group = await club.keep_apart(pair)
    assert await refused(club.keep_apart(pair)) == "too_many_groups"
    other = await founded.owner.create_club("另一个")
    assert await refused(other.post(f"/apart/{group}/remove")) == "group_not_found"
    assert await refused(other.post(f"/presets/{changed['id']}/remove")) == "preset_not_found"


@pytest.mark.parametrize("path", ["/invitation", ""])
async def test_club_ids_cannot_be_tried_one_by_one(start_cluster, path):
    player = await (await start_cluster(wrong_codes_per_min=0.1)).player()
    assert [await refused(player.club(f"000000{n}").get(path)) for n in range(2)] == ["club_not_found", "rate_limited"]
