"""Seating people, signing in as a browser would, and reading all that is stored."""

import aiohttp
from sqlalchemy import select
from yarl import URL

from cluster.store import schema
from deploy.client import Client
from tests.rooms.rig import all_see


async def seated(cluster, players=None, **terms):
    """Three at a table of one hand, not yet ready."""
    players = players or [await cluster.player(name, index % 2) for index, name in enumerate(("小李", "阿强", "老王"))]
    code = await players[0].create_room("laomazi", **{"hands": 1} | terms)
    for player in players[1:]:
        await player.join(code)
    await all_see(
        players, lambda state: state["room"] == code and all(seat and seat["online"] for seat in state["seats"])
    )
    return players


async def use_link(cluster, link):
    made = await Client(cluster.urls[-1]).request(
        "POST", "/players/sign-in", {"link": link["url"].partition("#link=")[2]}
    )
    return Client(cluster.url, made["token"])


async def authorised(cluster, inside=True, token=None):
    """The body of the finish, once WeChat has sent the browser back."""
    link = token is not None
    begun = await Client(cluster.url, token).request("POST", "/wechat/start", {"inside": inside, "link": link})
    assert begun["url"].endswith("#wechat_redirect")
    async with aiohttp.request("GET", begun["url"], allow_redirects=False) as response:
        back = URL(response.headers["Location"])
    assert str(back.with_query(None)) == f"{cluster.url}/wechat"
    return {**back.query, "proof": begun["proof"], "link": link}


async def finish(cluster, body, token=None):
    return await Client(cluster.urls[-1], token).request("POST", "/wechat/finish", body)


async def through_wechat(cluster, inside=True, token=None):
    return await finish(cluster, await authorised(cluster, inside, token), token)


async def page(cluster, path, **headers):
    """The status, the headers and the bytes."""
    async with aiohttp.request("GET", cluster.url + path, headers=headers) as response:
        return response.status, response.headers, await response.read()


async def tables_with(cluster, *texts):
    def shown(value):
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

    def search(db):
        cells = {name: [shown(cell) for row in db.execute(select(table)) for cell in row] for name, table in tables}
        return {name for name, found in cells.items() if any(text in cell for cell in found for text in texts)}

    tables = schema.metadata.tables.items()
    return await cluster.database.read(search)
