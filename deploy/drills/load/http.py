"""The driver's HTTP requests, over connections that it keeps."""

import asyncio
import secrets
from collections import Counter

import aiohttp

from deploy.errors import CommandError
from engine.game import Json

_CARDS = 10**6
_ATTEMPTS = 20
_RETRY_S = 0.5


class HttpClient:
    def __init__(self, session: aiohttp.ClientSession, url: str, admin_token: str, errors: Counter[str]) -> None:
        self._session, self._api, self._admin_token, self._errors = session, f"{url}/api/v1", admin_token, errors

    async def new_player(self) -> str:
        """The token."""
        return str((await self.post("/admin/players", self._admin_token, {"name": "压测", "cards": _CARDS}))["token"])

    async def end_room(self, match_id: str) -> None:
        await self.post(f"/admin/rooms/{match_id}/end", self._admin_token, {"charge": False})

    async def epochs(self) -> dict[int, int]:
        cluster = await self._request("GET", "/admin/cluster", self._admin_token, None)
        return {shard["id"]: shard["epoch"] for shard in cluster["shards"] if shard["rooms"]}

    async def post(self, path: str, token: str, body: Json | None = None) -> Json:
        return await self._request("POST", path, token, body)

    async def _request(self, method: str, path: str, token: str, body: Json | None) -> Json:
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": secrets.token_hex(8)}
        for _ in range(_ATTEMPTS):
            try:
                async with self._session.request(method, self._api + path, json=body, headers=headers) as response:
                    answer: Json = await response.json()
            except (aiohttp.ClientError, TimeoutError) as error:
                code, why = f"http_{type(error).__name__}", str(error)
            else:
                if response.ok:
                    return answer
                code, why = answer["error"]["code"], answer["error"]["message_en"]
                if code not in ("unavailable", "rate_limited"):
                    break
            self._errors[code] += 1
            await asyncio.sleep(_RETRY_S)
        raise CommandError(f"{method} {self._api}{path} failed: {why}")
