"""What a viewer is sent, as JSON text. The parts that all viewers share are encoded once."""

from collections.abc import Sequence
from typing import NamedTuple

from orjson import dumps

from engine.game import Event, Json
from engine.room.closing import paid
from engine.room.effects import LeaveReason
from engine.room.rematch import listed_kept, shown_kept
from engine.room.stalling import shown_stall
from engine.room.state import Room, Seat, Vote
from engine.shuffle import commitment
from engine.words import Refusal


class Viewer(NamedTuple):
    """Whom a frame is for."""

    seat: int | None
    """The seat whose private cards, events and choices the viewer may see, if any."""


PUBLIC = Viewer(None)


def state_frame(room: Room, viewer: Viewer, events: Sequence[Event] = (), ack: str | None = None) -> bytes:
    index, hand = viewer.seat, room.hand
    if room.head_json is None:
        room.head_json = dumps(_head(room))[:-1]
    own: Json = {"you": index, "events": [event for event in events if event.get("to", index) == index]}
    if index is not None:
        seat = room.seat(index)
        own["seq"], own["ask"] = seat.seq, seat.ask
        own["legal"] = () if hand is None or seat.decision is None else hand.legal(index)
        if seat.deadline is not None:
            own["deadline"] = seat.deadline
        if seat.auto_at is not None:
            own["auto_at"] = seat.auto_at
    if room.vote is not None and (stall := shown_stall(room, index)) is not None:
        own["stall"] = stall
    if ack is not None:
        own["ack"] = ack
    if hand is None:
        return b'%b,"view":null,%b' % (room.head_json, dumps(own)[1:])
    if room.public_json is None:
        public = hand.public_view()
        shown = public if hand.result is None else {**public, "summary": hand.summary()}
        room.public_json = dumps(shown)[1:] + b"}"
    if index is None:
        return b'%b,%b,"view":{%b' % (room.head_json, dumps(own)[1:-1], room.public_json)
    # `view` comes last, so that its closing braces can give way to the public part.
    own["view"] = hand.private_view(index)
    return b",".join((room.head_json, dumps(own)[1:-2], room.public_json))


def watching_frame(room: Room, events: Sequence[Event] = ()) -> bytes:
    return b'{"t":"watching"' + state_frame(room, PUBLIC, events).removeprefix(b'{"t":"state"')


def left_frame(code: str, reason: LeaveReason) -> bytes:
    return dumps({"t": "left", "room": code, "reason": reason})


def error_frame(refusal: Refusal, ack: str | None = None) -> bytes:
    return with_ack(dumps({"t": "error", **refusal.json()}), ack)


def with_ack(frame: bytes, ack: str | None) -> bytes:
    return frame if ack is None else b'%b,"ack":%b}' % (frame[:-1], dumps(ack))


def shown_vote(vote: Vote | None) -> Json | None:
    if vote is None:
        return None
    return {"id": vote.id, "by": vote.by, "answers": list(vote.answers), "deadlines": list(vote.deadlines)}


def shown_seat(seat: Seat | None) -> Json | None:
    if seat is None:
        return None
    shown = {
        "player": seat.player,
        "name": seat.name,
        "online": seat.online,
        "ready": seat.ready,
        "score": seat.score,
        "bot": seat.bot,
        **shown_level(seat),
    }
    return {**shown, "auto": True} if seat.auto else shown


def shown_level(seat: Seat) -> Json:
    return {} if seat.level == "normal" else {"level": seat.level}


def _head(room: Room) -> Json:
    terms = room.terms
    head = {
        "t": "state",
        "room": terms.code,
        "match": terms.id,
        "game": terms.game,
        "options": terms.options,
        "pay": terms.pay,
        "price": room.price,
        "hints": terms.hints,
        "host": next((index for index, _ in room.people() if room.is_host(index)), None),
        "phase": room.phase,
        "hand": room.hand_number,
        "hands": terms.hands,
        "seats": [shown_seat(seat) for seat in room.seats],
        "vote": shown_vote(room.vote),
        "deal": {"commitment": commitment(room.seed), "entropy": room.entropy},
    }
    # Most rooms have none of these, and every move pays for each byte of a frame.
    switches = ("spectators", "auto_play_s", "club", "practice")
    head.update({key: value for key in switches if (value := getattr(terms, key))})
    if not terms.host_sits:
        head["for_others"] = True
    if room.kept is not None:
        head["kept"] = shown_kept(listed_kept(room.kept))
    if room.revealed is not None:
        head["revealed"] = room.revealed
    if room.phase == "closed":
        head.update(reason=room.reason, paid=paid(room))
        if room.revealed is not None:
            head["deal"] = {key: room.revealed[key] for key in ("commitment", "entropy")}
    return head
