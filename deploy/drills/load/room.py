"""One room of the driver, with at most one move in flight."""

import asyncio
import re
from collections import Counter, deque
from dataclasses import dataclass, field
from functools import partial
from random import Random
from time import perf_counter

import orjson
from yarl import URL

from cluster.runtime.tasks import Tasks
from deploy.drills.load.http import HttpClient
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.socket import BareSocket, connect_from
from deploy.drills.random_play import random_move
from engine.game import Json

_SEQ = re.compile(rb'"seq":(\d+),"ask":\d+,"legal":\[\]')
_RETRY_S = 0.2
PLENTY_OF_CARDS = 10**6
"""For a cluster that is thrown away afterwards."""


@dataclass
class LoadStats:
    """Counts over all rooms."""

    moves: int = 0
    hands: int = 0
    rooms_closed: int = 0
    waits_s: list[float] = field(default_factory=list)
    """For each move, the time from when it was due until every seat had seen it."""
    longest_ack_wait_s: float = 0
    """The longest time from when a move was due until it was acknowledged."""
    errors: Counter[str] = field(default_factory=Counter)
    """Refusals by their code, and failures of sockets and requests."""
    refusals: Counter[str] = field(default_factory=Counter)
    sockets_lost: int = 0
    closed_loop: bool = False


@dataclass(slots=True, eq=False)
class _Seat:
    token: str
    socket: BareSocket | None = None
    seq: int = -1
    """Negative until this socket has had the room's state."""
    to_move: Json | None = None
    readied_hand: int = 0
    unanswered: bytes | None = None


