"""The operators' API, and what their dashboard is told."""

from aiohttp import web

from gateway.admin import cluster, players


def add_admin(app: web.Application) -> None:
    app.add_routes([*cluster.routes, *players.routes])
