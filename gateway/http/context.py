"""What a handler finds through its request: the gateway, and the client's address."""

from aiohttp import web

from gateway.core import Gateway
from gateway.http.addresses import network_hash

GATEWAY = web.AppKey("gateway", Gateway)


def address_of(request: web.Request) -> str:
    return request.app[GATEWAY].addresses.of(request)


def network_of(request: web.Request) -> str:
    return network_hash(request.app[GATEWAY].settings.admin_token, address_of(request))
