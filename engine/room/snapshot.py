"""An open room as stored bytes.

A release ignores the fields that it does not know, and drops them when it saves the room again. So a new field needs a
default and must be safe to lose. Any other change raises `SNAPSHOT_FORMAT` and adds a step to `_UPGRADES`.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import orjson

from engine.game import Game, Json
from engine.registry import GAMES
from engine.room import capabilities
from engine.room.command_ids import CommandIds
from engine.room.state import KeptSeats, Room, Seat, Vote
from engine.room.terms import Clocks, Invitee, Terms
from engine.saving import saved_fields

T = TypeVar("T", Clocks, Invitee, Seat, Terms, Vote)

SNAPSHOT_FORMAT = 2

_PLAIN_FIELDS = (
    "expires_at",
    "holds",
    "phase",
    "entries",
    "hands_played",
    "dealer",
    "carry",
    "revealed",
    "votes_opened",
    "revision",
    "moved_at",
    "kicked",
    "auto_moves",
)


class Unsupported(Exception):
    """The room needs something that this release lacks. `capability` is its name in heartbeats."""

    def __init__(self, capability: str) -> None:
        super().__init__(capability)
        self.capability = capability


def save_room(room: Room) -> bytes:
    return orjson.dumps(
        {
            "format": SNAPSHOT_FORMAT,
            "terms": room.terms,
            "seats": room.seats,
            "vote": room.vote,
            "kept": room.kept,
            "kick_ids": room.kick_ids,
            "hand": None if room.hand is None else room.hand.save(),
            "deal": room.deal.decode(),
            "moves": room.moves.decode(),
            **{name: getattr(room, name) for name in _PLAIN_FIELDS},
        },
        default=_save_ids,
    )


def load_room(snapshot: bytes, games: Mapping[str, Game] = GAMES) -> Room:
    """Raises `Unsupported` for a newer format or a game that is not in `games`."""
    saved = orjson.loads(snapshot)
    if saved["format"] > SNAPSHOT_FORMAT:
        raise Unsupported(capabilities.snapshot(saved["format"]))
    for older in range(saved["format"], SNAPSHOT_FORMAT):
        _UPGRADES[older](saved)
    terms = _build(Terms, saved["terms"], clocks=_build(Clocks, saved["terms"]["clocks"]))
    if (game := games.get(terms.game)) is None:
        raise Unsupported(capabilities.game(terms.game))
    return Room(
        terms=terms,
        rules=game,
        seats=[seat and _build(Seat, seat, command_ids=CommandIds(seat["command_ids"])) for seat in saved["seats"]],
        vote=saved["vote"] and _build(Vote, saved["vote"]),
        kept=_load_kept(saved.get("kept")),
        kick_ids=CommandIds(saved.get("kick_ids", ())),
        hand=saved["hand"] and game.load(saved["hand"]),
        deal=saved["deal"].encode(),
        moves=bytearray(saved["moves"].encode()),
        **{name: saved[name] for name in _PLAIN_FIELDS if name in saved},
    )


def _build(cls: type[T], saved: Json, **loaded: Any) -> T:
    return cls(**{name: saved[name] for name in saved_fields(cls) if name in saved} | loaded)


def _load_kept(saved: Json | None) -> KeptSeats | None:
    if saved is None:
        return None
    return KeptSeats([each and _build(Invitee, each) for each in saved["invitees"]], saved["until"])


def _save_ids(ids: CommandIds) -> orjson.Fragment:
    return orjson.Fragment(ids.json())


def _separate_host_and_payer(saved: Json) -> None:
    """In format 1 the player in seat 0 was the host and the single payer, and each seat had its own held cards."""
    terms, host = saved["terms"], saved["seats"][0]["player"]
    is_split = terms.pop("pay") == "split"
    terms.update(host=host, payer=None if is_split else host)
    paying = saved["seats"] if is_split else saved["seats"][:1]
    saved["holds"] = {seat["player"]: seat["held"] for seat in paying if seat is not None}


_UPGRADES: Mapping[int, Callable[[Json], None]] = {1: _separate_host_and_payer}
"""Each step changes a snapshot of that format into one of the next."""
