"""Who may look, who may act, and what guessing gets."""

import re

import aiohttp

from deploy.client import Client
from tests.support.operating import attempt, database_away, get, logged, post, pushes
from tests.support.raw import call, refusal


def admin_routes(cluster):
    routes = [(route.method, route.resource.canonical) for route in cluster.runners[0].app.router.routes()]
    return [
        (method, re.sub(r"{\w+}", "1", path.removeprefix("/api/v1")))
        for method, path in routes
        if path.startswith("/api/v1/admin/") and method != "HEAD"
    ]


async def test_no_route_opens_without_an_operators_token(cluster):
    player = await Client.sign_up(cluster.url, "阿强")
    routes = admin_routes(cluster)
    assert len(routes) > 25
    for method, path in routes:
        for token in (None, player.token, "scraper", "op_unknown"):
            assert await refusal(cluster.url, method, path, token) == (401, "unauthorized"), path
    assert await logged(cluster) == []


async def test_a_read_only_token_looks_and_changes_nothing(cluster):
    token = (await post(cluster, "/tokens", name="小李", read_only=True))["token"]
    _, me, _ = await call(cluster.urls[1], "GET", "/admin/me", token)
    assert me == {"name": "小李", "read_only": True, "manages_tokens": False}
    for method, path in admin_routes(cluster):
        if method == "POST":
            assert await refusal(cluster.url, method, path, token) == (403, "forbidden"), path
    assert await logged(cluster) == ["add_token"]


async def test_a_full_token_acts_under_its_name_until_it_is_revoked(on_both):
    token = (await post(on_both, "/tokens", name="night shift", read_only=False))["token"]
    assert await attempt(on_both, "/tokens", name="night shift", read_only=True) == (409, "name_taken")
    assert await attempt(on_both, "/tokens", name="Admin", read_only=False) == (409, "name_taken")
    assert await attempt(on_both, "/tokens", token=token, name="spare", read_only=False) == (403, "forbidden")
    assert (await attempt(on_both, "/players", token=token, name="阿强"))[0] == 200

    async with pushes(on_both.urls[1], token) as next_push:
        assert await next_push()
        await post(on_both, "/tokens/revoke", name="night shift")
        assert await next_push(lambda _: False) is None

    assert await refusal(on_both.url, "GET", "/admin/me", token) == (401, "unauthorized")
    log = await get(on_both, "/log")
    assert [entry["operator"] for entry in log["entries"]] == ["admin", "night shift", "admin"]
    assert token not in str(log)


async def test_guessing_is_stopped_but_one_stale_token_locks_nobody_out(cluster):
    for _ in range(50):
        assert await refusal(cluster.url, "GET", "/admin/me", "an old token") == (401, "unauthorized")
    assert await refusal(cluster.url, "GET", "/admin/me", cluster.admin_token) == (200, None)

    with database_away(cluster):
        answers = [await refusal(cluster.url, "GET", "/admin/me", f"op_guess{number}") for number in range(60)]
    assert answers.count((429, "rate_limited")) > 20


async def test_another_site_has_nothing_to_ride_on(cluster):
    foreign = {"Origin": "https://elsewhere.example", "Access-Control-Request-Method": "POST"}
    _, _, signed_in = await call(cluster.url, "GET", "/admin/me", cluster.admin_token, foreign)
    status, _, preflight = await call(cluster.url, "OPTIONS", "/admin/rebalance", None, foreign)
    assert status == 405
    assert not [name for name in (*signed_in, *preflight) if name.lower().startswith(("access-control", "set-cookie"))]

    as_a_form = {"data": {"token": cluster.admin_token}, "cookies": {"token": cluster.admin_token}}
    assert await refusal(cluster.url, "POST", "/admin/rebalance", None, foreign, **as_a_form) == (401, "unauthorized")
    async with aiohttp.request("GET", f"{cluster.url}/admin") as page:
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
