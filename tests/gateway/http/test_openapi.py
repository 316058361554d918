"""The OpenAPI description, held against the routes and against a real answer of each."""

import re
from contextlib import AsyncExitStack

import aiohttp
import orjson
from jsonschema import Draft202012Validator
from sqlalchemy import update

from cluster.store import schema
from deploy.client import Client
from engine.registry import GAMES
from gateway.http.api import description
from gateway.http.routing import API
from tests.operations.rig import authorised
from tests.rooms.rig import all_see, closed, dissolve, play_into_hand
from tests.support.local_cluster import LocalCluster
from tests.support.operating import status_when
from tests.support.playing import play, table
from tests.support.stand_ins import PNG, Amap, WeChat


def strictly(shape):
    """Clients must allow keys that they do not know. The server may send none that it does not describe."""
    if isinstance(shape, list):
        return [strictly(each) for each in shape]
    if not isinstance(shape, dict):
        return shape
    closed = {"additionalProperties": False} if shape.get("type") == "object" and "properties" in shape else {}
    return {key: strictly(value) for key, value in shape.items()} | closed


DESCRIBED = strictly(description())
OPERATIONS = {
    (method.upper(), path): each for path, methods in DESCRIBED["paths"].items() for method, each in methods.items()
}


def check(value, shape):
    Draft202012Validator({**shape, "components": DESCRIBED["components"]}).validate(value)


class Caller:
    """Calls a route as it is described, and checks the request and the answer."""

    def __init__(self, url, http, tokens):
        self.url, self.http, self.tokens, self.called = url, http, tokens, set()

    async def __call__(self, method, route, *ids, query=None, audio=None, **body):
        route = route if (method, route) in OPERATIONS else API + route
        operation, rest = OPERATIONS[method, route], list(ids)
        url = self.url + re.sub(r"{\w+}", lambda _: str(rest.pop(0)), route)
        assert set(query or ()) <= {parameter["name"] for parameter in operation["parameters"]}
        sent = {"data": audio, "headers": {"Content-Type": "audio/wav"}} if audio else {"headers": {}}
        if body:
            check(body, operation["requestBody"]["content"]["application/json"]["schema"])
            sent["json"] = body
        for [scheme] in operation["security"][:1]:
            async with self.http.request(method, url, params=query, **sent) as refused:
                assert refused.status == 401, route
                check(await refused.json(), operation["responses"]["default"]["content"]["application/json"]["schema"])
            sent["headers"]["Authorization"] = f"Bearer {self.tokens[scheme]}"
        async with self.http.request(method, url, params=query, **sent) as response:
            assert response.ok and str(response.status) in operation["responses"], (route, await response.text())
            [(media_type, content)] = operation["responses"][str(response.status)]["content"].items()
            assert response.content_type.startswith(media_type.rstrip("*")), route
            self.called.add((method, route))
            if media_type == "text/event-stream":
                answer = orjson.loads((await response.content.readline()).removeprefix(b"data:"))
            else:
                answer = await (
                    response.json() if media_type == "application/json" else response.text(errors="replace")
                )
        check(answer, content["schema"])
        return answer


async def test_it_names_every_route_and_each_answers_as_described(tmp_path):
    async with (
        WeChat() as wechat,
        Amap() as amap,
        LocalCluster(tmp_path, nodes=2, **wechat.settings, amap_key="k", amap_url=amap.url) as cluster,
        aiohttp.ClientSession() as http,
    ):
        routes = {(route.method, route.resource.canonical) for route in cluster.runners[0].app.router.routes()}
        in_api = (API, "/healthz", "/readyz", "/metrics")
        assert set(OPERATIONS) == {
            (method, path) for method, path in routes if method != "HEAD" and path.startswith(in_api)
        }

        call = Caller(cluster.url, http, {"operator": cluster.admin_token})
        assert await call("GET", "/openapi.json") == description()
        for route in ("/healthz", "/readyz", "/info", "/games"):
            await call("GET", route)
        for game in GAMES:
            await call("GET", "/games/{id}", game)
            await look_at_a_match(call, cluster, game)
        await practise_and_review(call, cluster)
        await host_a_rematch(call, cluster)
        await run_a_club(call, cluster)
        await keep_an_account(call)
        await operate(call, cluster)
        await run_a_business(call, cluster, amap.url)
    # Every table above opened one.
    assert set(OPERATIONS) - call.called == {("GET", f"{API}/socket")}


