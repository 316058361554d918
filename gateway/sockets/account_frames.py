"""Frames about the player and not a room. They follow the store, so a lost message only delays them."""

import orjson

from cluster.store.accounts.connections import PlayerStatus
from engine.game import Json
from gateway.sockets.session import Session


def tell_balance(session: Session, status: PlayerStatus) -> None:
    """After a grant or a correction. A room's hold, release or charge changes only one of these two figures."""
    known, session.cards = session.cards, (status.cards, status.cards - status.held)
    if known is not None and all(old != new for old, new in zip(known, session.cards, strict=True)):
        session.wire.send(orjson.dumps({"t": "balance", "cards": status.cards, "held": status.held}))


def tell_invitation(session: Session, status: PlayerStatus) -> None:
    """A player who has no seat is told of a rematch that keeps one for them, and when it no longer does."""
    told, session.invitation = session.invitation, _invitation(status)
    if session.invitation is not None and session.invitation != told:
        session.wire.send(orjson.dumps(session.invitation))
    elif session.invitation is None and told is not None and status.room_id is None:
        session.wire.send(orjson.dumps({**told, "room": None}))


def _invitation(status: PlayerStatus) -> Json | None:
    kept, roster = status.rematch_kept, status.rematch_roster
    if status.room_id is not None or kept is None or roster is None:
        return None
    if not any(invitee and invitee["player"] == status.player_id for invitee in kept["invitees"]):
        return None
    # At a club's table, whoever opened it may have left.
    by = next((seat["name"] for seat in roster if seat is not None), "")
    names = {"match": status.rematch_of, "room": status.rematch_code, "by": by}
    return {"t": "rematch", **names, "until": kept["until"]}
