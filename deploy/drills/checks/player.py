"""A recording client without I/O. Its driver passes in what arrives, and carries out what `act` returns."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import count
from random import Random

import orjson

from deploy.drills.checks import policy
from deploy.drills.checks.board import Board
from deploy.drills.checks.manager import ClubManager
from deploy.drills.checks.onlooker import Onlooker
from deploy.drills.checks.recording import RecordedEntry, Recording
from deploy.drills.checks.requests import HttpRequest
from engine.game import Json

_OLD_COMMANDS_KEPT = 16
_STALL_S = 2.5


@dataclass(frozen=True)
class Send:
    commands: list[Json]


@dataclass(frozen=True)
class Reconnect:
    """Close the socket, read no more from it, and open another after this long."""

    away_s: float


class RecordingPlayer:
    def __init__(
        self, player_id: str, cards: int, rng: Random, board: Board, manages: bool = False, long_away_s: float = 4
    ):
        """`long_away_s` should be over `lobby_grace_s`, for some guests to lose their seats."""
        self.record = Recording(player_id, [cards])
        self.state: Json | None = None
        """The latest state of the open room that it sits in."""
        self.welcomed = False
        self.moves = 0
        self.onlooker = Onlooker(rng, board)
        self._manager = ClubManager(rng, board) if manages and board.club_share else None
        self._rng, self._board, self._long_away_s = rng, board, long_away_s
        self._hosted: dict[str, str] = {}
        """The rooms that it opened for others and that may not have started, by code, each with its match."""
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
        self.onlooker.start_afresh()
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
        self.onlooker.receive(frame)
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
        if self._manager is not None:
            self._manager.answered(request, status, body)
        if status != 200:
            self._take_refusal(request, body["error"]["code"])
        elif request.asks_for_a_seat:
            if (code := request.code or body["code"]) not in self._shown_since_request:
                self._awaited_room = code
        elif request.verb == "create":
            self._hosted[body["code"]] = self._board.invitations[body["code"]] = body["match"]
        elif request.verb == "apply" and body["role"] == "applicant":
            self._board.applicants[self.record.player] = None

    def follow_hall(self, now: float) -> Send | None:
        """What a client does by itself, even while its player does nothing."""
        command = self.onlooker.follow_hall() if self.welcomed else None
        return None if command is None else self._send(now, [command])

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
        if (following := self.follow_hall(now)) is not None:
            return following
        if self._request is None and self._awaited_room is None and (errand := self._errand(ending)) is not None:
            return self._ask(now, errand)
        if self._unanswered or self._awaited_room is not None:
            return None
        if not ending and self._acknowledged and rng.random() < 0.01:
            return self._send(now, [rng.choice(self._acknowledged)])
        if self.state is not None:
            return self._play(now, self.state, ending)
        if ending or self._request is not None:
            return None
        if (watch := self.onlooker.choose_table()) is not None:
            return self._send(now, [watch])
        if self.onlooker.is_watching and rng.random() < 0.9:
            return None
        request = self._find_room()
        return None if request is None else self._ask(now, request)

    def wind_down(self) -> None:
        """Enter no more rooms. In a started one, make one more move and then have it dissolved."""
        self._moves_at_wind_down = self.moves

    @property
    def waiting(self) -> bool:
        """Whether it waits for an answer, or for the first frame of a seat that it was granted."""
        return bool(self._unanswered or self._request or self._awaited_room)

    @property
    def done(self) -> bool:
        return self._moves_at_wind_down is not None and self.state is None and not (self.waiting or self._hosted)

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
        if frame["t"] == "state":
            self._board.post(frame)

    def _take_refusal(self, request: HttpRequest, why: str) -> None:
        if request.code is not None and why in ("room_not_found", "wrong_phase"):
            self._hosted.pop(request.code, None)
            self._board.lobbies.pop(request.code, None)
        if request.code is not None and why in ("room_not_found", "room_full"):
            self._board.invitations.pop(request.code, None)

    def _play(self, now: float, state: Json, ending: bool) -> Send | None:
        may_dissolve = self._moves_at_wind_down != self.moves
        if state["legal"] and self._rng.random() < (0.04 if "auto_play_s" in state else 0.01):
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

    def _errand(self, ending: bool) -> HttpRequest | None:
        """A request that asks for no seat. A guest makes a host's now and then, which must be refused."""
        rng, board, state = self._rng, self._board, self.state
        if self._hosted and (ending or rng.random() < 0.01):
            code = next(iter(self._hosted))
            return HttpRequest("disband", {}, code, self._hosted.pop(code))
        if ending:
            return None
        if self._manager is not None:
            if (request := self._manager.choose(self.onlooker.hall)) is not None:
                return request
        elif board.club is not None and self.onlooker.is_outsider:
            self.onlooker.is_outsider = False
            return HttpRequest("apply", {}, club=board.club)
        if state is not None:
            return policy.choose_hosting(rng, state, 0.03 if state["you"] == state["host"] else 0.003)
        hosted = [board.lobbies[code] for code in self._hosted if code in board.lobbies]
        return policy.choose_hosting(rng, hosted[0], 0.03) if hosted else None

    def _find_room(self) -> HttpRequest | None:
        rng, board = self._rng, self._board
        if self._ended_match is not None and rng.random() < 0.4:
            match, self._ended_match = self._ended_match, None
            return HttpRequest("rematch", {"bots": rng.random() < 0.7}, match=match)
        if board.presets and rng.random() < board.club_share * (0.4 if self.onlooker.hall else 0.1):
            return self._sit_in_club()
        if board.invitations and rng.random() < 0.4 * (1 - board.club_share):
            return HttpRequest("join", {}, *rng.choice(list(board.invitations.items())))
        if rng.random() < 0.08 * (1 - board.club_share):
            return HttpRequest("create", policy.choose_setup(rng, board.extras_share))
        return None

    def _sit_in_club(self) -> HttpRequest:
        """Mostly a quick seat at the first preset, so that members race for the same tables."""
        rng, board, hall = self._rng, self._board, self.onlooker.hall
        wish: Json = {"preset": board.presets[0] if rng.random() < 0.8 else board.presets[-1]}
        if hall is not None and rng.random() < 0.08:
            wish["skip"] = [match for match, table in hall["tables"].items() if not table["started"]]
        return HttpRequest("sit", wish, club=board.club)

    def _ask(self, now: float, request: HttpRequest) -> HttpRequest:
        request = replace(request, key=request.key or f"r{next(self._numbers)}")
        self._request, self._shown_since_request = request, set()
        self.record.add(now, "request", vars(request))
        return request

    def _send(self, now: float, commands: list[Json]) -> Send:
        for command in commands:
            self.record.add(now, "sent", command)
        return Send(commands)
