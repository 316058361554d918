"""An operator's own site signs players in."""

import asyncio

import pytest

from deploy.client import Client
from tests.operations.rig import tables_with, use_link
from tests.rooms.rig import http, purse, refused
from tests.support.operating import attempt, get, logged, post


async def site_of(cluster):
    made = await post(cluster, "/tokens", name="网站", read_only=False, scope="sign_in")
    return Client(cluster.url, made["token"])


def sign_in(site, **body):
    return site.request("POST", "/admin/sign-in", body)


async def test_a_link_leads_back_to_the_invitation_and_works_once(start_cluster, database_url):
    cluster = await start_cluster(open_signup=False, public_url="https://pai.example/", database=database_url)
    site = await site_of(cluster)

    link = await sign_in(site, external_id="u1", name="小李", next="/r/123456", cards=10**6)

    assert link["url"] == "https://pai.example" + link["path"]
    assert link["path"].startswith("/r/123456#link=")
    assert await tables_with(cluster, link["path"].partition("=")[2]) == set()
    me = await (await use_link(cluster, link)).request("GET", "/me")
    assert (me["id"], me["name"], me["cards"]) == (link["id"], "小李", 20)
    assert await refused(use_link(cluster, link)) == "bad_link"
    again = await use_link(cluster, await sign_in(site, external_id="u1", name="另一个名字"))
    assert await again.request("GET", "/me") == me
    assert await logged(cluster) == ["add_token"]


async def test_of_many_who_use_one_link_at_once_one_gets_in(separate_stores):
    link = await sign_in(separate_stores.admin, external_id="u1")
    body = {"link": link["path"].partition("=")[2]}
    tries = (http("POST", url, "/players/sign-in", json=body) for url in separate_stores.urls * 3)
    assert sorted(status for status, _ in await asyncio.gather(*tries)) == [200] + [401] * 5
    assert await logged(separate_stores) == ["sign_in_link"]


async def test_a_new_user_who_signs_in_twice_at_once_is_one_player(separate_stores):
    tries = [attempt(separate_stores, "/sign-in", url=url, external_id="u1") for url in separate_stores.urls * 2]
    assert len({link["id"] for _, link in await asyncio.gather(*tries)}) == 1
    assert [player["cards"] for player in (await get(separate_stores, "/players"))["players"]] == [20]


async def test_a_lost_answer_can_be_asked_for_again(cluster):
    body = {"link": (await sign_in(cluster.admin, external_id="u1"))["path"].partition("=")[2]}
    first, second = [await http("POST", url, "/players/sign-in", key="k", json=body) for url in cluster.urls]
    assert (first[0], first) == (200, second)


async def test_a_link_ends_with_its_time_a_ban_or_a_revocation(cluster):
    late, banned, revoked = [await sign_in(cluster.admin, external_id=name, expires_s=60) for name in "abc"]
    await post(cluster, f"/players/{banned['id']}/ban")
    await post(cluster, f"/players/{revoked['id']}/tokens/revoke")
    assert await refused(use_link(cluster, banned)) == "banned"
    assert await refused(sign_in(cluster.admin, external_id="b")) == "banned"
    assert await refused(use_link(cluster, revoked)) == "bad_link"
    cluster.skip(61)
    assert await refused(use_link(cluster, late)) == "bad_link"


async def test_a_link_leads_nowhere_else(cluster):
    for place in ("https://evil.example", "//evil.example", "/\\evil.example", "/admin", "/r/1#token=x"):
        assert await attempt(cluster, "/sign-in", external_id="u1", next=place) == (400, "bad_request")


async def test_the_sites_token_opens_no_other_route(cluster):
    site = await site_of(cluster)
    for route in cluster.runners[0].app.router.routes():
        path = route.resource.canonical
        if ("/v1/admin/" in path and not path.endswith("/admin/sign-in")) and route.method != "HEAD":
            filled = path.removeprefix("/api/v1").replace("{", "").replace("}", "")
            assert (await http(route.method, cluster.url, filled, site.token))[0] == 403, path
    reader = await post(cluster, "/tokens", name="只读", read_only=True)
    assert await attempt(cluster, "/sign-in", token=reader["token"], external_id="u1") == (403, "forbidden")
    await post(cluster, "/tokens/revoke", name="网站")
    assert await refused(sign_in(site, external_id="u1")) == "unauthorized"


@pytest.mark.parametrize(
    ("nickname", "name"),
    [
        ("\u3164", None),
        ("", None),
        (None, None),
        ("管理员", None),
        ("\u202e小\n李\x00", "小 李"),
        ("长" * 99, "长" * 24),
    ],
)
async def test_no_nickname_keeps_a_sites_user_out(cluster, nickname, name):
    await post(cluster, "/settings", reserved_names=["管理员"])
    known = await post(cluster, "/players", name="小芳", external_id="known")
    assert (await post(cluster, "/players", name=nickname, external_id="known"))["id"] == known["id"]
    assert (await get(cluster, f"/players/{known['id']}"))["name"] == "小芳"
    for route in ("/players", "/sign-in"):
        made = await post(cluster, route, name=nickname, external_id=route)
        assert (await get(cluster, f"/players/{made['id']}"))["name"] == (name or f"玩家{made['id'][-4:].upper()}")


async def test_an_operator_gives_a_guest_a_link_and_an_external_id(cluster_on_both):
    cluster = cluster_on_both
    guest, other = await cluster.player(), await cluster.player("阿强")

    link = await post(cluster, f"/players/{guest.player_id}/sign-in-link", reason="换了手机")
    await post(cluster, f"/players/{guest.player_id}/external-id", external_id="u1")

    assert (await (await use_link(cluster, link)).request("GET", "/me"))["id"] == guest.player_id
    assert (await sign_in(cluster.admin, external_id="u1"))["id"] == guest.player_id
    assert await attempt(cluster, f"/players/{other.player_id}/external-id", external_id="u1") == (
        409,
        "external_id_taken",
    )
    assert await attempt(cluster, "/players/nobody/sign-in-link") == (404, "player_not_found")
    assert await logged(cluster) == ["sign_in_link", "attach_external_id", "sign_in_link"]


async def test_sign_up_closes_without_a_restart(cluster):
    await post(cluster, "/settings", open_signup=False, sign_in_url="https://club.example/login")
    assert await refused(Client.sign_up(cluster.urls[1], "小李")) == "signup_closed"
    assert (await Client(cluster.urls[1]).request("GET", "/info"))["sign_in_url"] == "https://club.example/login"


async def test_an_address_gets_welcome_cards_for_only_so_many_a_day(start_cluster, database_url):
    cluster = await start_cluster(welcomes_per_address=2, trusted_proxies=["127.0.0.1"], database=database_url)

    async def cards(address, gateway=0):
        headers = {"X-Forwarded-For": address}
        _, made = await http("POST", cluster.urls[gateway], "/players", headers=headers, json={"name": "小李"})
        return (await purse(Client(cluster.url, made["token"])))[0]

    assert [await cards("192.0.2.1", gateway) for gateway in (0, 1, 0, 1)] == [20, 20, 0, 0]
    assert await cards("192.0.2.2") == 20
    assert await tables_with(cluster, "192.0.2") == set()
    cluster.skip(86400)
    assert await cards("192.0.2.1") == 20
