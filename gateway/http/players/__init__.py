"""The players' HTTP API, one module for each kind of thing."""

from gateway.http.players import accounts, care, games, maps, matches, probes, rooms, socket, wechat

GROUPS = (
    probes.routes,
    games.routes,
    socket.routes,
    accounts.open_routes,
    accounts.routes,
    wechat.routes,
    rooms.open_routes,
    rooms.routes,
    matches.open_routes,
    matches.routes,
    care.routes,
    maps.routes,
)
