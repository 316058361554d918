"""Recording players on real sockets, and an operator who tops up their cards."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from copy import deepcopy
from itertools import count
from random import Random
from typing import NamedTuple

import aiohttp
import orjson

from deploy.drills.checks.board import Board
from deploy.drills.checks.player import Reconnect, RecordingPlayer, Send
from deploy.drills.checks.recording import Recording, fetch_account
from deploy.drills.checks.reports import hall_difference
from deploy.drills.checks.requests import HttpRequest
from deploy.drills.checks.violation import Violation
from deploy.errors import CommandError
from engine.game import Json

_PING_S = 3
"""The time between pings. A socket is given up if the pong takes more than half of this."""
_ATTEMPT_S = 3
_RETRY_S = 0.1
_STARTING_CARDS = (0, 3, 10, 30, 30)
_CLUB_OWNERS_CARDS = 500
_HALL_S = 30
"""A gateway that missed word of a change needs a third of this to read the whole club again."""


class Wait(NamedTuple):
    """A time for which a player had no answer, or no socket."""

    began_at: float
    ended_at: float


class Api:
    def __init__(self, url: str, http: aiohttp.ClientSession) -> None:
        self.url, self.http = f"{url}/api/v1", http
        self.errors: list[str] = []

    async def call(self, token: str, path: str, key: str | None = None, body: object = None) -> tuple[int, Json]:
        """A GET, or with a key a POST, repeated until its answer is final."""
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        while True:
            with suppress(aiohttp.ClientError, OSError):
                async with (
                    asyncio.timeout(_ATTEMPT_S),
                    self.http.request("POST" if key else "GET", self.url + path, json=body, headers=headers) as answer,
                ):
                    if answer.status < 500 and answer.status != 429:
                        return answer.status, orjson.loads(await answer.read())
                    if answer.status not in (429, 503):
                        self.errors.append(f"{path} answered {answer.status}")
            await asyncio.sleep(_RETRY_S)

    async def call_ok(self, token: str, path: str, key: str | None = None, body: object = None) -> Json:
        status, answer = await self.call(token, path, key, body)
        if status != 200:
            raise CommandError(f"{path} was refused as {answer['error']['code']}")
        return answer


class PlayerDriver:
    """Does the I/O of one recording player: its socket and its HTTP requests."""

    def __init__(self, api: Api, player: RecordingPlayer, token: str, rng: Random, think_s: float) -> None:
        self.player, self.token = player, token
        self.waits: list[Wait] = []
        self.waiting_since: float | None = None
        self._api, self._rng, self._think_s = api, rng, think_s
        self._away = False

    async def run(self) -> None:
        async with asyncio.TaskGroup() as requests:
            while True:
                away_s, self._away = None, False
                self._note_wait()
                with suppress(aiohttp.ClientError, OSError):
                    away_s = await self._connect(requests)
                if away_s is None:
                    self.player.dropped(time.time())
                self._away = away_s is not None
                self._note_wait()
                await asyncio.sleep(_RETRY_S if away_s is None else away_s)

    async def _connect(self, requests: asyncio.TaskGroup) -> float | None:
        """Returns how long the player wants to stay away, or None if the socket was lost."""
        async with asyncio.timeout(_ATTEMPT_S):
            timeout = aiohttp.ClientWSTimeout(ws_close=_RETRY_S)
            socket = await self._api.http.ws_connect(f"{self._api.url}/socket", heartbeat=_PING_S, timeout=timeout)
        reading = asyncio.create_task(self._read(socket))
        try:
            await socket.send_json(self.player.hello(time.time(), self.token))
            while not (await asyncio.wait([reading], timeout=self._think_s * self._rng.uniform(0.5, 1.5)))[0]:
                action = self.player.act(time.time())
                if isinstance(action, Reconnect):
                    return action.away_s
                self._note_wait()
                if isinstance(action, HttpRequest):
                    requests.create_task(self._request(action))
                elif isinstance(action, Send):
                    for command in action.commands:
                        await socket.send_json(command)
            reading.result()
            return None
        finally:
            reading.cancel()
            await socket.close()

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        with suppress(aiohttp.ClientError, OSError):
            async for message in socket:
                if message.type is aiohttp.WSMsgType.TEXT:
                    for command in self.player.receive(time.time(), message.data.encode()):
                        await socket.send_json(command)
                    self._note_wait()

    async def _request(self, request: HttpRequest) -> None:
        status, body = await self._api.call(self.token, request.path, request.key, request.body)
        self.player.answered(time.time(), status, body)
        self._note_wait()

    def _note_wait(self) -> None:
        waiting = not self._away and (self.player.waiting or not self.player.welcomed)
        if waiting and self.waiting_since is None:
            self.waiting_since = time.time()
        elif not waiting and self.waiting_since is not None:
            self.waits.append(Wait(self.waiting_since, time.time()))
            self.waiting_since = None


class PlayerPool:
    def __init__(self, api: Api, admin_token: str, rng: Random, board: Board) -> None:
        self.drivers: list[PlayerDriver] = []
        self._api, self._admin_token, self._rng = api, admin_token, rng
        self._board = board
        self._ending = self._granting = False

    @property
    def records(self) -> list[Recording]:
        return [driver.player.record for driver in self.drivers]

    @property
    def moves(self) -> int:
        return sum(driver.player.moves for driver in self.drivers)

    @property
    def done(self) -> bool:
        return not self._granting and all(driver.player.done for driver in self.drivers)

    @property
    def violations(self) -> list[Violation]:
        return [Violation("progress", error) for error in dict.fromkeys(self._api.errors)]

    def is_waiting_since(self, moment: float) -> bool:
        return any((driver.waiting_since or moment) < moment for driver in self.drivers)

    def longest_wait_s(self, start: float, end: float) -> float:
        """The longest of the waits that began or went on between these times, counted from `start`."""
        waits = [wait for driver in self.drivers for wait in driver.waits]
        waits += [Wait(driver.waiting_since, time.time()) for driver in self.drivers if driver.waiting_since]
        return max([0, *(ended_at - max(began_at, start) for began_at, ended_at in waits if began_at < end)])

    async def add_player(self, think_s: float) -> PlayerDriver:
        number, manages = len(self.drivers) + 1, not self.drivers
        cards = _CLUB_OWNERS_CARDS if manages else self._rng.choice(_STARTING_CARDS)
        body = {"name": f"玩家{number}", "cards": cards}
        made = await self._api.call_ok(self._admin_token, "/admin/players", f"player-{number}", body)
        player = RecordingPlayer(made["id"], cards, Random(self._rng.random()), self._board, manages)
        self.drivers.append(PlayerDriver(self._api, player, made["token"], Random(self._rng.random()), think_s))
        return self.drivers[-1]

    async def top_up(self, every_s: float) -> None:
        for number in count(1):
            await asyncio.sleep(every_s)
            if self._ending:
                return
            record, amount, self._granting = self._rng.choice(self.records), self._rng.randint(1, 4), True
            path, body = f"/admin/players/{record.player}/cards", {"amount": amount, "reason": "drill"}
            await self._api.call_ok(self._admin_token, path, f"grant-{number}", body)
            record.granted.append(amount)
            self._granting = False

    def wind_down(self) -> None:
        self._ending = True
        for driver in self.drivers:
            driver.player.wind_down()

    async def read_accounts(self) -> None:
        async def read(driver: PlayerDriver) -> None:
            account = await fetch_account(lambda path: self._api.call_ok(driver.token, path), time.time())
            onlooker, club = driver.player.onlooker, account.club.shown if account.club else None
            while hall_difference(onlooker.hall, club) and time.monotonic() < give_up_at:  # noqa: ASYNC110
                await asyncio.sleep(_RETRY_S)
            account.hall, driver.player.record.account = deepcopy(onlooker.hall), account

        give_up_at = time.monotonic() + _HALL_S
        for driver in self.drivers:
            await read(driver)


@asynccontextmanager
async def playing(
    url: str, admin_token: str, rng: Random, players: int, think_s: float = 0.1, board: Board | None = None
) -> AsyncIterator[PlayerPool]:
    """Starts the players, who play until the block ends."""
    # One connection per request, so that each request may reach any gateway.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as http:
        pool = PlayerPool(Api(url, http), admin_token, rng, board or Board())
        drivers = [await pool.add_player(think_s) for _ in range(players)]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(driver.run()) for driver in drivers]
            tasks.append(group.create_task(pool.top_up(5 * think_s)))
            yield pool
            for task in tasks:
                task.cancel()
