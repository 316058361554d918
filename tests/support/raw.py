"""HTTP and sockets with none of the client's manners: no retries, no checks."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
import orjson


async def call(url, method, path, token=None, headers=None, **body):
    """The status, the answer and the headers."""
    headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
    async with aiohttp.request(method, f"{url}/api/v1{path}", headers=headers, **body) as response:
        return response.status, await response.json(), response.headers


async def refusal(*args, **kwargs):
    """The status and the code, which is None for a success."""
    status, answer, _ = await call(*args, **kwargs)
    return status, answer["error"]["code"] if status >= 400 else None


@asynccontextmanager
async def raw_socket(url, token=None, **options):
    """With a token, it has been welcomed."""
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{url}/api/v1/socket", **options) as socket:
        if token is not None:
            await socket.send_json({"t": "hello", "token": token})
            await next_frame(socket, "welcome")
        yield socket


async def next_frame(socket, kind=None, ack=None):
    async with asyncio.timeout(60):
        while True:
            message = await socket.receive()
            assert message.type is aiohttp.WSMsgType.TEXT, message
            frame = orjson.loads(message.data)
            if kind in (None, frame["t"]) and ack in (None, frame.get("ack")):
                return frame


async def last_words(socket):
    """The code of the last error before the server closed the socket, and the close code."""
    frames = [orjson.loads(message.data) async for message in socket if message.type is aiohttp.WSMsgType.TEXT]
    return [frame["code"] for frame in frames if frame["t"] == "error"][-1], socket.close_code
