"""Writes a dump of a store that today's code made, for later releases to open.

    python -m tests.stored.make_store NAME

Add one when the schema or a snapshot's format changes. Never remake one that a release has shipped with.
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import AsyncExitStack, closing
from pathlib import Path

from cluster.store.search import indexing
from deploy.client import Client
from engine.registry import GAMES
from tests.clubs.rig import found
from tests.rooms.rig import Cluster, all_see, closed, match_of, play_into_hand
from tests.support.operating import get, post
from tests.support.playing import play, table

HERE = Path(__file__).parent
BUSINESS = ("/settings", "/reports", "/events?limit=20", "/log", "/log?q=已改名")


async def fill(cluster, stack):
    """Returns what the players know: their tokens, and what they last saw."""

    async def seated(*args, **fields):
        return await stack.enter_async_context(table(cluster.url, *args, **fields))

    finished = await seated(pay="split")
    await play(finished)
    await closed(finished, "finished")
    share = await finished[0].request("POST", f"/matches/{finished[0].state['match']}/share")
    account = await Client(cluster.url).request("POST", "/players", {"name": "阿强"})

    await cluster.start_search_worker()
    review = await finished[0].review(finished[0].state["match"], 1)

    tables = {"lobby": (await seated(people=2, pay="split"), [])}
    await tables["lobby"][0][1].ready()
    for name, game, hand in [*((game, game, 1) for game in GAMES), ("vote", "laomazi", 2)]:
        clients = await seated(game, hands=hand)
        tables[name] = clients, await play_into_hand(clients, hand)
    founded = await found(cluster, spectators=True)
    await founded.club.keep_apart([founded.owner.player_id, founded.members[0].player_id])
    await founded.play_a_match(*founded.members)
    await founded.sit(*founded.members)
    tables["club"] = founded.members, await play_into_hand(founded.members, 1)
    business = await run_a_business(cluster, finished)
    await cluster.database.write(indexing.catch_up, 1000)
    # Last, so that no snapshot holds them.
    for name, (clients, made) in list(tables.items())[1:]:
        made += await play(clients, moves=4)
        if name == "vote":
            await clients[1].send({"t": "dissolve"})
            await clients[2].send({"t": "vote", "vote": 1, "agree": True})
        for client in clients:
            await client.send({"t": "position", "lat": None, "lon": None})
        await all_see(clients, lambda state: state["phase"] == "playing")

    return {
        "made_at": cluster.now(),
        "account": account,
        "business": business,
        "finished": {"token": finished[0].token, "totals": (await match_of(finished[0]))["totals"], **share},
        "review": review,
        "club": {"id": founded.id, "token": founded.owner.token, "report": await founded.club.report()},
        "rooms": {
            name: {"moves": made, "seats": [{"token": each.token, **known(each.state)} for each in clients]}
            for name, (clients, made) in tables.items()
        },
    }


async def run_a_business(cluster, finished):
    reporter, reported, _ = finished
    await post(cluster, "/settings", site_name="茶馆", games={"baifen": {"open": False}}, blocked_words=["坏蛋"])
    await reporter.request("POST", f"/matches/{reporter.state['match']}/report", {"seat": 1, "note": "太慢"})
    await post(cluster, f"/players/{reported.player_id}/name", name="已改名", lock=True)
    link = await post(cluster, "/sign-in", external_id="user-1", name="小芳")
    await post(cluster, f"/players/{(await post(cluster, '/players', name='过客'))['id']}/erase")
    return {"link": link, "shown": {path: await get(cluster, path) for path in BUSINESS}}


def known(state):
    kept = {key: state[key] for key in ("room", "match", "phase", "hand", "you", "ask", "seq", "deal")}
    return {**kept, "cards": state["view"] and state["view"]["hand"], "legal": len(state["legal"])}


async def main(name):
    with tempfile.TemporaryDirectory() as folder:
        async with Cluster(Path(folder)) as cluster, AsyncExitStack() as stack:
            facts = await fill(cluster, stack)
            # While the cluster runs, as a power cut would leave it.
            with closing(sqlite3.connect(f"{folder}/paizhuo.db")) as db:
                db.execute("BEGIN")
                dump = "\n".join(db.iterdump())
    (HERE / f"{name}.sql").write_text(dump + "\n", encoding="utf-8")
    (HERE / f"{name}.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
