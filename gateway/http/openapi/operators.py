"""The operators' routes."""

from cluster.store.operators.directory import ROOM_LISTS
from gateway.http.api import API
from gateway.http.openapi import operator_shapes as shapes
from gateway.http.openapi.notation import (
    BOOLEAN,
    INTEGER,
    STRING,
    TIME,
    Operation,
    Section,
    between,
    line,
    list_of,
    noted,
    one_of,
    record,
)
from gateway.http.openapi.players import ENTRY, GAME_ID, MATCH, NAME, REPLAY, SIGNED_IN

OPERATIONS: list[Operation] = []

_NOTHING = record()
_REASON = {"reason": line(200)}
_DAYS = between(1, 366)
_TOKEN = {"name": STRING, "read_only": BOOLEAN}


def _section(tag: str) -> Section:
    return Section(OPERATIONS, f"operators: {tag}", "operator", prefix=f"{API}/admin")


_cluster = _section("cluster")
_cluster.get("/status", "Health, figures and parts; it answers while NATS or the database is away", shapes.STATUS)
_cluster.get("/live", "The status as server-sent events, several a second", shapes.STATUS, "text/event-stream")
_cluster.get("/history", "The last hour's figures", shapes.HISTORY)
_cluster.get("/cluster", "The parts that are running", shapes.CLUSTER)
_cluster.page("/timeline", "Failovers, moves, drains and nodes", "events", shapes.EVENT)
_cluster.post("/nodes/{id}/drain", "Move a node's shards away, and place no room there", None, _NOTHING, 202)
_cluster.post("/nodes/{id}/undrain", "Let a node take rooms again", None, _NOTHING, 202)
_cluster.post("/shards/{id}/move", "Hand a shard to a new actor", record({"node": line(64)}), _NOTHING, 202)
_cluster.post("/rebalance", "Even out the nodes' load", None, _NOTHING, 202)
_cluster.post("/announcements", "Tell every player who is online", record(text=line(200)), record(sockets=INTEGER))

_rooms = _section("rooms")
_rooms.page(
    "/rooms",
    "Rooms",
    "rooms",
    shapes.ROOM,
    STRING,
    q=noted(STRING, "The start of a code, a match's id, or what finds a player."),
    show=one_of(*ROOM_LISTS) | {"default": "open"},
    game=GAME_ID,
    shard=INTEGER,
)
_rooms.get("/rooms/{id}", "A room, by its match's id or its code", shapes.ROOM_IN_FULL)
_rooms.post("/rooms/{id}/end", "End a room", record(_REASON, charge=BOOLEAN), record(charged=BOOLEAN))
_rooms.post("/rooms/{id}/clear-flag", "Mark a room's fault as dealt with", record(_REASON), record(id=STRING))
_rooms.get("/matches/{id}", "Any match, with its finished hands", MATCH)
_rooms.get("/matches/{id}/hands/{n}/replay", "A finished hand, step by step", REPLAY)

_players = _section("players")
_players.page(
    "/players",
    "Players",
    "players",
    shapes.PLAYER,
    STRING,
    q=noted(STRING, "An id, an external id or part of a name."),
    show=one_of("all", "banned"),
)
_players.post(
    "/players",
    "Create a player, or give a known `external_id` a further token",
    record({"cards": between(0, 10**9), "external_id": line(200)}, name=NAME),
    SIGNED_IN,
)
_players.get("/players/{id}", "A player", shapes.PLAYER)
_players.page("/players/{id}/statement", "A player's room cards in and out", "entries", ENTRY)
_players.post(
    "/players/{id}/cards",
    "Grant cards, or with a negative amount take them back",
    record(amount=between(-(10**9), 10**9), **_REASON),
    record(cards=INTEGER),
)
_players.post("/players/{id}/ban", "Ban a player", record(_REASON), record(banned=BOOLEAN))
_players.post("/players/{id}/unban", "Lift a ban", record(_REASON), record(banned=BOOLEAN))
_players.post("/players/{id}/tokens/revoke", "Sign a player out everywhere", record(_REASON), record(revoked=INTEGER))
_players.get("/usage", "Each day's use, today first", record(days=list_of(shapes.DAY)), days=_DAYS | {"default": 30})
_players.get("/export/players.csv", "Every player", STRING, "text/csv")
_players.get("/export/ledger.csv", "The ledger", STRING, "text/csv", player=STRING, days=_DAYS)
_players.get("/export/usage.csv", "Each day's use", STRING, "text/csv", days=_DAYS | {"default": 30})

_access = _section("access")
_access.get("/me", "Whose token this is", record(**_TOKEN, manages_tokens=BOOLEAN))
_access.get("/tokens", "The named tokens", record(tokens=list_of(record(**_TOKEN, created_at=TIME))))
_access.post(
    "/tokens",
    "Make a named token; for the admin token only",
    record(name=NAME, read_only=BOOLEAN),
    record(**_TOKEN, token=STRING),
)
_access.post("/tokens/revoke", "Revoke a named token; for the admin token only", record(name=NAME), _NOTHING)
_access.page(
    "/log", "The audit log", "entries", shapes.DEED, target=STRING, skip=noted(STRING, "An action to leave out.")
)

Section(OPERATIONS, "probes", "operator", "scraper", prefix="").get(
    "/metrics", "For Prometheus", STRING, "text/plain", scope=noted(one_of("cluster"), "Speak for every gateway.")
)
