"""What a handler finds through its request: the gateway, and the client's address."""

from aiohttp import web

from cluster.days import Calendar
from gateway.core import Gateway
from gateway.http.addresses import network_hash

GATEWAY = web.AppKey("gateway", Gateway)


def address_of(request: web.Request) -> str:
    return request.app[GATEWAY].addresses.of(request)


def network_of(request: web.Request) -> str:
    return network_hash(request.app[GATEWAY].settings.admin_token, address_of(request))


def today_of(request: web.Request) -> tuple[Calendar, float]:
    """The site's calendar, and the time."""
    return request.app[GATEWAY].live.current.calendar, request.app[GATEWAY].wiring.clock()


def site_url_of(request: web.Request) -> str:
    """Without a slash at its end."""
    return request.app[GATEWAY].settings.public_url.rstrip("/") or f"{request.scheme}://{request.host}"
