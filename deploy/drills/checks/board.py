"""What the players of one run tell each other outside the product, as friends do in a group chat."""

from dataclasses import dataclass, field

from engine.game import Json


@dataclass
class Board:
    club_share: float = 0.4
    """How many of the tables that players open are the club's. With 0 there is no club."""
    extras_share: float = 0.3
    """The chance of each of these in a room: spectators, auto-play, and a host who does not sit."""
    invitations: dict[str, str] = field(default_factory=dict)
    """The codes of rooms with a free seat, each with its match."""
    lobbies: dict[str, Json] = field(default_factory=dict)
    """The latest state of each room that has not started, by its code."""
    watchable: dict[str, None] = field(default_factory=dict)
    club: str | None = None
    presets: list[str] = field(default_factory=list)
    applicants: dict[str, None] = field(default_factory=dict)

    def post(self, state: Json) -> None:
        """The first person at a table speaks for it."""
        if any(seat and not seat["bot"] for seat in state["seats"][: state["you"]]):
            return
        code = state["room"]
        self.forget(code)
        if state["phase"] == "waiting":
            self.lobbies[code] = state
            if None in state["seats"]:
                self.invitations[code] = state["match"]
        if state.get("spectators") and state["phase"] != "closed":
            self.watchable[code] = None

    def forget(self, code: str) -> None:
        self.invitations.pop(code, None)
        self.lobbies.pop(code, None)
        self.watchable.pop(code, None)
