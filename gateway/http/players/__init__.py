"""The players' HTTP API, one module for each kind of thing."""

from gateway.http.players import accounts, games, matches, probes, rooms, socket

GROUPS = (
    probes.routes,
    games.routes,
    socket.routes,
    accounts.open_routes,
    accounts.routes,
    rooms.open_routes,
    rooms.routes,
    matches.open_routes,
    matches.routes,
)
