"""A match that something happens to in mid-hand."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from deploy.client import Client
from tests.support.playing import NAMES, play, stored_moves


class Match:
    """Three moves into its first hand."""

    def __init__(self, clients):
        self.clients = clients
        self.moves = []
        self._seqs = [[] for _ in clients]
        for client, seqs in zip(clients, self._seqs, strict=True):
            client.on_frame = lambda frame, seqs=seqs: seqs.append(frame["seq"]) if frame["t"] == "state" else None

    async def begin(self):
        await play(self.clients, until=lambda state: state["phase"] == "playing")
        states = [await client.until(lambda state: state["phase"] == "playing") for client in self.clients]
        self._dealt = [sorted(state["view"]["hand"]) for state in states]
        self._commitment = states[0]["deal"]["commitment"]
        await self.play(3)

    async def play(self, moves=None):
        self.moves += await asyncio.wait_for(play(self.clients, moves), 120)

    async def finish(self):
        """Plays to the end. The stored hand must be the one that was dealt, with exactly the acknowledged moves."""
        await self.play()
        assert [client.state["reason"] for client in self.clients] == ["finished"] * len(self.clients)
        assert await stored_moves(self.clients[0]) == self.moves
        stored = await self.clients[0].request("GET", f"/matches/{self.clients[0].state['match']}")
        assert stored["hands"][0]["commitment"] == self._commitment
        assert [sorted(hand) for hand in stored["hands"][0]["deal"]["hands"]] == self._dealt
        assert stored["totals"] == [seat["score"] for seat in self.clients[0].state["seats"]]
        assert all(seqs == sorted(seqs) for seqs in self._seqs)
        return stored


@asynccontextmanager
async def match_in_play(url, hands=2, tls=None):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(await Client.sign_up(url, name, tls)) for name in NAMES[:3]]
        code = await clients[0].create_room("laomazi", hands=hands)
        for guest in clients[1:]:
            await guest.join(code)
        match = Match(clients)
        await match.begin()
        yield match