def test_it_is_well_formed():
    for shape in DESCRIBED["components"]["schemas"].values():
        Draft202012Validator.check_schema(shape)
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)
    assert set(re.findall(r"#/components/schemas/(\w+)", str(DESCRIBED))) == set(DESCRIBED["components"]["schemas"])


def test_it_keeps_the_names_that_generated_clients_use():
    released = "Entry Event Hand Match Node Option Options Player Refusal Replay Room Shard Status Text Vote"
    assert set(released.split()) <= set(DESCRIBED["components"]["schemas"])
    # pydantic tells two models of the same name apart by putting their modules into the names.
    assert [name for name in DESCRIBED["components"]["schemas"] if not name.isalnum()] == []
    for method, path, operation_id in (
        ("GET", "/healthz", "get_healthz"),
        ("GET", f"{API}/shared/{{share_code}}/hands/{{n}}/replay", "get_shared_share_code_hands_n_replay"),
        ("POST", f"{API}/admin/rooms/{{id}}/clear-flag", "post_admin_rooms_id_clear_flag"),
    ):
        assert OPERATIONS[method, path]["operationId"] == operation_id


async def look_at_a_match(call, cluster, game):
    async with table(cluster.url, game, hands=2) as clients:
        await play(clients, until=lambda state: state["hand"] == 2)
        call.tokens["player"], match = clients[0].token, clients[0].state["match"]
        if clients[0].state["phase"] != "closed":
            await play(clients, moves=1)
            await clients[1].send({"t": "dissolve"})
            await call("GET", "/admin/rooms/{id}", match)
            await call("POST", "/admin/rooms/{id}/end", match, charge=True, reason="a dispute")
    shared = (await call("POST", "/matches/{id}/share", match))["share_code"]
    for route, which in (("/matches/{id}", match), ("/admin/matches/{id}", match), ("/shared/{share_code}", shared)):
        await call("GET", route, which)
        await call("GET", route + "/hands/{n}/replay", which, 1)
    await call("GET", "/matches", query={"limit": 1})


async def practise_and_review(call, cluster):
    await cluster.start_search_worker()
    async with await Client.sign_up(cluster.url, "小李") as player:
        call.tokens["player"] = player.token
        match = (await call("POST", "/practice", game="paohuzi", level="strong"))["match"]
        await player.until(lambda state: state["match"] == match)
        await play([player])
        assert "progress" in await call("GET", "/matches/{id}/hands/{n}/review", match, 1)
        await player.review(match, 1)
    assert "decisions" in await call("GET", "/matches/{id}/hands/{n}/review", match, 1)
    for route in ("/matches/{id}", "/admin/rooms/{id}"):
        assert (await call("GET", route, match))["seats"][1]["level"] == "strong"


async def host_a_rematch(call, cluster):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        await dissolve(clients)
        call.tokens["player"] = clients[0].token
        code = (await call("POST", "/matches/{id}/rematch", clients[0].state["match"], bots=True))["code"]
    assert (await call("GET", "/rooms/{code}", code))["kept"]
    await call("POST", "/rooms/{code}/kick", code, seat=1)
    await call("POST", "/rooms/{code}/disband", code)


