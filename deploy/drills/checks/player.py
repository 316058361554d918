"""A recording client without I/O. Its driver passes in what arrives, and carries out what `act` returns."""

from collections import deque
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Literal

import orjson

from deploy.drills.checks import policy
from deploy.drills.checks.recording import RecordedEntry, Recording
from engine.game import Json

_OLD_COMMANDS_KEPT = 16
_STALL_S = 2.5

Invitations = dict[str, str]
"""The codes of rooms with a free seat, each with its match. All players of a run share one of these."""


@dataclass(frozen=True)
class Send:
    commands: list[Json]


@dataclass(frozen=True)
class HttpRequest:
    """`POST path` under this Idempotency-Key, to be repeated until it gets a 200 or a 4xx other than 429."""

    key: str
    setup: Json | None = None
    """To create a room. Otherwise it does `verb` to the room `code`, or asks for the rematch of `match`."""
    code: str | None = None
    match: str | None = None
    verb: Literal["join", "kick", "disband", "rematch"] = "join"
    fields: Json | None = None

    @property
    def path(self) -> str:
        if self.setup is not None:
            return "/rooms"
        return f"/matches/{self.match}/rematch" if self.verb == "rematch" else f"/rooms/{self.code}/{self.verb}"

    @property
    def body(self) -> Json:
        return self.setup or self.fields or {}


@dataclass(frozen=True)
class Reconnect:
    """Close the socket, read no more from it, and open another after this long."""

    away_s: float


