"""The players' recordings, grouped by match."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import orjson

from deploy.drills.checks.recording import Recording
from deploy.drills.checks.violation import Promise, Violation
from engine.game import Json


@dataclass
class SentCommand:
    body: Json
    prompt: int
    """The index of the player's latest state frame when the command was first sent."""
    answer: Json | None = None
    """The first answer, without its view."""

    @property
    def acknowledged(self) -> bool:
        return self.answer is not None and self.answer["t"] != "error"

    @property
    def refused(self) -> bool:
        return self.answer is not None and self.answer["t"] == "error"


@dataclass
class Participant:
    """What one player sent and received in one match."""

    player: str
    texts: list[bytes] = field(default_factory=list)
    """The state frames."""
    commands: list[SentCommand] = field(default_factory=list)
    departures: list[int] = field(default_factory=list)
    """For each `left` frame, how many state frames had come before it."""
    admissions: int = 0
    """The creates, joins and rematches that succeeded."""
    told_kicked: bool = False
    history: Json | None = None


@dataclass
class RecordedMatch:
    id: str
    setup: Json | None = None
    """As its creator asked for it."""
    owner: str | None = None
    follows: str | None = None
    """The match that it is the rematch of."""
    brought_bots: bool = False
    kicked: set[str] = field(default_factory=set)
    """The guests and bots that an accepted request removed."""
    disbanded: bool = False
    """Whether a request to disband it was accepted."""
    hosted_by: set[str] = field(default_factory=set)
    """Who made those requests."""
    participants: dict[str, Participant] = field(default_factory=dict)

    @property
    def history(self) -> Json | None:
        return next(
            (participant.history for participant in self.participants.values() if participant.history is not None), None
        )


class MatchIndex:
    def __init__(self, records: Iterable[Recording]) -> None:
        self.matches: dict[str, RecordedMatch] = {}
        self.other_frames: list[tuple[str, Json]] = []
        self.violations: list[Violation] = []
        """Those found while grouping: answers that are missing or contradict each other."""
        for record in records:
            self._read_socket(record)
            self._read_requests(record)
            for history in record.account.matches if record.account else ():
                self._participant(history["id"], record.player).history = history
        self._link_rematches()

    def _link_rematches(self) -> None:
        """A rematch has the terms that were first asked for, however many matches ago."""
        followed: set[str] = set()
        for match in [match for match in self.matches.values() if match.follows is not None]:
            if match.follows in followed:
                self.violations.append(Violation("one_past", "it has a second rematch", match.follows))
            followed.add(match.follows or "")
            first = match
            while first.follows in self.matches:
                first = self.matches[first.follows]
            match.setup = first.setup

    def _participant(self, match_id: str, player: str) -> Participant:
        return self.matches.setdefault(match_id, RecordedMatch(match_id)).participants.setdefault(
            player, Participant(player)
        )

    def _read_socket(self, record: Recording) -> None:
        player, by_code = record.player, dict[str, Participant]()
        commands: dict[str, SentCommand] = {}
        for entry in record.entries:
            body = entry.body
            if entry.kind == "sent" and body["id"] not in commands:
                participant = by_code[body["room"]]
                commands[body["id"]] = command = SentCommand(body, len(participant.texts) - 1)
                participant.commands.append(command)
            elif entry.kind == "frame":
                if body["t"] == "state":
                    participant = by_code[body["room"]] = self._participant(body["match"], player)
                    participant.texts.append(entry.text)
                else:
                    self.other_frames.append((player, body))
                    if body["t"] == "left" and body["room"] in by_code:
                        by_code[body["room"]].departures.append(len(by_code[body["room"]].texts))
                        by_code[body["room"]].told_kicked |= body["reason"] == "kicked"
                if "ack" in body and body.get("code") != "rate_limited":
                    self._take_answer(player, commands.get(body["ack"]), body)
        for command in commands.values():
            if command.answer is None:
                self.violations.append(Violation("progress", f"never answered: {command.body}", player=player))

    def _take_answer(self, player: str, command: SentCommand | None, frame: Json) -> None:
        if command is None:
            self.violations.append(Violation("kept", f"an answer to {frame['ack']}, never sent", player=player))
        elif command.answer is None:
            command.answer = {**frame, "view": None}
        elif command.refused != (frame["t"] == "error"):
            promise: Promise = "refused" if command.refused else "kept"
            self.violations.append(Violation(promise, f"both acknowledged and refused: {command.body}", player=player))

    def _read_requests(self, record: Recording) -> None:
        asked: dict[str, Json] = {}
        for entry in record.entries:
            if entry.kind == "request":
                asked[entry.body["key"]] = entry.body
            elif entry.kind == "answer":
                answer = entry.body
                request = asked.pop(answer["key"])
                if answer["status"] == 200:
                    self._take_grant(record.player, request, answer["body"])
        for request in asked.values():
            self.violations.append(Violation("progress", f"never answered: {request}", player=record.player))

    def _take_grant(self, player: str, request: Json, answer: Json) -> None:
        participant = self._participant(match_id := answer.get("match") or request["match"], player)
        match, verb = self.matches[match_id], request["verb"]
        if verb in ("kick", "disband"):
            match.hosted_by.add(player)
            match.disbanded |= verb == "disband"
            match.kicked |= {request["fields"]["player"]} if verb == "kick" else set()
            return
        participant.admissions += 1
        if request["setup"] is not None:
            match.setup, match.owner = request["setup"], player
        elif verb == "rematch":
            match.follows = request["match"]
            if answer["seat"] == 0:
                match.owner = player
                match.brought_bots |= request["fields"]["bots"]


def canonical(value: object) -> bytes:
    """Bytes that are equal exactly when the values are equal as JSON."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
