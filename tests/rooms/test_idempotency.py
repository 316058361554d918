"""A POST repeated with its key has one effect and one answer, also when the repeats race through two gateways."""

import asyncio

import pytest

from cluster.store import schema
from deploy.client import Client
from tests.rooms.rig import dissolve, http, play_into_hand, purse, record, statement
from tests.support.playing import play, table


@pytest.fixture
def cluster(separate_stores):
    return separate_stores


async def test_every_post_is_done_once(cluster):
    repeats = {}

    async def once(route, token=None, json=None, *, ids=None, **body):
        path = route.format(**ids or {})

        def post(url=cluster.url):
            return http("POST", url, path, token, key=route, **body or {"json": json})

        first, *others = await asyncio.gather(*map(post, cluster.urls * 3))
        assert first[0] == 200 and others == [first] * 5, route
        repeats[route] = post, first
        return first[1]

    made = await once("/players", json={"name": "阿强"})
    token, player = made["token"], {"id": made["id"]}
    await once("/players/recover", json={"recovery_code": made["recovery_code"]})
    assert (len(await cluster.rows(schema.players)), len(await cluster.rows(schema.tokens))) == (1, 2)
    assert await once("/me/tokens/revoke", token) == {"revoked": 1}
    code = await once("/me/recovery-code", token)
    assert (await http("POST", cluster.url, "/players/recover", json=code))[0] == 200
    assert await once("/me/recovery-code/check", token, code) == {"current": True, "qr": None}
    await once("/me/name", token, {"name": "强哥"})
    await http("POST", cluster.url, "/me/name", token, json={"name": "老强"})
    _, link = await http("POST", cluster.url, f"/admin/players/{made['id']}/sign-in-link", cluster.admin_token)
    await once("/players/sign-in", json={"link": link["path"].partition("=")[2]})
    await once("/admin/settings", cluster.admin_token, {"footer": "页脚"})
    await once("/admin/players", cluster.admin_token, {"name": "小芳", "cards": 5})
    await once("/admin/players/{id}/cards", cluster.admin_token, {"amount": 7, "reason": "充值"}, ids=player)

    async with table(cluster.urls, people=1, pay="split") as [owner]:
        room, heard = {"code": owner.state["room"]}, record(owner)
        assert await once("/rooms/{code}/join", token, ids=room) == {"seat": 1}
        await once("/rooms/{code}/voice", token, ids=room, data=b"RIFF", headers={"Content-Type": "audio/wav"})
        await owner.send({"t": "leave"})
        assert len([frame for frame in heard if "clip" in frame]) == 1
        assert [len(gateway.clips.shelf) for gateway in cluster.gateways] == [1, 1]
    async with table(cluster.urls) as clients:
        await play(clients)
        await once("/matches/{id}/share", clients[0].token, ids={"id": clients[0].state["match"]})
        await once("/matches/{id}/report", clients[0].token, {"seat": 1}, ids={"id": clients[0].state["match"]})
        again = await once("/matches/{id}/rematch", clients[0].token, ids={"id": clients[0].state["match"]})
        await clients[1].join(again["code"])
        await once("/rooms/{code}/kick", clients[0].token, {"seat": 1}, ids=again)
        await once("/rooms/{code}/disband", clients[0].token, ids=again)
    created = await once("/rooms", token, {"game": "laomazi"})
    await cluster.end_room(created["code"], charge=False)
    practice = await once("/practice", token, {"game": "laomazi"})
    await cluster.end_room(practice["code"], charge=False)

    await keep_a_club(cluster, once, clients[0].token, clients[1].token)

    tables = (schema.players, schema.tokens, schema.ledger, schema.rooms, schema.seats, schema.chat)
    tables += (schema.clubs, schema.club_members, schema.club_presets, schema.club_log, schema.operator_log)
    before = [await cluster.rows(each) for each in tables]
    for route, (post, first) in repeats.items():
        assert await post() == first, f"{route}, long afterwards"
    assert [await cluster.rows(each) for each in tables] == before
    assert (len(before[0]), len(before[3])) == (6, 6)
    assert (await http("GET", cluster.url, "/me", token))[1] == {
        **player,
        "name": "老强",
        "cards": 27,
        "held": 0,
        "room": None,
    }

    posts = {route.resource.canonical for route in cluster.runners[0].app.router.routes() if route.method == "POST"}
    # The first two change nothing. WeChat's code is its own key, and an erasure takes the caller's token with it.
    keyless = {"/me/map", "/wechat/start", "/wechat/finish", "/me/erase"}
    assert {path.removeprefix("/api/v1") for path in posts if "/admin/" not in path} - keyless <= repeats.keys()


