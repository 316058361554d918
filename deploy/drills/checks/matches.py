"""The players' recordings, grouped by match."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import orjson

from deploy.drills.checks import onlooker
from deploy.drills.checks.recording import RecordedEntry, Recording
from deploy.drills.checks.requests import Exchange, HttpRequest
from deploy.drills.checks.violation import Promise, Violation
from engine.game import Json


@dataclass
class SentCommand:
    body: Json
    prompt: int
    """The index of the player's latest state frame when the command was first sent."""
    sent_at: float
    answer: Json | None = None
    """The first answer, without its view."""
    answered_by: int = -1
    """The index of the player's latest state frame once that answer had come."""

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
    times: list[float] = field(default_factory=list)
    """When each of them came."""
    commands: list[SentCommand] = field(default_factory=list)
    departures: list[int] = field(default_factory=list)
    """For each `left` frame, how many state frames had come before it."""
    admissions: int = 0
    """The creates, joins and rematches that succeeded."""
    told_kicked: bool = False
    history: Json | None = None


@dataclass
class Spectator:
    """What one player was sent while watching one match."""

    player: str
    texts: list[bytes] = field(default_factory=list)
    admissions: list[tuple[float, float]] = field(default_factory=list)
    """When each granted `watch` was sent, and when it was answered."""


@dataclass
class RecordedMatch:
    id: str
    setup: Json | None = None
    """As its creator asked for it."""
    owner: str | None = None
    """Its host. A club's table has none."""
    for_others: bool = False
    preset: str | None = None
    """Only for a club's table."""
    seatings: list[Exchange] = field(default_factory=list)
    """The requests that were given a seat."""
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
    spectators: dict[str, Spectator] = field(default_factory=dict)

    @property
    def history(self) -> Json | None:
        return next(
            (participant.history for participant in self.participants.values() if participant.history is not None), None
        )


