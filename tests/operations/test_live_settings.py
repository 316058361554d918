"""Settings that change while the cluster runs."""

import asyncio
from datetime import UTC, datetime

import pytest

from deploy.client import Client, Refused
from tests.clubs.rig import found
from tests.gateway.http.operators.rig import download
from tests.operations.rig import page, seated
from tests.rooms.rig import all_see, closed, http, purse, record, refused
from tests.support.operating import attempt, get, logged, post
from tests.support.playing import play
from tests.support.real_cluster import eventually
from tests.support.stand_ins import PNG


async def info(url):
    return await Client(url).request("GET", "/info")


async def test_a_change_is_in_force_on_every_gateway_once_it_is_answered(cluster_on_both):
    cluster, wanted = cluster_on_both, {"baifen": {"open": False}, "laomazi": {"cards_per_seat": 2}}
    player = await cluster.player(gateway=1)

    shown = await post(cluster, "/settings", games=wanted, site_name="茶馆", welcome_cards=7)

    assert shown["changed"] == ["games.baifen.open", "games.laomazi.cards_per_seat", "site_name", "welcome_cards"]
    assert (shown["games"]["laomazi"], shown["welcome_cards"]) == ({"open": True, "cards_per_seat": 2}, 7)
    assert (shown["defaults"]["games"]["laomazi"]["cards_per_seat"], shown["defaults"]["welcome_cards"]) == (1, 20)
    assert (await info(cluster.urls[1]))["games"] == shown["games"]
    assert await refused(player.create_room("baifen")) == "game_closed"
    await player.create_room("laomazi", price=6)
    assert await purse(player) == (20, 6)
    assert await purse(await cluster.player(gateway=1)) == (7, 0)
    await cluster.start_gateway()
    await eventually(cluster.gateways[2].is_ready)
    assert (await info(cluster.urls[2]))["site_name"] == "茶馆"


async def test_null_restores_a_default_and_the_log_has_both_values(cluster):
    await post(cluster, "/settings", cards_per_seat=3, games={"huashui": {"cards_per_seat": 5, "open": False}})
    shown = await post(cluster, "/settings", games={"huashui": {"cards_per_seat": None}})
    assert shown["games"]["huashui"] == {"open": False, "cards_per_seat": 3}
    [entry] = (await get(cluster, "/log?limit=1"))["entries"]
    assert entry["detail"] == {"changes": {"games.huashui.cards_per_seat": {"from": 5, "to": None}}}

    shown = await post(cluster, "/settings", games=None, cards_per_seat=None)
    assert {**shown["defaults"], "defaults": shown["defaults"], "changed": []} == shown
    assert (await post(cluster, "/settings", **shown))["defaults"] == shown["defaults"]


async def test_operators_who_change_different_settings_at_once_lose_none(separate_stores):
    changes = [{"site_name": "甲"}, {"footer": "乙"}, {"welcome_cards": 3}, {"maintenance": True}]
    urls = separate_stores.urls * 2
    await asyncio.gather(
        *(attempt(separate_stores, "/settings", url=url, **each) for url, each in zip(urls, changes, strict=True))
    )
    assert (await get(separate_stores, "/settings"))["changed"] == [
        "footer",
        "maintenance",
        "site_name",
        "welcome_cards",
    ]


async def test_a_gateway_that_hears_nothing_has_the_change_all_the_same(cluster):
    await eventually(lambda: len(cluster.gateways[0].live_gateways()) == 2)
    cluster.buses["gateway-1"].disconnect()
    await post(cluster, "/settings", cards_per_seat=4)
    await eventually(lambda: cluster.gateways[1].live.current.cards_per_seat == 4)
    cluster.buses["gateway-1"].reconnect()


