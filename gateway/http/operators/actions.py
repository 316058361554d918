"""An operator's action: done once for each Idempotency-Key, and never without its row in the audit log."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from aiohttp import web
from sqlalchemy import Connection

from cluster.bus import subjects
from cluster.messages.shard import ApplyCommand
from cluster.store.accounts.pictures import MOST_PICTURE_BYTES
from cluster.store.db import idempotency
from cluster.store.db.idempotency import RequestKey
from cluster.store.operators import audit_log
from cluster.store.operators.audit_log import AuditEntry
from cluster.store.operators.tokens import SIGN_IN, Operator
from engine.game import Json
from engine.room.commands import Command
from engine.words import Refusal, Text
from gateway.core import Gateway
from gateway.http.bodies import read_bytes, read_json
from gateway.http.context import GATEWAY
from gateway.http.idempotency import request_key
from gateway.http.operators.auth import ADMIN, OPERATOR, operator_of

TIMEOUT_S = 10
"""How long an action waits for a supervisor or a shard."""

_CLAIM_S = TIMEOUT_S + 5
_CLAIM_RETRY_S = 0.1


@dataclass(frozen=True)
class OperatorAction:
    """A handler makes the action's `entry`, then carries it out with `in_store`, `in_shard` or `outside_store`."""

    gateway: Gateway
    operator: Operator
    key: RequestKey | None
    now: float

    def entry(self, action: str, target: str | None = None, **detail: object) -> AuditEntry:
        given = {name: value for name, value in detail.items() if value is not None}
        return AuditEntry(self.now, self.operator.name, action, target, given)

    async def unlogged(self, work: Callable[[Connection], Json]) -> Json:
        """For work that logs itself, and for a site's sign-ins, which would bury all that people did."""
        return await self.gateway.store.write(idempotency.once, self.now, self.key, work)

    async def in_store(self, entry: AuditEntry, work: Callable[[Connection], Json]) -> Json:
        """Commits the effect, the audit log's row and the idempotency key together.

        An entry without a target takes the answer's `id` as its target.
        """

        def logged(db: Connection) -> Json:
            answer = work(db)
            audit_log.record(db, entry._replace(target=entry.target or answer.get("id")))
            return answer

        return await self.unlogged(logged)

    async def in_shard(self, entry: AuditEntry, shard_id: int, room_id: str, command: Command) -> None:
        """Sends a command to a shard, which commits the audit log's row and the idempotency key with it.

        A repeat may be refused because the first try closed the room. The stored key then shows that it succeeded.
        """
        key = self.key or self._own_key()
        try:
            await self.gateway.calls.call(
                subjects.shard(shard_id), ApplyCommand(room_id, command, (entry, key)), TIMEOUT_S
            )
        except Refusal:
            if await self.gateway.store.read(idempotency.recall, key) is None:
                raise

    async def outside_store(self, entry: AuditEntry, effect: Callable[[], Awaitable[Json]]) -> Json:
        """For an effect that no transaction holds. The row comes first, and says `unconfirmed` until it is done."""
        store, clock, key = self.gateway.store, self.gateway.wiring.clock, self.key or self._own_key()
        while (claim := await store.write(audit_log.claim, entry._replace(at=clock()), key, _CLAIM_S)) is None:  # noqa: ASYNC110
            await asyncio.sleep(_CLAIM_RETRY_S)
        answer: Json | None = claim.get("answer")
        if answer is None:
            try:
                answer = await effect()
            except Refusal as refusal:
                if refusal.code == "unavailable":
                    await store.write(audit_log.settle, entry, key, claim, None)
                else:
                    await store.write(audit_log.withdraw, key, claim)
                raise
            await store.write(audit_log.settle, entry, key, claim, answer)
        return answer

    async def earlier_answer(self) -> Json | None:
        """The answer that this request has had before, for actions whose checks might not pass a second time."""
        return None if self.key is None else await self.gateway.store.read(idempotency.recall, self.key)

    def _own_key(self) -> RequestKey:
        return RequestKey(self.gateway.wiring.random_hex(32), "")


async def _operator_action(
    request: web.Request, scope: str | None = None, read_body: Callable[[web.Request], Awaitable[object]] = read_json
) -> OperatorAction:
    gateway, operator = request.app[GATEWAY], await operator_of(request, scope)
    # The key is bound to the body, so that is read first.
    await read_body(request)
    return OperatorAction(gateway, operator, request_key(request, f"operator {operator.name}"), gateway.wiring.clock())


async def _admin_action(request: web.Request) -> OperatorAction:
    action = await _operator_action(request)
    if action.operator is not ADMIN:
        raise Refusal(
            "forbidden", Text("只有管理员令牌能管理令牌和回调", "Only the admin token manages tokens and webhooks")
        )
    return action


OPERATOR_ACTION = replace(OPERATOR, check=_operator_action, parameter="action")
"""Any operator whose token is not read-only."""
ADMIN_ACTION = replace(OPERATOR_ACTION, check=_admin_action)
"""For tokens and webhooks. If a named token could make either, its holder could outlast its revocation."""
SIGN_IN_ACTION = replace(OPERATOR_ACTION, check=partial(_operator_action, scope=SIGN_IN), tokens=["operator", "site"])
"""The one thing that a token with that scope may do."""
PICTURE_ACTION = replace(
    OPERATOR_ACTION, check=partial(_operator_action, read_body=partial(read_bytes, most_bytes=MOST_PICTURE_BYTES))
)
SETTINGS_ACTION = replace(
    OPERATOR_ACTION, check=partial(_operator_action, read_body=partial(read_json, most_bytes=1024 * 1024))
)
"""A word list may be far longer than any other body."""
