"""A player's client: it keeps its socket up, and sends each command again until it is answered."""

import asyncio
import random
import secrets
import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from types import TracebackType
from typing import Self, TypeVar

import aiohttp
import orjson

from deploy.club_client import Club, changed_hall
from engine.game import Json
from engine.moves import Move
from engine.room.refusals import refusal
from gateway.sockets.deflate import Inflater

T = TypeVar("T")

_FINAL_ERRORS = ("unauthorized", "banned", "replaced")
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.05, 2
_RATE_PAUSE_S = 0.1
_REVIEW_POLL_S = 0.5
_HEARTBEAT_S = 10
_HALL_AGAIN, _WATCH_AGAIN = "hall-again", "watch-again"


class Refused(Exception):
    """The server said no, and nothing has changed."""

    def __init__(self, error: Json, status: int | None = None) -> None:
        super().__init__(f"{error['code']}: {error.get('message_en', error['message'])}")
        self.code: str = error["code"]
        self.status = status
        self.error = error
        """The whole error, with any further keys such as `price` and `balance`."""


class Client:
    """`async with client:` holds the socket. Requests work without it."""

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        on_frame: Callable[[Json], None] | None = None,
        patience_s: float = 60,
        tls: ssl.SSLContext | None = None,
        deflate: bool = False,
    ) -> None:
        self.url, self.token, self.on_frame = url.rstrip("/"), token, on_frame
        self.deflate = deflate
        """Whether its next socket asks for small frames, as the web client does."""
        self.player_id: str | None = None
        self.state: Json | None = None
        """The seat's latest state. The closing state is kept. After a `left` frame it is None."""
        self.invitation: Json | None = None
        """The latest `rematch` frame, while it stands."""
        self.hall: Json | None = None
        """The club whose hall it follows, with `online`."""
        self.watching: Json | None = None
        """The latest `watching` frame. The closing one is kept."""
        self.connections = 0
        """How many times it has been welcomed."""
        self._patience_s, self._tls = patience_s, tls or True
        self._prefix, self._numbers = secrets.token_hex(4), count(1)
        self._unanswered: dict[str, tuple[str, asyncio.Future[Json]]] = {}
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._connection_task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._ended: Exception | None = None

    @classmethod
    async def sign_up(cls, url: str, name: str, tls: ssl.SSLContext | None = None) -> Self:
        client = cls(url, tls=tls)
        player = await client.request("POST", "/players", {"name": name})
        client.player_id, client.token = player["id"], player["token"]
        return client

    async def __aenter__(self) -> Self:
        self._ended = None
        self._connection_task = asyncio.create_task(self._keep_connected())
        try:
            async with asyncio.timeout(self._patience_s):
                await self.wait(lambda: self._socket is not None)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        await self.close()

    async def close(self) -> None:
        if (task := self._connection_task) is not None:
            self._connection_task = None
            self._end(ConnectionError("the client was closed"))
            if self._socket is not None:
                await self._socket.close()
            task.cancel()
            await asyncio.wait([task])

    async def request(self, method: str, path: str, json: object = None) -> Json:
        """`path` is under /api/v1. Repeated with one Idempotency-Key while the server is away or busy."""
        answer: Json = await self._fetch(method, path, json, orjson.loads)
        return answer

    async def download(self, path: str) -> bytes:
        """A file, such as a report's CSV."""
        return await self._fetch("GET", path, None, bytes)

    async def _fetch(self, method: str, path: str, json: object, read: Callable[[bytes], T]) -> T:
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        if self.token is not None:
            headers["Authorization"] = f"Bearer {self.token}"
        url = self.url + "/api/v1" + path.removeprefix("/api/v1")
        async with asyncio.timeout(self._patience_s), aiohttp.ClientSession() as http:
            attempt = 0
            while True:
                with suppress(aiohttp.ClientError, orjson.JSONDecodeError):
                    async with http.request(method, url, json=json, headers=headers, ssl=self._tls) as response:
                        content = await response.read()
                    if response.ok:
                        return read(content)
                    body, brief = orjson.loads(content), response.headers.get("Retry-After") == "1"
                    if body["error"]["code"] != "unavailable" and not brief:
                        raise Refused(body["error"], response.status)
                await _back_off(attempt := attempt + 1)

    async def create_room(self, game: str, **fields: object) -> str:
        """Returns the room's code; with a socket, once its first state has come."""
        before = self.state
        code: str = (await self.request("POST", "/rooms", {"game": game, **fields}))["code"]
        if fields.get("sit") is not False:
            await self._wait_until_seated(code, before)
        return code

    async def practise(self, game: str, level: str = "normal") -> str:
        """As `create_room`, for a free hand against bots of that level."""
        before = self.state
        code: str = (await self.request("POST", "/practice", {"game": game, "level": level}))["code"]
        await self._wait_until_seated(code, before)
        return code

    async def review(self, match: str, hand: int) -> Json:
        """Waits until the review of the player's own moves has been worked out."""
        while True:
            if "decisions" in (answer := await self.request("GET", f"/matches/{match}/hands/{hand}/review")):
                return answer
            await asyncio.sleep(_REVIEW_POLL_S)

    async def hosted_rooms(self) -> list[Json]:
        return list((await self.request("GET", "/me/rooms"))["rooms"])

    async def create_club(self, name: str) -> Club:
        return self.club((await self.request("POST", "/clubs", {"name": name}))["id"])

    def club(self, club_id: str) -> Club:
        return Club(club_id, self.request)

    async def sit(self, club_id: str, preset_id: str, skip: Iterable[str] = ()) -> str:
        """Quick seat, at any table but the matches in `skip`. Returns the room's code."""
        before = self.state
        code: str = (await self.club(club_id).post("/sit", preset=preset_id, skip=list(skip)))["code"]
        await self._wait_until_seated(code, before)
        return code

    async def follow_hall(self, club_id: str | None) -> None:
        """Keeps `hall` up to date, through reconnects. None stops."""
        self.hall = None
        await self.send({"t": "hall", "club": club_id})

    async def watch(self, code: str | None) -> None:
        """Keeps `watching` up to date, through reconnects. None stops."""
        self.watching = None
        await self.send({"t": "watch", "room": code})

    async def set_auto(self, on: bool) -> Json:
        """Hands the seat to auto-play, or takes it back."""
        return await self.send({"t": "auto", "on": on})

    async def join(self, code: str) -> int:
        before = self.state
        seat: int = (await self.request("POST", f"/rooms/{code}/join"))["seat"]
        await self._wait_until_seated(code, before)
        return seat

    async def rematch(self, match: str | None = None, *, bots: bool = False) -> str:
        """Opens or joins the successor of a match, by default the last one. Returns the room's code."""
        before = self.state
        if match is None and before is None:
            raise ValueError("name the match: this client has not been in one")
        path = f"/matches/{match or (before or {})['match']}/rematch"
        code: str = (await self.request("POST", path, {"bots": bots}))["code"]
        await self._wait_until_seated(code, before)
        return code

    async def kick(self, seat: int, code: str | None = None) -> None:
        """As the host, before the start, removes a guest or a bot. The room is by default the player's own."""
        await self.request("POST", f"/rooms/{code or await self._room_code()}/kick", {"seat": seat})

    async def disband(self, code: str | None = None) -> None:
        await self.request("POST", f"/rooms/{code or await self._room_code()}/disband")

    async def ready(self, entropy: str | None = None) -> Json:
        state = await self.until(lambda _: True)
        entropy = secrets.token_hex(8) if entropy is None else entropy
        return await self.send({"t": "ready", "hand": state["hand"], "entropy": entropy})

    async def move(self, move: Move) -> Json:
        """Answers the decision of the latest state."""
        state = await self.until(lambda _: True)
        return await self.send({"t": "move", "hand": state["hand"], "ask": state["ask"], "move": move})

    async def send(self, command: Json) -> Json:
        """The frame that acknowledges it. Raises `Refused`. It waits for as long as the cluster is away."""
        named = {"id": f"{self._prefix}-{next(self._numbers)}", **command}
        if self.state is not None:
            named.setdefault("room", self.state["room"])
        text = orjson.dumps(named).decode()
        while (frame := await self._send_and_wait(named["id"], text))["t"] == "error":
            if frame["code"] != "rate_limited" or named["t"] in ("talk", "position"):
                raise Refused(frame)
            await asyncio.sleep(_RATE_PAUSE_S)
        return frame

    async def until(self, wanted: Callable[[Json], object]) -> Json:
        """The latest state, once it is as wanted."""
        await self.wait(lambda: self.state is not None and wanted(self.state))
        assert self.state is not None
        return self.state

    async def wait(self, done: Callable[[], object]) -> None:
        """Until `done()` is true. It is asked again after each frame."""
        while not done():
            if self._ended is not None:
                raise self._ended
            await self._changed.wait()

    async def _room_code(self) -> str:
        code: str | None = (await self.request("GET", "/me"))["room"]
        if code is None:
            raise Refused(refusal("not_seated").json())
        return code

    async def _wait_until_seated(self, code: str, before: Json | None) -> None:
        # A closed room's code may be given again.
        ended = before["match"] if before is not None and before["phase"] == "closed" else None
        if self._connection_task is not None:
            await self.until(lambda state: state["room"] == code and state["match"] != ended)

    async def _send_and_wait(self, command_id: str, text: str) -> Json:
        if self._connection_task is None or self._ended is not None:
            raise self._ended or ConnectionError("open the socket first, with `async with client:`")
        answered: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._unanswered[command_id] = (text, answered)
        try:
            if self._socket is not None:
                with suppress(aiohttp.ClientError, ConnectionError):
                    await self._socket.send_str(text)
            return await answered
        finally:
            self._unanswered.pop(command_id, None)

    async def _keep_connected(self) -> None:
        attempt = 0
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_connect=5, sock_read=_HEARTBEAT_S)) as http:
            while self._ended is None:
                welcomes = self.connections
                try:
                    url = f"{self.url}/api/v1/socket"
                    async with http.ws_connect(url, heartbeat=_HEARTBEAT_S, ssl=self._tls) as socket:
                        await self._read_socket(socket)
                except (aiohttp.ClientError, ConnectionError, TimeoutError):
                    pass
                except Exception as error:
                    self._end(error)
                finally:
                    self._socket = None
                attempt = 0 if self.connections > welcomes else attempt + 1
                await _back_off(attempt)

    async def _read_socket(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        was_in = self.state["room"] if self.state is not None and self.state["phase"] != "closed" else None
        hello = {"t": "hello", "token": self.token, "room": was_in, "client": self._prefix, "deflate": self.deflate}
        await socket.send_json(hello)
        inflater = Inflater()
        async for message in socket:
            if message.type is aiohttp.WSMsgType.TEXT:
                frame = orjson.loads(message.data)
            elif message.type is aiohttp.WSMsgType.BINARY:
                frame = orjson.loads(inflater.inflated(message.data))
            else:
                continue
            if frame["t"] == "welcome":
                self._socket, self.player_id = socket, frame["player"]
                self.connections += 1
                await self._follow_again(socket)
                for text, _ in list(self._unanswered.values()):
                    await socket.send_str(text)
            self._on_frame_received(frame)

    async def _follow_again(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        """A hall or a table is followed by a socket, and not by its player."""
        if self.hall is not None:
            await socket.send_json({"t": "hall", "id": _HALL_AGAIN, "club": self.hall["id"]})
        if self.watching is not None and self.watching["phase"] != "closed":
            await socket.send_json({"t": "watch", "id": _WATCH_AGAIN, "room": self.watching["room"]})

    def _keep_followed(self, frame: Json) -> None:
        kind, refused = frame["t"], frame.get("ack") if frame["t"] == "error" else None
        if refused in (_HALL_AGAIN, _WATCH_AGAIN) and frame["code"] in ("unavailable", "rate_limited"):
            raise ConnectionError("the next socket will ask again")
        if kind == "hall":
            self.hall = frame["club"] and {**frame["club"], "online": frame["online"]}
        elif kind == "hall_changes" and self.hall is not None:
            self.hall = changed_hall(self.hall, frame)
        elif kind == "hall_closed" or refused == _HALL_AGAIN:
            self.hall = None
        elif kind in ("watching", "watch_ended") or refused == _WATCH_AGAIN:
            self.watching = frame if kind == "watching" else None

    def _on_frame_received(self, frame: Json) -> None:
        self._keep_followed(frame)
        if frame["t"] == "rematch":
            self.invitation = frame if frame["room"] is not None else None
        elif frame["t"] == "welcome" or frame.get("phase") == "waiting":
            self.invitation = None
        if frame["t"] in ("state", "left"):
            self.state = frame if frame["t"] == "state" else None
        elif frame["t"] == "error" and frame["code"] in _FINAL_ERRORS:
            self._end(Refused(frame))
        if self.on_frame is not None:
            self.on_frame(frame)
        if (waiting := self._unanswered.get(frame.get("ack", ""))) and not waiting[1].done():
            waiting[1].set_result(frame)
        self._wake()

    def _end(self, why: Exception) -> None:
        self._ended = self._ended or why
        for _, answered in self._unanswered.values():
            if not answered.done():
                answered.set_exception(why)
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


async def _back_off(attempt: int) -> None:
    await asyncio.sleep(min(_LONGEST_PAUSE_S, _FIRST_PAUSE_S * 2 ** min(attempt, 10)) * random.uniform(0.5, 1))