async def test_bad_changes_are_refused_whole_and_name_their_cause(cluster):
    for body, cause in (
        ({"welcome_card": 1}, "Did you mean `welcome_cards`"),
        ({"games": {"baifeng": {"open": False}}}, "Did you mean `baifen`"),
        ({"games": {"baifen": {"opened": False}}}, "Did you mean `open`"),
        ({"games": {"baifen": {"open": "no"}}}, "`open` must be true or false"),
        ({"games": {"baifen": 3}}, "`games` must be an object"),
        ({"games": []}, "`games` must be an object"),
        ({"cards_per_seat": -1}, "`cards_per_seat` must be a whole number"),
        ({"time_zone": "../etc/passwd"}, "`time_zone`"),
        ({"free_period": {"from": 9, "until": 8}}, "`until` must be after `from`"),
        ({"notices": [{"from": 1}]}, "`text`"),
        ({"notices": ["hello"]}, "`notices`"),
        ({"sign_in_url": "javascript:alert(1)"}, "`sign_in_url`"),
        ({"blocked_words": ["..."]}, "'...' must have 1 to 40 letters"),
        ({"blocked_words": "one"}, "`blocked_words` must be a list"),
    ):
        with pytest.raises(Refused, match=cause) as caught:
            await post(cluster, "/settings", site_name="茶馆", **body)
        assert caught.value.code == "bad_request"
    assert ((await get(cluster, "/settings"))["changed"], await logged(cluster)) == ([], [])


async def test_the_price_is_the_gateways_whatever_a_node_is_configured_with(start_cluster):
    cluster = await start_cluster(cards_per_seat=2, gateways=1)
    cluster.settings = cluster.settings.model_copy(update={"cards_per_seat": 1})
    await cluster.start_gateway()
    await eventually(cluster.gateways[1].is_ready)
    player = await cluster.player(gateway=1)

    assert (await info(cluster.urls[1]))["price"]["cards_per_seat"] == 1
    status, answer = await http("POST", cluster.urls[0], "/rooms", player.token, json={"game": "laomazi", "price": 3})
    assert (status, answer["error"]["code"], answer["error"]["price"]) == (409, "price_changed", 6)
    await player.create_room("laomazi")
    assert (player.state["price"], await purse(player)) == (3, (20, 3))


async def test_open_rooms_keep_their_terms_and_a_rematch_has_todays(cluster):
    players = [await cluster.player(name) for name in "甲乙丙"]
    code = await players[0].create_room("laomazi", hands=1, pay="split")
    await post(cluster, "/settings", cards_per_seat=5, maintenance=True, games={"laomazi": {"open": False}})
    for player in players[1:]:
        await player.join(code)
    await play(players)
    match = f"/matches/{(await closed(players, 'finished'))['match']}"
    assert [await purse(player) for player in players] == [(19, 0)] * 3

    assert await refused(players[0].rematch()) == "maintenance"
    await post(cluster, "/settings", maintenance=False)
    assert await refused(players[0].rematch()) == "game_closed"
    await post(cluster, "/settings", games={"laomazi": {"open": True}})
    assert (await players[0].request("GET", match))["rematch"]["price"] == 15
    assert await refused(players[0].request("POST", f"{match}/rematch", {"price": 3})) == "price_changed"
    await players[0].request("POST", f"{match}/rematch", {"price": 15})
    assert await refused(players[1].request("POST", f"{match}/rematch", {"price": 3})) == "price_changed"
    assert [await purse(player) for player in players[:2]] == [(19, 5), (19, 0)]


async def test_a_repeat_of_a_create_gets_its_room_whatever_has_changed_since(cluster):
    player, body = await cluster.player(), {"game": "laomazi", "price": 3}
    first = await http("POST", cluster.url, "/rooms", player.token, "a key", json=body)
    await post(cluster, "/settings", cards_per_seat=2, maintenance=True)
    assert await http("POST", cluster.urls[1], "/rooms", player.token, "a key", json=body) == first


async def test_a_free_period_begins_and_ends_by_the_clock(cluster):
    player, start = await cluster.player(cards=0), cluster.now() + 100
    frames = record(player)
    await post(cluster, "/settings", free_period={"from": start, "until": start + 100})
    assert await refused(player.create_room("laomazi")) == "insufficient_cards"

    cluster.skip(150)
    await eventually(
        lambda: frames and frames[-1]["t"] == "site" and frames[-1]["games"]["laomazi"]["cards_per_seat"] == 0
    )
    players = await seated(cluster, [player, await cluster.player("甲"), await cluster.player("乙")], price=0)
    cluster.skip(100)
    await play(players)
    await closed(players, "finished")
    assert await purse(player) == (0, 0)
    assert await refused(player.create_room("laomazi", price=0)) == "price_changed"