class RecordingPlayer:
    def __init__(self, player_id: str, cards: int, rng: Random, invitations: Invitations, long_away_s: float = 4):
        """`long_away_s` should be over `lobby_grace_s`, for some guests to lose their seats."""
        self.record = Recording(player_id, [cards])
        self.state: Json | None = None
        """The latest state of the open room that it sits in."""
        self.welcomed = False
        self.moves = 0
        self._rng, self._invitations, self._long_away_s = rng, invitations, long_away_s
        self._numbers = count(1)
        self._unanswered: dict[str, Json] = {}
        self._throttled = False
        self._acknowledged: deque[Json] = deque(maxlen=_OLD_COMMANDS_KEPT)
        self._request: HttpRequest | None = None
        self._shown_since_request: set[str] = set()
        self._awaited_room: str | None = None
        self._stalls_until = 0.0
        self._ended_match: str | None = None
        """One that it may ask to play again."""
        self._moves_at_wind_down: int | None = None

    def hello(self, now: float, token: str) -> Json:
        """The first frame for a new socket."""
        self.welcomed = False
        self.record.add(now, "opened", {})
        was_in = self._awaited_room or (self.state and self.state["room"])
        return {"t": "hello", "token": token, "room": was_in, "client": "recorder"}

    def dropped(self, now: float) -> None:
        """The socket was lost against the player's will."""
        self.welcomed = False
        self.record.add(now, "dropped", {})

    def receive(self, now: float, text: bytes) -> list[Json]:
        """Returns the commands to send again at once."""
        self.record.entries.append(RecordedEntry(now, "frame", text))
        frame = orjson.loads(text)
        if frame["t"] == "welcome":
            self.welcomed = True
            return self._send(now, list(self._unanswered.values())).commands
        if frame["t"] in ("state", "left"):
            self._show(frame)
        elif frame["t"] == "rematch":
            self._ended_match = frame["match"]
        if frame.get("code") == "rate_limited":
            self._throttled = True
        elif (command := self._unanswered.pop(frame.get("ack"), None)) and frame["t"] != "error":
            self._acknowledged.append(command)
            self.moves += command["t"] == "move"
        return []

    def answered(self, now: float, status: int, body: Json) -> None:
        """The final answer to the request under way."""
        request, self._request = self._request, None
        assert request is not None
        self.record.add(now, "answer", {"key": request.key, "status": status, "body": body})
        if request.verb in ("kick", "disband"):
            return
        if status != 200:
            if request.code is not None and body["error"]["code"] in ("room_full", "room_not_found"):
                self._invitations.pop(request.code, None)
        elif (code := request.code or body["code"]) not in self._shown_since_request:
            self._awaited_room = code

    def act(self, now: float) -> Send | HttpRequest | Reconnect | None:
        """To be called five to ten times a second."""
        rng, ending = self._rng, self._moves_at_wind_down is not None
        if not self.welcomed:
            return None
        if self._throttled:
            self._throttled = False
            return self._send(now, list(self._unanswered.values()))
        # No random reconnects while winding down, since one could cure a stuck socket and so hide it.
        if not ending and rng.random() < 0.004:
            self.welcomed = False
            return Reconnect(self._long_away_s if rng.random() < 0.05 else 0)
        if self._unanswered or self._awaited_room is not None:
            return None
        if not ending and self._acknowledged and rng.random() < 0.01:
            return self._send(now, [rng.choice(self._acknowledged)])
        if self.state is not None:
            return (None if ending else self._host(now, self.state)) or self._play(now, self.state, ending)
        return None if ending or self._request is not None else self._find_room(now)

    def wind_down(self) -> None:
        """Enter no more rooms. In a started one, make one more move and then have it dissolved."""
        self._moves_at_wind_down = self.moves

    @property
    def waiting(self) -> bool:
        """Whether it waits for an answer, or for the first frame of a seat that it was granted."""
        return bool(self._unanswered or self._request or self._awaited_room)

    @property
    def done(self) -> bool:
        return self._moves_at_wind_down is not None and self.state is None and not self.waiting

    def _show(self, frame: Json) -> None:
        code = frame["room"]
        if frame.get("reason") != "left":
            self._shown_since_request.add(code)
            self._awaited_room = None if code == self._awaited_room else self._awaited_room
        if frame["t"] == "state" and frame["phase"] != "closed":
            self.state = frame
        elif self.state is not None and self.state["room"] == code:
            self.state = None
        if frame.get("reason") in ("finished", "dissolved"):
            self._ended_match = frame["match"]
        if frame["t"] == "state" and frame["you"] == 0:
            if frame["phase"] == "waiting" and None in frame["seats"]:
                self._invitations[code] = frame["match"]
            else:
                self._invitations.pop(code, None)

    def _play(self, now: float, state: Json, ending: bool) -> Send | None:
        may_dissolve = self._moves_at_wind_down != self.moves
        if state["legal"] and self._rng.random() < 0.01:
            self._stalls_until = now + _STALL_S
        stalling = now < self._stalls_until and not ending
        command = policy.choose_command(self._rng, state, ending=ending, may_dissolve=may_dissolve, stalling=stalling)
        if command is None:
            return None
        commands = [command]
        if command["t"] == "move" and self._rng.random() < 0.03:
            # A second tap on the same decision: one of the two must be refused.
            commands.append(policy.choose_move(self._rng, state))
        for each in commands:
            each["id"] = f"c{next(self._numbers)}"
            self._unanswered[each["id"]] = each
        return self._send(now, commands)

    def _host(self, now: float, state: Json) -> HttpRequest | None:
        if self._request is not None or (chosen := policy.choose_hosting(self._rng, state)) is None:
            return None
        verb, fields = chosen
        return self._ask(now, HttpRequest(f"r{next(self._numbers)}", None, state["room"], state["match"], verb, fields))

    def _find_room(self, now: float) -> HttpRequest | None:
        rng = self._rng
        if self._ended_match is not None and rng.random() < 0.4:
            fields = {"bots": rng.random() < 0.7}
            request = HttpRequest(f"r{next(self._numbers)}", match=self._ended_match, verb="rematch", fields=fields)
            self._ended_match = None
        elif self._invitations and rng.random() < 0.4:
            code, match = rng.choice(list(self._invitations.items()))
            request = HttpRequest(f"r{next(self._numbers)}", code=code, match=match)
        elif rng.random() < 0.08:
            request = HttpRequest(f"r{next(self._numbers)}", setup=policy.choose_setup(rng))
        else:
            return None
        return self._ask(now, request)

    def _ask(self, now: float, request: HttpRequest) -> HttpRequest:
        self._request, self._shown_since_request = request, set()
        self.record.add(now, "request", vars(request))
        return request

    def _send(self, now: float, commands: list[Json]) -> Send:
        for command in commands:
            self.record.add(now, "sent", command)
        return Send(commands)
