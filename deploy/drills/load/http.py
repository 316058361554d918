"""The driver's HTTP requests, over connections that it keeps."""

import asyncio
import secrets
from collections import Counter

import aiohttp

from cluster.store.operators.reports import LOAD_PLAYER_PREFIX
from deploy.errors import CommandError
from engine.game import Json
from engine.room.terms import price_of_seat

_REASON = "paizhuo load"
_ATTEMPTS = 20
_RETRY_S = 0.5


class HttpClient:
    def __init__(
        self, session: aiohttp.ClientSession, url: str, admin_token: str, errors: Counter[str], clears_up: bool = False
    ) -> None:
        self._session, self._api, self._admin_token, self._errors = session, f"{url}/api/v1", admin_token, errors
        self._clears_up = clears_up
        self._posts: set[asyncio.Task[Json]] = set()

    async def new_player(self, cards: int) -> Json:
        """Its `id` and `token`. Its external id keeps it out of the operator's daily figures."""
        player = {"name": "压测", "cards": cards, "external_id": LOAD_PLAYER_PREFIX + secrets.token_hex(8)}
        return await self.post("/admin/players", self._admin_token, player)

    async def grant_for_room(self, player_id: str, game_id: str, hands: int, seats: int) -> None:
        """No more than the room costs, so that a driver which is killed leaves little on the books."""
        info = await self._request("GET", "/info", self._admin_token, None)
        per_seat = info.get("games", {}).get(game_id, info["price"])["cards_per_seat"]
        await self._add_cards(player_id, seats * price_of_seat(hands, per_seat, info["price"]["hands_per_card"]))

    async def clear_up_after(self, host_id: str) -> None:
        """Ends the host's room, free of charge, and takes back the cards."""
        await asyncio.gather(*self._posts, return_exceptions=True)
        path = f"/admin/players/{host_id}"
        if match_id := (await self._request("GET", path, self._admin_token, None))["match"]:
            # The match may have ended by itself since.
            end = f"/admin/rooms/{match_id}/end"
            await self._request("POST", end, self._admin_token, {"charge": False}, harmless="room_not_found")
        host = await self._request("GET", path, self._admin_token, None)
        await self._add_cards(host_id, host["held"] - host["cards"])

    async def epochs(self) -> dict[int, int]:
        cluster = await self._request("GET", "/admin/cluster", self._admin_token, None)
        return {shard["id"]: shard["epoch"] for shard in cluster["shards"] if shard["rooms"]}

    async def free_rooms(self) -> int:
        status = await self._request("GET", "/admin/status", self._admin_token, None)
        return int(status["room_capacity"] - (status["figures"]["rooms"] or 0))

    async def last_event(self) -> int:
        events = (await self._request("GET", "/admin/timeline?limit=1", self._admin_token, None))["events"]
        return int(events[0]["id"]) if events else 0

    async def events_after(self, last_id: int) -> dict[str, int]:
        """The timeline's later events, counted by kind."""
        kinds, path = Counter[str](), "/admin/timeline"
        while True:
            page = await self._request("GET", path, self._admin_token, None)
            kinds.update(event["kind"] for event in page["events"] if event["id"] > last_id)
            if page["next"] is None or page["events"][-1]["id"] <= last_id:
                return dict(kinds)
            path = f"/admin/timeline?before={page['next']}"

    async def post(self, path: str, token: str, body: Json | None = None) -> Json:
        posting = self._request("POST", path, token, body)
        if not self._clears_up:
            return await posting
        # A grant or a room that its caller gave up on could otherwise arrive after the clearing up.
        self._posts.add(task := asyncio.create_task(posting))
        task.add_done_callback(self._posts.remove)
        return await asyncio.shield(task)

    async def _add_cards(self, player_id: str, amount: int) -> None:
        if amount:
            grant = {"amount": amount, "reason": _REASON}
            await self.post(f"/admin/players/{player_id}/cards", self._admin_token, grant)

    async def _request(self, method: str, path: str, token: str, body: Json | None, harmless: str = "") -> Json:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(8)}
        for _ in range(_ATTEMPTS):
            try:
                async with self._session.request(method, self._api + path, json=body, headers=headers) as response:
                    answer: Json = await response.json()
            except (aiohttp.ClientError, TimeoutError) as error:
                code, why = f"http_{type(error).__name__}", str(error)
            else:
                if response.ok or answer["error"]["code"] == harmless:
                    return answer
                code, why = answer["error"]["code"], answer["error"]["message_en"]
                if code not in ("unavailable", "rate_limited"):
                    break
            self._errors[code] += 1
            await asyncio.sleep(_RETRY_S)
        raise CommandError(f"{method} {self._api}{path} failed: {why}")