async def test_a_clubs_tables_follow_the_settings(cluster):
    club = await found(cluster)
    await club.owner.follow_hall(club.id)
    await club.sit(club.members[0])
    await post(cluster, "/settings", games={"laomazi": {"cards_per_seat": 2}}, maintenance=True)
    await club.owner.wait(lambda: club.owner.hall["presets"][0]["price"] == 6)

    await club.sit(*club.members[1:])
    assert await refused(club.sit(club.owner)) == "maintenance"
    await post(cluster, "/settings", maintenance=None)
    assert await refused(club.club.post("/sit", preset=club.preset, price=3)) == "price_changed"
    await club.sit(club.owner)
    assert await club.fund() == (30, 3 + 6)


async def test_notices_reach_those_online_and_those_who_come_later(cluster):
    early, now = await cluster.player(gateway=1), cluster.now()
    frames = record(early)

    def texts(frame):
        return [notice["text"] for notice in frame["notices"]]

    await post(
        cluster, "/settings", notices=[{"text": "欢迎"}, {"text": "今晚维护", "from": now + 60, "until": now + 120}]
    )
    for skip_s, standing in ((0, ["欢迎"]), (90, ["欢迎", "今晚维护"]), (60, ["欢迎"])):
        cluster.skip(skip_s)
        await eventually(lambda standing=standing: frames and texts(frames[-1]) == standing)
        assert texts(await info(cluster.url)) == standing
        late = await cluster.socket((await Client.sign_up(cluster.url, "后来")).token)
        assert texts(await late.next(lambda frame: frame["t"] == "site")) == standing


async def test_days_and_times_follow_the_time_zone(cluster):
    cluster.stop_clock(datetime(2027, 3, 14, 6, 30, tzinfo=UTC).timestamp())
    await cluster.player()
    for zone, day, time in (
        ("Asia/Shanghai", "2027-03-14", "2027-03-14 14:30:00+08:00"),
        ("Pacific/Honolulu", "2027-03-13", "2027-03-13 20:30:00-10:00"),
        ("America/New_York", "2027-03-14", "2027-03-14 01:30:00-05:00"),
    ):
        await post(cluster, "/settings", time_zone=zone)
        [today] = (await get(cluster, "/usage?days=1"))["days"]
        assert (today["day"], today["new_players"]) == (day, 1)
        assert (await download(cluster, "players.csv"))[0]["created_at"] == time
    cluster.stop_clock(None)


async def test_the_logo_is_a_picture_that_this_site_serves(cluster_on_both):
    cluster = cluster_on_both

    def upload(image):
        return http("POST", cluster.url, "/admin/settings/logo", cluster.admin_token, data=image)

    assert (await upload(b"<svg onload='alert(1)'/>"))[0] == 415
    assert (await upload(PNG + bytes(300_000)))[0] == 413
    _, answer = await upload(PNG)
    assert (await info(cluster.urls[1]))["logo"] == answer["logo"]
    status, headers, body = await page(cluster, answer["logo"])
    assert (status, headers["Content-Type"], body) == (200, "image/png", PNG)
    await post(cluster, "/settings/logo/remove")
    assert ((await page(cluster, answer["logo"]))[0], (await info(cluster.url))["logo"]) == (204, None)
    assert await logged(cluster) == ["set_logo", "remove_logo"]


async def test_an_invitation_has_a_title_and_a_card_in_which_names_stay_text(cluster):
    await post(cluster, "/settings", site_name="<茶馆>")
    club, host = await found(cluster, members=0), await cluster.player('"><script>')
    code = await host.create_room("laomazi", hands=4)
    await all_see([host], bool)

    room, hall, lost = [
        (await page(cluster, path))[2].decode() for path in (f"/r/{code}", f"/c/{club.id}", "/r/000000")
    ]

    assert f"<title>捉老麻子 · 房间 {code}</title>" in room
    assert 'og:description" content="&quot;&gt;&lt;script&gt;邀请你来一桌：3人，4局，房主支付"' in room
    assert "<title>亲友圈 · 老友会</title>" in hall
    assert "<title>&lt;茶馆&gt;</title>" in lost
    image = room.split('og:image" content="')[1].split('"')[0]
    assert (await page(cluster, image.removeprefix(cluster.url)))[1]["Content-Type"] == "image/png"


async def test_pages_are_no_way_around_the_limit_on_guessing_codes(start_cluster):
    cluster = await start_cluster(wrong_codes_per_min=0.2)
    code = await (await cluster.player()).create_room("laomazi")
    for wrong in range(3):
        await page(cluster, f"/r/00000{wrong}")
    status, _, body = await page(cluster, f"/r/{code}")
    assert (status, code.encode() in body) == (200, False)