async def run_a_club(call, cluster):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(await Client.sign_up(cluster.url, name)) for name in "甲乙丙"]
        owner, other, third = (client.player_id for client in clients)
        call.tokens["player"] = clients[0].token

        code = (await call("POST", "/rooms", game="laomazi", hands=1, sit=False, spectators=True, auto_play_s=600))[
            "code"
        ]
        for client in clients:
            await client.join(code)
        assert (await call("GET", "/me/rooms"))["rooms"]
        await play_into_hand(clients, 1)
        for client in clients:
            await client.set_auto(True)
        match = (await closed(clients, "finished"))["match"]
        assert (await call("GET", "/me/hosted"))["matches"]
        assert (await call("GET", "/matches/{id}", match))["hands"][0]["auto"]
        await call("GET", "/matches/{id}/hands/{n}/replay", match, 1)

        club = (await call("POST", "/clubs", name="老友"))["id"]

        def at_club(method, route, *ids, **fields):
            return call(method, "/clubs/{id}" + route, club, *ids, **fields)

        for client in clients[1:]:
            await client.club(club).apply()
            await at_club("POST", "/members/{player}", client.player_id, role="member")
        await at_club("POST", "/apply", note="你好")
        await at_club("POST", "/members/{player}/suspend", other, suspended=False)
        await at_club("POST", "/members/{player}/remark", other, remark="表哥")
        await at_club("POST", "/settings", notice="八点开桌", low_cards=3)
        await at_club("POST", "/fund", amount=6)
        preset = (await at_club("POST", "/presets", name="快局", game="laomazi"))["id"]
        preset = (await at_club("POST", "/presets/{preset}", preset, name="快局", game="laomazi", hands=1))["id"]
        await at_club("POST", "/sit", preset=preset, skip=[])
        await at_club("POST", "/invite", player=other)
        for client in clients[1:]:
            await client.sit(club, preset)
        await all_see(clients, lambda state: state.get("club") and None not in state["seats"])
        await play(clients)
        code = await clients[1].rematch()
        assert (await call("GET", "/rooms/{code}", code))["club"]
        group = (await at_club("POST", "/apart", players=[owner, third]))["id"]
        for route in ("", "/invitation", "/members", "/apart", "/statement", "/log", "/report", "/matches"):
            assert all(value != [] for value in (await at_club("GET", route)).values()), route
        for route in ("/report.csv", "/matches.csv"):
            await at_club("GET", route, query={"from": "2026-01-01", "to": "2026-01-31"})
        await call("GET", "/me/clubs")
        await oversee_a_club(call, club, owner, code)
        await call("POST", "/rooms/{code}/disband", code)
        for verb in ("suspend", "reinstate"):
            await call("POST", f"/admin/clubs/{{id}}/{verb}", club, reason="a complaint")
        await at_club("POST", "/apart/{group}/remove", group)
        await at_club("POST", "/presets/{preset}/remove", preset)
        await at_club("POST", "/owner", player=other)
        await at_club("POST", "/leave")
        call.tokens["player"] = clients[1].token
        await at_club("POST", "/close")


async def oversee_a_club(call, club, owner, code):
    await call("POST", "/admin/clubs/{id}/cards", club, amount=2, reason="a prize")
    assert (await call("GET", "/admin/clubs", query={"q": "老友", "show": "open"}))["clubs"]
    for route in ("", "/members", "/statement", "/usage"):
        await call("GET", "/admin/clubs/{id}" + route, club)
    assert (await call("GET", "/admin/rooms/{id}", code))["club"]
    assert (await call("GET", "/admin/players/{id}", owner))["clubs"]
    assert (await call("GET", "/admin/players/{id}/statement", owner))["entries"][0]["club"]


async def keep_an_account(call):
    made = await call("POST", "/players", name="阿强")
    call.tokens["player"] = (await call("POST", "/players/recover", recovery_code=made["recovery_code"]))["token"]
    code = (await call("POST", "/rooms", game="laomazi", options={}, hands=4, pay="split"))["code"]
    await call("GET", "/rooms/{code}", code)
    await call("POST", "/rooms/{code}/join", code)
    clip = await call("POST", "/rooms/{code}/voice", code, audio=b"RIFF", query={"seconds": 1})
    await call("GET", "/clips/{clip}", clip["clip"])
    await call("POST", "/me/map", pins=["A:111.7,29.03"])
    await call("POST", "/me/name", name="老王")
    for route in ("/me", "/me/statement", "/me/tokens"):
        await call("GET", route)
    await call("POST", "/me/recovery-code/check", recovery_code=made["recovery_code"], origin="https://pai.example")
    for route in ("/me/recovery-code", "/me/tokens/revoke"):
        await call("POST", route)


