"""Checks that a frame has only the protocol's keys, so that hidden cards cannot leak outside the view."""

from collections.abc import Iterator

from engine.game import Json

ROOM_EVENTS = frozenset({
    "join", "leave", "ready", "online", "offline", "vote_opened", "vote_answered", "vote_failed", "hand_started",
    "hand_ended", "clocks_restarted", "closed", "seats_freed", "timed_out", "auto_on", "auto_off",
})  # fmt: skip

_PUBLIC = {
    "room", "match", "game", "options", "pay", "phase", "hand", "hands", "seats", "you", "deal", "revealed", "view",
    "events", "vote", "reason", "paid", "price", "hints", "kept", "stall", "host", "spectators", "auto_play_s", "club",
    "for_others", "practice",
}  # fmt: skip
_REFUSAL = {"code", "message", "message_en"}
_KEYS = {
    "state": {*_PUBLIC, "seq", "legal", "ask", "deadline", "auto_at"},
    "watching": _PUBLIC,
    "watch_ended": {"room", *_REFUSAL},
    "spectators": {"room", "spectators"},
    "hall": {"club", "online"},
    "hall_changes": {"club", "set", "tables", "closed", "online", "offline"},
    "hall_closed": {"club", *_REFUSAL},
    "welcome": {"player", "room", "now"},
    "left": {"room", "reason"},
    "balance": {"cards", "held"},
    "rematch": {"match", "room", "by", "until"},
    "error": _REFUSAL,
    "notice": {"code"},
    "nearby": {"positions", "pairs"},
}


def unknown_keys(frame: Json) -> list[str]:
    found = [key for key in frame if key not in ("t", "ack") and key not in _KEYS.get(frame["t"], ())]
    return found + [f"{name}.{key}" for name, part, known in _parts(frame) for key in part or () if key not in known]


def _parts(frame: Json) -> Iterator[tuple[str, Json | None, tuple[str, ...]]]:
    yield "deal", frame.get("deal"), ("commitment", "entropy")
    yield "revealed", frame.get("revealed"), ("hand", "commitment", "seed", "entropy")
    yield "vote", frame.get("vote"), ("id", "by", "answers", "deadlines")
    yield "stall", frame.get("stall"), ("table", "you")
    yield "kept", frame.get("kept"), ("until", "names")
    for seat in frame.get("seats", ()):
        yield "seats", seat, ("player", "name", "online", "ready", "score", "bot", "auto", "level")
    for pair in frame.get("pairs", ()):
        yield "pairs", pair, ("seats", "meters", "close", "same_network")
    for event in frame.get("events", ()):
        if event["e"] in ROOM_EVENTS:
            yield "events", event, ("e", "seat", "to")
