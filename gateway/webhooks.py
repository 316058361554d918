"""Delivers the feed to each webhook, in order and at least once. Gateways take turns through the store."""

import hmac

import orjson

from cluster.runtime.tasks import Tasks
from cluster.store.feed import reading, webhooks
from cluster.store.feed.webhooks import Webhook
from cluster.wiring import Wiring
from engine.game import Json
from gateway.outside import CallFailed, call

TIMEOUT_S = 10

_LOOK_EVERY_S = 1
_CLAIM_S = 3 * TIMEOUT_S
_EVENTS_AT_ONCE = 100


class WebhookSender:
    def __init__(self, wiring: Wiring, tasks: Tasks) -> None:
        self._store, self._clock, self._tasks = wiring.store, wiring.clock, tasks

    def start(self) -> None:
        self._tasks.every(_LOOK_EVERY_S, self._look)

    async def _look(self) -> None:
        for webhook_id in await self._store.read(webhooks.due, self._clock()):
            self._tasks.spawn(self._catch_up(webhook_id))

    async def _catch_up(self, webhook_id: str) -> None:
        while webhook := await self._store.write(webhooks.claim, self._clock(), webhook_id, _CLAIM_S):
            page = await reading.page_after(self._store, webhook.delivered, _EVENTS_AT_ONCE)
            try:
                if page["events"]:
                    await self._post(webhook, page)
            except CallFailed as failure:
                await self._store.write(webhooks.failed, self._clock(), webhook, str(failure))
                return
            await self._store.write(webhooks.succeeded, self._clock(), webhook, page["next"])
            if len(page["events"]) < _EVENTS_AT_ONCE:
                return

    async def _post(self, webhook: Webhook, page: Json) -> None:
        body, sent_at = orjson.dumps(page), str(int(self._clock()))
        signature = hmac.new(webhook.secret.encode(), sent_at.encode() + b"." + body, "sha256").hexdigest()
        headers = {"Content-Type": "application/json", "Paizhuo-Timestamp": sent_at, "Paizhuo-Signature": signature}
        await call("POST", webhook.url, TIMEOUT_S, None, data=body, headers=headers)