async def operate(call, cluster):
    await call("GET", "/admin/diagnosis")
    player = (await call("POST", "/admin/players", name="小芳", cards=1, external_id="wx-1"))["id"]
    await call("POST", "/admin/players/{id}/cards", player, amount=2, reason="a prize")
    for verb in ("ban", "unban", "tokens/revoke"):
        await call("POST", f"/admin/players/{{id}}/{verb}", player, reason="a test")
    await call("GET", "/admin/players/{id}", player)
    await call("GET", "/admin/players/{id}/statement", player)
    [room] = (await call("GET", "/admin/rooms"))["rooms"]
    await cluster.database.write(lambda db: db.execute(update(schema.rooms).values(flag="a fault")))
    await call("POST", "/admin/rooms/{id}/clear-flag", room["code"])
    await call("POST", "/admin/shards/{id}/move", room["shard"], node="node-2")
    await status_when(cluster, lambda status: any(event["kind"] == "move" for event in status["latest_events"]))
    for verb in ("drain", "undrain"):
        await call("POST", f"/admin/nodes/{{id}}/{verb}", "node-1")
    await call("POST", "/admin/rebalance")
    await call("POST", "/admin/announcements", text="今晚维护")
    await call("POST", "/admin/tokens", name="小李", read_only=True)
    for name in ("me", "tokens", "status", "live", "history", "cluster", "timeline", "usage", "log"):
        await call("GET", f"/admin/{name}")
    for name in ("players", "rooms"):
        await call("GET", f"/admin/{name}", query={"show": "all", "limit": 3})
    for name in ("players", "ledger", "usage"):
        await call("GET", f"/admin/export/{name}.csv")
    await call("POST", "/admin/tokens/revoke", name="小李")
    await call("GET", "/metrics")


async def run_a_business(call, cluster, receiver):
    notice = {"text": "欢迎", "until": cluster.now() + 60}
    await call("POST", "/admin/settings", games={"baifen": {"open": False}}, notices=[notice], free_period={"from": 0})
    await call("POST", "/admin/settings/logo", audio=PNG)
    for route in ("/admin/settings", "/info", "/admin/export/matches.csv"):
        await call("GET", route)
    await call("POST", "/admin/settings/logo/remove")
    webhook = (await call("POST", "/admin/webhooks", url=receiver))["id"]
    await call("GET", "/admin/webhooks")
    for verb in ("retry", "remove"):
        await call("POST", f"/admin/webhooks/{{id}}/{verb}", webhook)
    assert len({event["kind"] for event in (await call("GET", "/admin/events", query={"limit": 500}))["events"]}) == 3

    link = await call("POST", "/admin/sign-in", external_id="wx-1", next="/r/123456")
    await call("POST", "/players/sign-in", link=link["path"].partition("=")[2])
    await call("POST", "/wechat/start", inside=True)
    await call("GET", "/wechat/signature", query={"url": cluster.url})
    call.tokens["player"] = (await call("POST", "/wechat/finish", **await authorised(cluster)))["token"]
    for route in ("/me/account", "/me/export"):
        await call("GET", route)
    await call("POST", "/me/erase", confirm=True)
    await look_after_players(call, cluster)


async def look_after_players(call, cluster):
    async with table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        await clients[1].send({"t": "talk", "text": "快点"})
        call.tokens["player"], player, other = clients[0].token, clients[1].player_id, clients[2].player_id
        report = await call("POST", "/matches/{id}/report", clients[0].state["match"], seat=1, kind="abuse")
    assert (await call("GET", "/admin/reports"))["reports"][0]["chat"]
    await call("POST", "/admin/reports/{id}/resolve", report["id"])
    assert (await call("GET", "/admin/players/{id}/companions", player))["companions"]
    assert (await call("GET", "/admin/players/{id}/with/{other}", player, other))["matches"]
    for verb, body in {
        "sign-in-link": {},
        "external-id": {"external_id": "wx-2"},
        "name": {"name": "某人", "lock": True},
        "mute": {"seconds": 60},
        "ban": {"end_room": True},
        "export": {},
        "erase": {},
    }.items():
        await call("POST", f"/admin/players/{{id}}/{verb}", player, reason="a complaint", **body)
