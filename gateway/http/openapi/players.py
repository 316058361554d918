"""The routes that are open to all, and the players' own."""

from cluster.store.accounts.ledger import ACCOUNTS
from engine.registry import GAMES
from engine.room.terms import MOST_HANDS
from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.http.openapi.notation import (
    BOOLEAN,
    BYTES,
    INTEGER,
    NUMBER,
    STRING,
    TEXT,
    TIME,
    Operation,
    Section,
    between,
    free,
    line,
    list_of,
    map_of,
    named,
    noted,
    one_of,
    or_null,
    record,
)
from gateway.http.players.rooms import MOST_CLIP_S

OPERATIONS: list[Operation] = []

NAME = line(MOST_NAME_CHARACTERS)
GAME_ID = one_of(*GAMES)
PAY = one_of("owner", "split")
ENDING = one_of("finished", "dissolved", "disbanded", "expired", "abandoned", "operator")
ENTRY_KIND = one_of(*ACCOUNTS)

_OPTION_VALUE = {"type": ["boolean", "integer", "string"]}
OPTIONS = named("Options", map_of(_OPTION_VALUE))
_OPTION = record(
    key=STRING,
    label=TEXT,
    type=STRING,
    choices=list_of(record(value=_OPTION_VALUE, label=TEXT)),
    default=_OPTION_VALUE,
    shown_if=OPTIONS,
)
_GAME = {
    "id": GAME_ID,
    "name": STRING,
    "names": TEXT,
    "tagline": TEXT,
    "seats": list_of(INTEGER),
    "plays_pot": BOOLEAN,
    "options": list_of(named("Option", _OPTION)),
}
ENTRY = named(
    "Entry",
    record(
        id=INTEGER,
        at=TIME,
        kind=ENTRY_KIND,
        amount=INTEGER,
        reason=or_null(STRING),
        room=or_null(STRING),
        match=or_null(STRING),
    ),
)
_FAIR_DEAL = {"commitment": STRING, "seed": STRING, "entropy": list_of(or_null(STRING))}
_HAND = record(
    number=INTEGER,
    game=GAME_ID,
    options=OPTIONS,
    carry=or_null(free("What the hand before passed on.")),
    deal=free("As in docs/judge.md."),
    moves=list_of(free("As in docs/judge.md.")),
    result=free("`scores`, a number a seat, and the game's own keys."),
    summary=free("The game's own."),
    rules_version=INTEGER,
    ended_at=TIME,
    **_FAIR_DEAL,
)
_LISTED_MATCH = {
    "id": STRING,
    "room": STRING,
    "game": GAME_ID,
    "options": OPTIONS,
    "seats": list_of(or_null(record({"player": noted(STRING, "Not in a shared match.")}, name=STRING, bot=BOOLEAN))),
    "you": or_null(INTEGER),
    "totals": list_of(INTEGER),
    "hands_played": INTEGER,
    "created_at": TIME,
    "closed_at": or_null(TIME),
    "reason": or_null(ENDING),
}
MATCH = named(
    "Match",
    record(
        **_LISTED_MATCH,
        hands=noted(list_of(named("Hand", _HAND)), "Finished hands only."),
        voided=or_null(record(hand=INTEGER, **_FAIR_DEAL)),
        share_code=or_null(STRING),
    ),
)
_STEP = record(
    move=or_null(free("Null for the deal.")),
    events=list_of(free("The game's own.")),
    view=free("The public part of the game's view."),
    seats=list_of(free("A seat's private part.")),
)
REPLAY = named("Replay", record(steps=list_of(_STEP), complete=BOOLEAN, summary=free("The game's own.")))
SIGNED_IN = record(id=STRING, token=STRING)

_probes = Section(OPERATIONS, "probes", prefix="")
_probes.get("/healthz", "Whether this gateway runs", record(ok=BOOLEAN))
_probes.get("/readyz", "Whether a room can be created", record(ok=BOOLEAN))

_open = Section(OPERATIONS, "open to all")
_open.get("/openapi.json", "This description", free("OpenAPI 3.1."))
_open.get(
    "/info",
    "The operator's settings that clients need",
    record(
        open_signup=BOOLEAN,
        operator_contact=STRING,
        amap_key=or_null(STRING),
        close_seats_m=NUMBER,
        price=record(cards_per_seat=INTEGER, hands_per_card=INTEGER),
        phrases=map_of(TEXT),
    ),
)
_open.get("/games", "The games and their options", record(games=list_of(record(**_GAME))))
_open.get("/games/{id}", "One game, with its words", record(**_GAME, words=map_of(TEXT), calls=map_of(TEXT)))
_open.post("/players", "Sign up", record(name=NAME), record(id=STRING, token=STRING, recovery_code=STRING))
_open.post("/players/recover", "Get a further token", record(recovery_code=line(100)), SIGNED_IN)
_open.get(
    "/rooms/{code}",
    "What an invitation shows",
    record(
        code=STRING,
        game=GAME_ID,
        options=OPTIONS,
        hands=or_null(INTEGER),
        pay=PAY,
        price=INTEGER,
        share=INTEGER,
        started=BOOLEAN,
        seats=list_of(or_null(record(name=STRING, bot=BOOLEAN))),
    ),
)
_open.get("/shared/{share_code}", "A match that a player has shared", MATCH)
_open.get("/shared/{share_code}/hands/{n}/replay", "One of its hands, step by step", REPLAY)
_open.add(
    "get",
    "/socket",
    "The WebSocket; its first frame has the token",
    {"101": {"description": "See docs/protocol.md."}},
    {},
)

_own = Section(OPERATIONS, "players", "player")
_own.get("/me", "The player", record(id=STRING, name=STRING, cards=INTEGER, held=INTEGER, room=or_null(STRING)))
_own.post("/me/name", "Change name", record(name=NAME), record(name=STRING))
_own.page("/me/statement", "Room cards in and out", "entries", ENTRY)
_own.post("/me/recovery-code", "Replace the recovery code", None, record(recovery_code=STRING))
_own.get(
    "/me/tokens", "The player's tokens", record(tokens=list_of(record(id=STRING, created_at=TIME, current=BOOLEAN)))
)
_own.post("/me/tokens/revoke", "Revoke one token, or all others", record({"id": line(64)}), record(revoked=INTEGER))
_own.post(
    "/rooms",
    "Create a room and take seat 0",
    record({"options": OPTIONS, "hands": between(1, MOST_HANDS), "pay": PAY}, game=GAME_ID),
    record(code=STRING, match=STRING),
)
_own.post("/rooms/{code}/join", "Take a seat", None, record(seat=INTEGER))
_own.add(
    "post",
    "/rooms/{code}/voice",
    "Send a voice clip to the table",
    {"200": {"description": "Success.", "content": {"application/json": {"schema": record(clip=STRING)}}}},
    {"seconds": {"type": "number", "minimum": 0, "maximum": MOST_CLIP_S}},
)["requestBody"] = {"required": True, "content": {"audio/*": {"schema": BYTES}}}
_own.get("/clips/{clip}", "A voice clip of the player's room", BYTES, "audio/*")
_own.page("/matches", "The player's matches", "matches", record(**_LISTED_MATCH))
_own.get("/matches/{id}", "A match with its finished hands", MATCH)
_own.get("/matches/{id}/hands/{n}/replay", "A finished hand, step by step", REPLAY)
_own.post("/matches/{id}/share", "Share a match that has ended", None, record(share_code=STRING))
