"""Which operator is asking."""

import hmac

from aiohttp import web

from cluster import refusals
from cluster.store.players import hash_secret
from gateway.access import bearer
from gateway.api import GATEWAY


async def operator_of(request: web.Request) -> str:
    admin_token = request.app[GATEWAY].settings.admin_token
    if not admin_token or not hmac.compare_digest(hash_secret(bearer(request)), hash_secret(admin_token)):
        raise refusals.unauthorized()
    return "admin"
