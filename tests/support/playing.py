"""Tables of clients that play by the games' own bots."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from deploy.client import Client, Refused
from engine.registry import GAMES

NAMES = ("阿强", "小芳", "老王", "Mei 🀄")


@asynccontextmanager
async def table(url, game="laomazi", hands=1, people=None, **fields):
    """Clients who are signed up, connected and seated, but not ready. `url` may be a list, to be used in turn."""
    urls = [url] if isinstance(url, str) else url
    async with AsyncExitStack() as stack:

        async def connected(index):
            return await stack.enter_async_context(await Client.sign_up(urls[index % len(urls)], NAMES[index]))

        clients = [await connected(0)]
        code = await clients[0].create_room(game, hands=hands, **fields)
        for index in range(1, people or len(clients[0].state["seats"])):
            clients.append(await connected(index))
            await clients[-1].join(code)
        for client in clients:
            await client.until(
                lambda state: sum(bool(seat and seat["online"]) for seat in state["seats"]) == len(clients)
            )
        yield clients


def wants_ready(state):
    return state["phase"] in ("waiting", "between") and not state["seats"][state["you"]]["ready"]


def choose(state, stalling):
    """A bot can win a hand of 捉老麻子 in two moves, so a counted few shed as little as they may."""
    if stalling and state["game"] == "laomazi":
        return min(state["legal"], key=lambda move: len(move.get("cards", ())))
    return GAMES[state["game"]].bot(state["view"], state["legal"])


async def play(clients, moves=None, until=None):
    """Ready up and play until the room closes, `moves` are acknowledged, or a seat's state satisfies `until`.

    Returns the acknowledged moves as a record writes them. One command is under way at a time, so they are in order.
    """
    made = []

    def over(state):
        return until is not None and until(state)

    def to_act(state):
        return state["legal"] or wants_ready(state) or over(state)

    while moves is None or len(made) < moves:
        client = await first_of(clients, to_act)
        if client is None or over(state := client.state):
            break
        try:
            if state["legal"]:
                move = choose(state, stalling=moves is not None)
                await client.move(move)
                made.append({"seat": state["you"], **move})
            else:
                await client.ready()
        except Refused as refused:
            # Another seat's stronger claim, or the end of the room, got there first.
            if refused.code != "stale":
                raise
    return made


async def first_of(clients, wanted):
    """The first client whose state is as wanted, or None once the room has closed for all."""
    while open_ones := [client for client in clients if client.state["phase"] != "closed"]:
        for client in open_ones:
            if wanted(client.state):
                return client
        waits = [
            asyncio.ensure_future(client.until(lambda state: state["phase"] == "closed" or wanted(state)))
            for client in open_ones
        ]
        try:
            done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        for wait in done:
            wait.result()
    return None


async def stored_moves(client):
    """Every move of the finished hands of the client's latest match."""
    match = await client.request("GET", f"/matches/{client.state['match']}")
    return [move for hand in match["hands"] for move in hand["moves"]]
