"""What a handler finds through its request: the gateway, and the client's address."""

from aiohttp import web

from gateway.core import Gateway

GATEWAY = web.AppKey("gateway", Gateway)


def address_of(request: web.Request) -> str:
    return request.app[GATEWAY].addresses.of(request)