class MatchIndex:
    def __init__(self, records: Iterable[Recording]) -> None:
        self.matches: dict[str, RecordedMatch] = {}
        self.other_frames: list[tuple[str, Json]] = []
        self.exchanges: list[Exchange] = []
        self.open_rooms_shown: dict[str, list[tuple[str, str]]] = {}
        """For each player, the match and phase of every state frame but the closing ones."""
        self.club_owner: str | None = None
        self._presets: dict[str, Json] = {}
        self.violations: list[Violation] = []
        """Those found while grouping: answers that are missing or contradict each other."""
        for record in records:
            self._read_socket(record)
            self._read_requests(record)
            for history in record.account.matches if record.account else ():
                self._participant(history["id"], record.player).history = history
        for match in self.matches.values():
            match.setup = match.setup or self._presets.get(match.preset or "")
        self._link_rematches()

    @property
    def club_tables(self) -> list[RecordedMatch]:
        return [match for match in self.matches.values() if match.preset is not None]

    @property
    def deposits(self) -> list[Exchange]:
        """Those that were granted, each once however often its key was repeated."""
        granted = (each for each in self.exchanges if each.request.verb == "deposit" and each.status == 200)
        return list({each.request.key: each for each in granted}.values())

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
            match.setup, match.preset = first.setup, first.preset
            match.owner = match.owner if match.preset is None else None

    def _match(self, match_id: str) -> RecordedMatch:
        return self.matches.setdefault(match_id, RecordedMatch(match_id))

    def _participant(self, match_id: str, player: str) -> Participant:
        return self._match(match_id).participants.setdefault(player, Participant(player))

    def _read_socket(self, record: Recording) -> None:
        player, by_code = record.player, dict[str, Participant]()
        commands: dict[str, SentCommand] = {}
        looked_at: dict[str, float] = {}
        shown = self.open_rooms_shown[player] = []
        for entry in record.entries:
            body = entry.body
            if entry.kind == "sent" and body["t"] in onlooker.COMMANDS:
                looked_at[body["id"]] = entry.at
            elif entry.kind == "sent" and body["id"] not in commands:
                participant = by_code[body["room"]]
                commands[body["id"]] = command = SentCommand(body, len(participant.texts) - 1, entry.at)
                participant.commands.append(command)
            elif entry.kind == "frame":
                if body["t"] == "state":
                    participant = by_code[body["room"]] = self._participant(body["match"], player)
                    participant.texts.append(entry.text)
                    participant.times.append(entry.at)
                    shown += [] if body["phase"] == "closed" else [(body["match"], body["phase"])]
                elif body["t"] == "watching":
                    self._take_watched(player, entry, body, looked_at.get(body.get("ack", "")))
                else:
                    self.other_frames.append((player, body))
                    if body["t"] == "left" and body["room"] in by_code:
                        by_code[body["room"]].departures.append(len(by_code[body["room"]].texts))
                        by_code[body["room"]].told_kicked |= body["reason"] == "kicked"
                if "ack" in body and body["ack"] not in looked_at and body.get("code") != "rate_limited":
                    self._take_answer(player, commands.get(body["ack"]), body, by_code)
        for command in commands.values():
            if command.answer is None:
                self.violations.append(Violation("progress", f"never answered: {command.body}", player=player))

    def _take_watched(self, player: str, entry: RecordedEntry, frame: Json, asked_at: float | None) -> None:
        spectator = self._match(frame["match"]).spectators.setdefault(player, Spectator(player))
        spectator.texts.append(entry.text)
        if asked_at is not None:
            spectator.admissions.append((asked_at, entry.at))

    def _take_answer(
        self, player: str, command: SentCommand | None, frame: Json, by_code: dict[str, Participant]
    ) -> None:
        if command is None:
            self.violations.append(Violation("kept", f"an answer to {frame['ack']}, never sent", player=player))
        elif command.answer is None:
            command.answer = {**frame, "view": None}
            command.answered_by = len(by_code[command.body["room"]].texts) - 1
        elif command.refused != (frame["t"] == "error"):
            promise: Promise = "refused" if command.refused else "kept"
            self.violations.append(Violation(promise, f"both acknowledged and refused: {command.body}", player=player))

    def _read_requests(self, record: Recording) -> None:
        asked: dict[str, RecordedEntry] = {}
        for entry in record.entries:
            if entry.kind == "request":
                asked[entry.body["key"]] = entry
            elif entry.kind == "answer":
                answer = entry.body
                sent = asked.pop(answer["key"])
                request = HttpRequest(**sent.body)
                exchange = Exchange(record.player, request, sent.at, entry.at, answer["status"], answer["body"])
                self.exchanges.append(exchange)
                if exchange.status == 200:
                    self._take_grant(exchange)
        for sent in asked.values():
            self.violations.append(Violation("progress", f"never answered: {sent.body}", player=record.player))

    def _take_grant(self, exchange: Exchange) -> None:
        player, request, answer, verb = exchange.player, exchange.request, exchange.answer, exchange.request.verb
        if verb == "found":
            self.club_owner = player
        elif verb in ("add_preset", "change_preset"):
            self._presets[answer["id"]] = {**request.body, "pay": "owner"}
        if (match_id := answer.get("match") or request.match) is None:
            return
        participant, match = self._participant(match_id, player), self._match(match_id)
        if request.asks_for_a_seat:
            participant.admissions += 1
            match.seatings.append(exchange)
        if verb in ("kick", "disband"):
            match.hosted_by.add(player)
            match.disbanded |= verb == "disband"
            match.kicked |= {request.body["player"]} if verb == "kick" else set()
        elif verb == "create":
            match.setup, match.owner, match.for_others = request.body, player, not request.asks_for_a_seat
        elif verb == "sit":
            match.preset = request.body["preset"]
        elif verb == "rematch":
            match.follows = request.match
            if answer["seat"] == 0:
                match.owner = player
                match.brought_bots |= request.body["bots"]


def canonical(value: object) -> bytes:
    """Bytes that are equal exactly when the values are equal as JSON."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
