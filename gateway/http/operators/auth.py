"""Which operator is calling. Only the Authorization header counts: no other site can make a browser send it."""

import asyncio
import hmac
import logging
from collections import deque
from dataclasses import replace
from functools import partial

from aiohttp import web

from cluster import refusals
from cluster.store.accounts.players import hash_secret
from cluster.store.operators import tokens
from cluster.store.operators.tokens import Operator
from engine.words import Refusal, Text
from gateway.core import Gateway
from gateway.http.auth import bearer
from gateway.http.context import address_of
from gateway.http.routing import Access

log = logging.getLogger(__name__)

ADMIN = Operator("admin", read_only=False)
NAMED_PREFIX = "op_"
SCOPED_PREFIX = "site_"
"""A release that knows no scopes does not look such a token up, and so cannot take it for more than it is."""

_TOKENS_REMEMBERED = 256
_STORE_TIMEOUT_S = 5


class OperatorAuthenticator:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._tried: deque[str] = deque(maxlen=_TOKENS_REMEMBERED)

    async def authenticate(self, request: web.Request, or_scraper: bool = False) -> Operator:
        """An address that has tried too many wrong tokens is refused the right one too, or guessing would go on."""
        settings, token, address = self._gateway.settings, bearer(request), address_of(request)
        limit, token_hash = self._gateway.limits.wrong_operator_tokens, hash_secret(token)
        limit.check(address)
        if _matches(token_hash, settings.admin_token):
            return ADMIN
        if or_scraper and _matches(token_hash, settings.scrape_token):
            return Operator("scraper", read_only=True)
        # A forgotten tab or scraper that repeats one old token is not guessing, and must lock nobody out.
        if is_new := token_hash not in self._tried:
            limit.take(address)
            self._tried.append(token_hash)
        if token.startswith((NAMED_PREFIX, SCOPED_PREFIX)) and (operator := await self.find_named(token_hash)):
            return operator
        if is_new:
            log.warning("A wrong operator's token was tried", extra={"address": address})
        raise refusals.unauthorized()

    async def find_named(self, token_hash: str) -> Operator | None:
        try:
            async with asyncio.timeout(_STORE_TIMEOUT_S):
                return await self._gateway.store.read(tokens.with_token, token_hash)
        except TimeoutError:
            raise refusals.unavailable() from None


AUTHENTICATOR = web.AppKey("operator_authenticator", OperatorAuthenticator)


async def operator_of(request: web.Request, scope: str | None = None, or_scraper: bool = False) -> Operator:
    """A read-only token may only GET, and one with a scope may only call the routes that have that `scope`."""
    operator = await request.app[AUTHENTICATOR].authenticate(request, or_scraper)
    if operator.scope not in (None, scope):
        raise Refusal("forbidden", Text("这个令牌只能用于玩家登录", "This token can only sign players in"))
    if operator.read_only and request.method not in ("GET", "HEAD"):
        raise Refusal("forbidden", Text("这个令牌只能查看", "This token is read-only"))
    return operator


OPERATOR = Access(
    operator_of, parameter="operator", tokens=["operator"], refusals=["unauthorized", "forbidden", "rate_limited"]
)
"""For routes that only look. One that changes something uses `OPERATOR_ACTION`, which keeps the audit log."""
OPERATOR_OR_SCRAPER = replace(OPERATOR, check=partial(operator_of, or_scraper=True), tokens=["operator", "scraper"])


def _matches(token_hash: str, secret: str | None) -> bool:
    return bool(secret) and hmac.compare_digest(token_hash, hash_secret(secret or ""))
