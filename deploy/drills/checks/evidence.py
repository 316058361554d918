"""The records, sorted by match."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import orjson

from deploy.drills.checks.record import Record
from engine.game import Json

Promise = Literal["kept", "one_past", "refused", "score", "ledger", "secrecy", "progress"]


class Violation(NamedTuple):
    promise: Promise
    detail: str
    match: str | None = None
    player: str | None = None

    def __str__(self) -> str:
        where = "".join(f", {name} {value}" for name in ("match", "player") if (value := getattr(self, name)))
        return f"{self.promise}{where}: {self.detail}"


@dataclass
class Command:
    body: Json
    prompt: int
    """Which of its stay's frames was the latest when it was first sent."""
    answer: Json | None = None
    """The first answer, without its view."""

    @property
    def acknowledged(self) -> bool:
        return self.answer is not None and self.answer["t"] != "error"

    @property
    def refused(self) -> bool:
        return self.answer is not None and self.answer["t"] == "error"


@dataclass
class Stay:
    """One player in one match."""

    player: str
    texts: list[bytes] = field(default_factory=list)
    """The state frames."""
    commands: list[Command] = field(default_factory=list)
    departures: list[int] = field(default_factory=list)
    """For each `left` frame, how many state frames had come before it."""
    admissions: int = 0
    """The creates and joins that succeeded."""
    history: Json | None = None


@dataclass
class Match:
    id: str
    setup: Json | None = None
    """As its creator asked for it."""
    owner: str | None = None
    stays: dict[str, Stay] = field(default_factory=dict)

    @property
    def history(self) -> Json | None:
        return next((stay.history for stay in self.stays.values() if stay.history is not None), None)


class Evidence:
    def __init__(self, records: Iterable[Record]) -> None:
        self.matches: dict[str, Match] = {}
        self.other_frames: list[tuple[str, Json]] = []
        self.violations: list[Violation] = []
        """Those that show while sorting: answers that are missing or contradict each other."""
        for record in records:
            self._read_socket(record)
            self._read_requests(record)
            for history in record.account.matches if record.account else ():
                self._stay(history["id"], record.player).history = history

    def _stay(self, match_id: str, player: str) -> Stay:
        return self.matches.setdefault(match_id, Match(match_id)).stays.setdefault(player, Stay(player))

    def _read_socket(self, record: Record) -> None:
        player, by_code = record.player, dict[str, Stay]()
        commands: dict[str, Command] = {}
        for entry in record.entries:
            body = entry.body
            if entry.kind == "sent" and body["id"] not in commands:
                stay = by_code[body["room"]]
                commands[body["id"]] = command = Command(body, len(stay.texts) - 1)
                stay.commands.append(command)
            elif entry.kind == "frame":
                if body["t"] == "state":
                    stay = by_code[body["room"]] = self._stay(body["match"], player)
                    stay.texts.append(entry.text)
                else:
                    self.other_frames.append((player, body))
                    if body["t"] == "left" and body["room"] in by_code:
                        by_code[body["room"]].departures.append(len(by_code[body["room"]].texts))
                if "ack" in body and body.get("code") != "rate_limited":
                    self._take_answer(player, commands.get(body["ack"]), body)
        for command in commands.values():
            if command.answer is None:
                self.violations.append(Violation("progress", f"never answered: {command.body}", player=player))

    def _take_answer(self, player: str, command: Command | None, frame: Json) -> None:
        if command is None:
            self.violations.append(Violation("kept", f"an answer to {frame['ack']}, never sent", player=player))
        elif command.answer is None:
            command.answer = {**frame, "view": None}
        elif command.refused != (frame["t"] == "error"):
            promise: Promise = "refused" if command.refused else "kept"
            self.violations.append(Violation(promise, f"both acknowledged and refused: {command.body}", player=player))

    def _read_requests(self, record: Record) -> None:
        asked: dict[str, Json] = {}
        for entry in record.entries:
            if entry.kind == "request":
                asked[entry.body["key"]] = entry.body
            elif entry.kind == "answer":
                answer = entry.body
                request = asked.pop(answer["key"])
                if answer["status"] == 200:
                    match_id = request["match"] or answer["body"]["match"]
                    self._stay(match_id, record.player).admissions += 1
                    if request["setup"] is not None:
                        self.matches[match_id].setup, self.matches[match_id].owner = request["setup"], record.player
        for request in asked.values():
            self.violations.append(Violation("progress", f"never answered: {request}", player=record.player))


def canonical(value: object) -> bytes:
    """Equal for values that are equal as JSON."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