class RoomDriver:
    def __init__(self, number: int, plan: LoadPlan, url: URL, http: HttpClient, stats: LoadStats, tasks: Tasks) -> None:
        self._plan, self._url, self._http, self._stats, self._tasks = plan, url, http, stats, tasks
        self._game, self._rng = plan.games[number % len(plan.games)], Random(number)
        self._number = number
        self._seats: list[_Seat] = []
        self._commands = 0
        self._code = self._host_id = ""
        self._due: deque[float] = deque()
        self._move_due_at: float | None = None
        self._mover: _Seat | None = None
        self._answered_ask = -1
        self._overtaken_by: Json | None = None
        """The mover's newer state, if another seat's claim has settled the question that it is answering."""
        self._unseen: list[_Seat] = []
        """The seats that have yet to get a frame of the move under way."""
        self._present = asyncio.Event()
        self.served_until = 0.0
        """When the latest acknowledged move was due."""

    @property
    def idle(self) -> bool:
        return self._move_due_at is None and not self._due

    async def open(self, players: list[Json] | None = None) -> float:
        """Returns the time from creating the room until all seats have their first view."""
        cards = 0 if self._plan.leaves_rooms else PLENTY_OF_CARDS
        players = players or [await self._http.new_player(cards) for _ in range(self._plan.seats(self._number))]
        self._seats, self._host_id = [_Seat(player["token"]) for player in players], players[0]["id"]
        await self._get_cards()
        began_at = perf_counter()
        await self._create_and_join()
        await self.connect()
        return perf_counter() - began_at

    async def connect(self) -> None:
        """Until every seat has the room's state."""
        self._present.clear()
        for seat in self._seats:
            self._tasks.spawn(self._connect(seat))
        await self._present.wait()

    def disconnect(self) -> None:
        for seat in self._seats:
            if seat.socket is not None:
                seat.socket.drop()
            seat.socket, seat.seq = None, -1

    async def leave(self) -> None:
        """For a cluster that stays: the operator ends the room, free of charge, and takes back its cards."""
        self.disconnect()
        if self._host_id:
            await self._http.clear_up_after(self._host_id)

    def move_is_due(self, due_at: float) -> None:
        if self._plan.catches_up or self.idle:
            self._due.append(due_at)
        self.move_if_due()

    def move_if_due(self) -> None:
        if self._move_due_at is not None or not (self._due or self._stats.closed_loop):
            return
        for seat in self._seats:
            if (state := seat.to_move) is not None and seat.socket is not None:
                self._move_due_at = self._due.popleft() if self._due else perf_counter()
                self._mover, self._unseen, seat.to_move = seat, self._seats.copy(), None
                self._answered_ask, self._overtaken_by = state["ask"], None
                move = random_move(self._rng, state["legal"], state["view"])
                self._send(seat, {"t": "move", "hand": state["hand"], "ask": state["ask"], "move": move})
                return

    async def _create_and_join(self) -> None:
        if self._plan.seating is not None:
            made = await self._plan.seating([seat.token for seat in self._seats])
            self._code = made["code"]
            return
        owner, *guests = self._seats
        made = await self._http.post("/rooms", owner.token, {"game": self._game.id, "hands": self._plan.hands})
        self._code = made["code"]
        for guest in guests:
            await self._http.post(f"/rooms/{self._code}/join", guest.token)

    async def _get_cards(self) -> None:
        if self._plan.leaves_rooms:
            await self._http.grant_for_room(self._host_id, self._game.id, self._plan.hands, len(self._seats))

    async def _play_again(self) -> None:
        await self._get_cards()
        await self._create_and_join()
        if self._plan.new_sockets:
            self.disconnect()
            await self.connect()

    async def _connect(self, seat: _Seat, after_s: float = 0) -> None:
        hello = orjson.dumps({"t": "hello", "token": seat.token} | ({"deflate": True} if self._plan.deflate else {}))
        make = partial(BareSocket, self._url, hello, partial(self._take, seat), partial(self._lost, seat))
        await asyncio.sleep(after_s)
        loop, url = asyncio.get_running_loop(), self._url
        try:
            if self._plan.source is None:
                connecting = loop.create_connection(
                    make, url.host or "", url.port or 0, ssl=url.scheme == "https" or None
                )
            else:
                connecting = loop.create_connection(make, sock=await connect_from(self._plan.source, url))
            _, seat.socket = await connecting
        except OSError as error:
            self._lost(seat, f"connect_{type(error).__name__}")

    def _lost(self, seat: _Seat, why: str) -> None:
        self._stats.errors[why] += 1
        self._stats.sockets_lost += seat.socket is not None
        seat.socket, seat.seq = None, -1
        self._tasks.spawn(self._connect(seat, self._rng.uniform(_RETRY_S, 5 * _RETRY_S)))

    def _send(self, seat: _Seat, command: Json) -> None:
        self._commands += 1
        command["id"], command["room"] = str(self._commands), self._code
        seat.unanswered = orjson.dumps(command)
        self._send_unanswered(seat)

    @staticmethod
    def _send_unanswered(seat: _Seat) -> None:
        if seat.socket is not None and seat.unanswered is not None:
            seat.socket.send(seat.unanswered)

    def _take(self, seat: _Seat, raw: bytes) -> None:
        # A seat that only watches a hand needs no more of its frame than the number.
        if seat.unanswered is None and b'"phase":"playing"' in raw and (watching := _SEQ.search(raw)):
            seat.to_move = None
            self._saw(seat, int(watching[1]))
            return
        frame = orjson.loads(raw)
        if frame["t"] == "state":
            self._take_state(seat, frame)
        elif frame["t"] == "welcome":
            self._send_unanswered(seat)
        elif frame["t"] == "error":
            self._take_error(seat, frame)

    def _take_state(self, seat: _Seat, state: Json) -> None:
        if "ack" in state and seat.unanswered is not None and b'"id":"%b"' % state["ack"].encode() in seat.unanswered:
            seat.unanswered = None
            if seat is self._mover:
                self._mover = None
                self._note_ack()
                if all("to" in event for event in state["events"]):
                    self._unseen = []
        if seat is self._mover and state["ask"] != self._answered_ask:
            self._overtaken_by = state
        seat.to_move = state if state["legal"] and seat is not self._mover else None
        phase = state["phase"]
        if phase != "playing":
            self._between_hands(seat, state)
        self._saw(seat, state["seq"])
        if phase == "closed":
            seat.seq, seat.readied_hand = -1, 0

    def _note_ack(self) -> None:
        assert self._move_due_at is not None
        self.served_until = self._move_due_at
        self._stats.longest_ack_wait_s = max(self._stats.longest_ack_wait_s, perf_counter() - self._move_due_at)

    def _between_hands(self, seat: _Seat, state: Json) -> None:
        if state["phase"] == "closed":
            if seat is self._seats[0] and state["room"] == self._code:
                self._code = ""
                self._stats.hands += 1
                self._stats.rooms_closed += 1
                self._tasks.spawn(self._play_again())
        elif seat.readied_hand != state["hand"] and seat.unanswered is None and None not in state["seats"]:
            self._stats.hands += seat is self._seats[0] and state["hand"] > 1
            seat.readied_hand = state["hand"]
            self._send(seat, {"t": "ready", "hand": state["hand"], "entropy": f"{self._rng.getrandbits(64):x}"})

    def _take_error(self, seat: _Seat, error: Json) -> None:
        if error["code"] == "stale" and seat is self._mover and self._overtaken_by is not None:
            self._move_again(seat, self._overtaken_by)
            return
        self._stats.errors[error["code"]] += 1
        self._stats.refusals[error["code"]] += 1
        if error["code"] == "rate_limited":
            asyncio.get_running_loop().call_later(_RETRY_S, self._send_unanswered, seat)
        elif "ack" in error:
            seat.unanswered = None
            if seat is self._mover:
                self._mover = self._move_due_at = None
                self.move_if_due()

    def _move_again(self, seat: _Seat, state: Json) -> None:
        """Losing that race is no error. The room's move is still due."""
        if self._move_due_at is not None:
            self._due.appendleft(self._move_due_at)
        seat.unanswered = self._mover = self._move_due_at = None
        self._take_state(seat, state)

    def _saw(self, seat: _Seat, seq: int) -> None:
        is_first, is_news, seat.seq = seat.seq < 0, seq > seat.seq, seq
        if is_first and all(each.seq >= 0 for each in self._seats):
            self._present.set()
        if self._move_due_at is not None:
            if is_news and seat in self._unseen:
                self._unseen.remove(seat)
            if self._mover is not None or self._unseen:
                return
            self._stats.moves += 1
            self._stats.waits_s.append(perf_counter() - self._move_due_at)
            self._move_due_at = None
        self.move_if_due()
