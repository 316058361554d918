"""What a recording player follows without a seat: the club's hall, and a table as its spectator."""

from itertools import count
from random import Random

from deploy.drills.checks.board import Board
from engine.game import Json

COMMANDS = ("hall", "watch")


class Onlooker:
    def __init__(self, rng: Random, board: Board) -> None:
        self._rng, self._board, self._numbers = rng, board, count(1)
        self.hall: Json | None = None
        """The club as the frames so far describe it, with its `tables` by match, and the names of those `online`."""
        self.watched: Json | None = None
        """The latest frame of the table that it watches."""
        self.unanswered: dict[str, Json] = {}
        self.is_outsider = True
        """As far as it knows, it is no member and has not applied."""

    def start_afresh(self) -> None:
        """A new socket follows nothing."""
        self.hall = self.watched = None
        self.unanswered.clear()

    @property
    def is_watching(self) -> bool:
        return self.watched is not None or self._awaits("watch")

    def follow_hall(self) -> Json | None:
        if self._board.club is None or self.hall is not None or self._awaits("hall") or self._rng.random() > 0.25:
            return None
        return self._command({"t": "hall", "club": self._board.club})

    def choose_table(self) -> Json | None:
        rng, codes = self._rng, list(self._board.watchable)
        if self._awaits("watch") or rng.random() > (0.01 if self.watched else 0.2):
            return None
        if self.watched is not None and rng.random() < 0.5:
            return self._command({"t": "watch"})
        # Now and then a room that may not allow it.
        codes += list(self._board.invitations) if rng.random() < 0.1 else []
        return self._command({"t": "watch", "room": rng.choice(codes)}) if codes else None

    def receive(self, frame: Json) -> None:
        kind, asked = frame["t"], self.unanswered.pop(frame.get("ack", ""), None)
        if kind == "hall":
            self.hall, self.is_outsider = hall_of(frame["club"], frame["online"]), False
        elif kind == "hall_changes" and self.hall is not None:
            _change_hall(self.hall, frame)
        elif kind == "hall_closed":
            self.hall, self.is_outsider = None, True
        elif kind == "watching":
            self.watched = None if frame["phase"] == "closed" else frame
        elif kind == "watch_ended":
            self.watched = None
        elif asked is not None and asked["t"] == "hall":
            self.is_outsider |= frame["code"] == "not_member" and self._rng.random() < 0.2
        elif asked is not None:
            self.watched = None
            if frame["code"] == "room_not_found":
                self._board.forget(asked["room"])

    def _awaits(self, kind: str) -> bool:
        return any(command["t"] == kind for command in self.unanswered.values())

    def _command(self, command: Json) -> Json:
        command["id"] = f"o{next(self._numbers)}"
        self.unanswered[command["id"]] = command
        return command


def hall_of(club: Json, online: list[Json]) -> Json:
    tables = {table["match"]: table for table in club["tables"]}
    return {**club, "tables": tables, "online": {each["player"]: each["name"] for each in online}}


def _change_hall(hall: Json, changes: Json) -> None:
    hall.update(changes.get("set", {}))
    hall["tables"].update({table["match"]: table for table in changes.get("tables", ())})
    hall["online"].update({each["player"]: each["name"] for each in changes.get("online", ())})
    for name, gone in (("tables", "closed"), ("online", "offline")):
        for key in changes.get(gone, ()):
            hall[name].pop(key, None)
