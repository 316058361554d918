"""The members who are online and do not play. They have a process of their own, so that reading delays no move."""

import asyncio
import sys

import orjson
from yarl import URL

from cluster.runtime.open_files import allow_many_sockets
from deploy.drills.load.socket import BareSocket


async def enter(url: URL, token: str, club_id: str | None, lost: asyncio.Event) -> None:
    """Without a club the player only stays connected."""
    is_in = asyncio.Event()

    def take(frame: bytes) -> None:
        if frame.startswith(b'{"t":"welcome"'):
            socket.send(orjson.dumps({"t": "hall", "id": "hall", "club": club_id}))
        elif frame.startswith(b'{"t":"hall",'):
            is_in.set()

    socket = BareSocket(url, orjson.dumps({"t": "hello", "token": token}), take, lambda _: lost.set())
    await asyncio.get_running_loop().create_connection(lambda: socket, url.host or "", url.port or 0)
    await is_in.wait()


async def main() -> None:
    """Reads its orders from standard input, prints a line once all are in, and ends if a socket is lost."""
    orders, lost = orjson.loads(sys.stdin.read()), asyncio.Event()
    for token in orders["tokens"]:
        await enter(URL(orders["url"]), token, orders["club"], lost)
    print("in", flush=True)
    await lost.wait()


if __name__ == "__main__":
    allow_many_sockets()
    asyncio.run(main())
