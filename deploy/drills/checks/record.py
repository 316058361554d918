"""All that one client sent and received, and what its account said at the end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import orjson

from engine.game import Json

Kind = Literal["opened", "dropped", "sent", "frame", "request", "answer"]


class Entry(NamedTuple):
    at: float
    kind: Kind
    text: bytes
    """JSON, which as text takes a tenth of the memory."""

    @property
    def body(self) -> Json:
        body: Json = orjson.loads(self.text)
        return body


@dataclass
class Account:
    me: Json
    statement: list[Json]
    matches: list[Json]
    """`GET /matches/{id}` for each match in the player's list."""


@dataclass
class Record:
    player: str
    granted: list[int]
    """The cards that the player was given, grant by grant."""
    entries: list[Entry] = field(default_factory=list)
    account: Account | None = None

    def add(self, at: float, kind: Kind, body: Json) -> None:
        self.entries.append(Entry(at, kind, orjson.dumps(body)))


async def fetch_account(get: Callable[[str], Awaitable[Json]]) -> Account:
    """`get` answers a path under /api/v1 as this player."""

    async def every(path: str, key: str) -> list[Json]:
        page = await get(f"{path}?limit=100")
        found: list[Json] = page[key]
        while page["next"] is not None:
            page = await get(f"{path}?limit=100&before={page['next']}")
            found += page[key]
        return found

    matches = [await get(f"/matches/{match['id']}") for match in await every("/matches", "matches")]
    return Account(await get("/me"), await every("/me/statement", "entries"), matches)
