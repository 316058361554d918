"""One club, as one player's client calls it."""

from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import urlencode

from engine.game import Json

Request = Callable[[str, str, object], Awaitable[Json]]


class Club:
    """Made by `Client.club`. Whatever has no method here goes through `get` or `post`."""

    def __init__(self, club_id: str, request: Request) -> None:
        self.id, self._request = club_id, request

    async def get(self, path: str = "", **query: object) -> Json:
        """`path` is under the club's own, as in `/members`. Without one, the club with its presets and tables."""
        return await self._request("GET", f"/clubs/{self.id}{path}?{urlencode(query)}", None)

    async def post(self, path: str, **fields: object) -> Json:
        return await self._request("POST", f"/clubs/{self.id}{path}", fields)

    async def apply(self, note: str = "") -> None:
        await self.post("/apply", note=note)

    async def set_role(self, player_id: str, role: str | None) -> None:
        """`member` approves an application, and None refuses or removes."""
        await self.post(f"/members/{player_id}", role=role)

    async def deposit(self, amount: int) -> int:
        """Returns the fund's cards."""
        return int((await self.post("/fund", amount=amount))["cards"])

    async def add_preset(self, name: str, game: str, **fields: object) -> str:
        return str((await self.post("/presets", name=name, game=game, **fields))["id"])

    async def keep_apart(self, player_ids: Iterable[str]) -> str:
        return str((await self.post("/apart", players=list(player_ids)))["id"])

    async def report(self, first: str = "", last: str = "") -> Json:
        """The days are dates such as 2026-12-31. By default, today."""
        return await self.get("/report", **{"from": first, "to": last})


def changed_hall(hall: Json, changes: Json) -> Json:
    """A club with its `online`, after a `hall_changes` frame."""
    tables = {table["match"]: table for table in [*hall["tables"], *changes.get("tables", ())]}
    online = {member["player"]: member for member in [*hall["online"], *changes.get("online", ())]}
    return {
        **hall,
        **changes.get("set", {}),
        "tables": [table for match, table in tables.items() if match not in changes.get("closed", ())],
        "online": [member for player, member in online.items() if player not in changes.get("offline", ())],
    }