async def keep_a_club(cluster, once, owner, token):
    member = await cluster.keep(Client(cluster.url, token))
    ids = {"player": member.player_id, **await once("/clubs", owner, {"name": "老友"})}

    async def manage(route, **fields):
        return await once("/clubs/{id}" + route, owner, fields, ids=ids)

    await once("/clubs/{id}/apply", token, ids=ids)
    await manage("/members/{player}", role="member")
    await manage("/members/{player}/suspend", suspended=True)
    await manage("/members/{player}/remark", remark="表哥")
    await manage("/settings", notice="八点开桌")
    assert await manage("/fund", amount=5) == {"cards": 5}
    await once("/admin/clubs/{id}/cards", cluster.admin_token, {"amount": 2, "reason": "充值"}, ids=ids)
    for verb in ("suspend", "reinstate"):
        await once(f"/admin/clubs/{{id}}/{verb}", cluster.admin_token, {"reason": "投诉"}, ids=ids)
    assert (await cluster.admin.request("GET", f"/admin/clubs/{ids['id']}"))["cards"] == 7
    ids["preset"] = (await manage("/presets", name="快局", game="laomazi"))["id"]
    ids["preset"] = (await manage("/presets/{preset}", name="快局", game="laomazi", hands=2))["id"]
    owner_id = (await member.club(ids["id"]).get())["owner"]["player"]
    ids["group"] = (await manage("/apart", players=[owner_id, member.player_id]))["id"]
    await manage("/apart/{group}/remove")
    seated, heard = await manage("/sit", preset=ids["preset"]), record(member)
    await manage("/invite", player=member.player_id)
    await cluster.end_room(seated["code"], charge=False)
    await member.send({"t": "ping"})
    assert [frame["room"] for frame in heard if frame["t"] == "club_invitation"] == [seated["code"]]
    await manage("/presets/{preset}/remove")
    await manage("/owner", player=member.player_id)
    await manage("/leave")
    await once("/clubs/{id}/close", token, ids=ids)
    assert len(await cluster.rows(schema.club_log)) == 14


async def test_rematches_that_race_through_two_shards_open_one_room(cluster):
    async with table(cluster.urls) as clients:
        for rematches in range(1, 4):
            await play_into_hand(clients, 1)
            await dissolve(clients)
            assert len(set(await asyncio.gather(*(client.rematch() for client in clients)))) == 1
            assert len(await cluster.rows(schema.rooms)) == 1 + rematches
            assert sorted([(await purse(client))[1] for client in clients]) == [0, 0, 3]


async def test_a_key_is_its_callers_own_and_names_one_request(cluster):
    one, other = await cluster.player(), await cluster.player(cards=0)

    async def create(player, key="k", **fields):
        status, body = await http("POST", cluster.url, "/rooms", player.token, key, json={**fields, "game": "laomazi"})
        return body["error"]["code"] if status != 200 else body["code"]

    code = await create(one, hands=4, pay="split")
    assert await create(one, pay="split", hands=4) == code
    assert await create(one, hands=5) == "idempotency_conflict"
    assert (await http("POST", cluster.url, "/me/name", one.token, "k", json={"name": "x"}))[0] == 409

    assert await create(other) == "insufficient_cards"
    await cluster.admin.request("POST", f"/admin/players/{other.player_id}/cards", {"amount": 3, "reason": "充值"})
    assert await create(other) == "insufficient_cards"
    assert (await create(other, "a new key")).isdigit()
    assert (await purse(one), await purse(other)) == ((20, 1), (3, 3))


async def test_race_one_player_creates_and_joins_at_once_without_a_key(cluster):
    player = await cluster.player()
    codes = [await (await cluster.player()).create_room("laomazi", pay="split") for _ in range(2)]
    asked = [("/rooms", {"game": "laomazi", "pay": "split"})] * 2 + [(f"/rooms/{code}/join", {}) for code in codes]

    answers = await asyncio.gather(
        *(
            http("POST", url, path, player.token, json=body)
            for url, (path, body) in zip(cluster.urls * 2, asked, strict=True)
        )
    )
    assert sorted(body.get("error", {}).get("code", "") for _, body in answers) == ["", *["already_seated"] * 3]
    assert await statement(player) == [("grant", 20), ("hold", 1)]
