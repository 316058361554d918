"""All that one client sent and received, and what its account said at the end."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import orjson

from engine.game import Json

EntryKind = Literal["opened", "dropped", "sent", "frame", "request", "answer"]


class RecordedEntry(NamedTuple):
    at: float
    kind: EntryKind
    text: bytes
    """JSON, kept as text because that takes a tenth of the memory."""

    @property
    def body(self) -> Json:
        body: Json = orjson.loads(self.text)
        return body


@dataclass
class AccountSnapshot:
    me: Json
    statement: list[Json]
    matches: list[Json]
    """`GET /matches/{id}` for each match in the player's list."""


@dataclass
class Recording:
    player: str
    granted: list[int]
    """The cards that the player was given, grant by grant."""
    entries: list[RecordedEntry] = field(default_factory=list)
    account: AccountSnapshot | None = None

    def add(self, at: float, kind: EntryKind, body: Json) -> None:
        self.entries.append(RecordedEntry(at, kind, orjson.dumps(body)))


async def fetch_account(get: Callable[[str], Awaitable[Json]]) -> AccountSnapshot:
    """`get` answers a path under /api/v1 as this player."""

    async def every(path: str, key: str) -> list[Json]:
        page = await get(f"{path}?limit=100")
        found: list[Json] = page[key]
        while page["next"] is not None:
            page = await get(f"{path}?limit=100&before={page['next']}")
            found += page[key]
        return found

    matches = [await get(f"/matches/{match['id']}") for match in await every("/matches", "matches")]
    return AccountSnapshot(await get("/me"), await every("/me/statement", "entries"), matches)
