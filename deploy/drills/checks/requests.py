"""The HTTP requests that recording players make."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.game import Json

_PATHS = {
    "create": "/rooms",
    "join": "/rooms/{code}/join",
    "kick": "/rooms/{code}/kick",
    "disband": "/rooms/{code}/disband",
    "rematch": "/matches/{match}/rematch",
    "found": "/clubs",
    "apply": "/clubs/{club}/apply",
    "sit": "/clubs/{club}/sit",
    "deposit": "/clubs/{club}/fund",
    "add_preset": "/clubs/{club}/presets",
    "change_preset": "/clubs/{club}/presets/{target}",
    "set_role": "/clubs/{club}/members/{target}",
    "suspend": "/clubs/{club}/members/{target}/suspend",
    "keep_apart": "/clubs/{club}/apart",
    "allow_together": "/clubs/{club}/apart/{target}/remove",
}


@dataclass(frozen=True)
class HttpRequest:
    """`POST path` under an Idempotency-Key, to be repeated until it gets a 200 or a 4xx other than 429."""

    verb: str
    body: Json
    code: str | None = None
    match: str | None = None
    club: str | None = None
    target: str | None = None
    """The club's member, preset or group."""
    key: str = ""

    @property
    def path(self) -> str:
        return _PATHS[self.verb].format_map(vars(self))

    @property
    def asks_for_a_seat(self) -> bool:
        return self.verb in ("join", "rematch", "sit") or (self.verb == "create" and self.body.get("sit", True))


class Exchange(NamedTuple):
    """A request with its final answer. Whatever it did, it did between the two times."""

    player: str
    request: HttpRequest
    asked_at: float
    answered_at: float
    status: int
    answer: Json
