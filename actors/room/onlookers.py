"""What a room tells those who have no seat in it: its spectators, its club's hall, and a host who does not sit."""

from orjson import dumps

from actors.room.committer import Committer
from actors.room.live import LiveRoom, Route, Spectators
from cluster import refusals
from cluster.bus import subjects
from cluster.messages.base import Request
from cluster.messages.envelopes import Mark
from cluster.messages.gateway import ClubChanged, TellPlayers
from cluster.messages.shard import PublicFrame, Watched, WatchRoom
from engine.game import Event
from engine.room.effects import Effects
from engine.room.frames import watching_frame
from engine.room.refusals import refusal

MOST_SPECTATORS = 50
_FORGOTTEN_AFTER_S = 7


def tell(committer: Committer, live: LiveRoom, effects: Effects) -> None:
    """After a change. A move that ends no hand reaches spectators alone."""
    room, terms = live.room, live.room.terms
    if live.spectators is not None and effects.public:
        live.spectators.shown_entry = room.entries
        committer.publish(subjects.spectators(terms.id), _public_frame(committer, live, effects.events))
    if effects.listed and (effects.started or effects.record is not None or room.phase in ("waiting", "closed")):
        if terms.club is not None:
            committer.publish(subjects.club(terms.club), ClubChanged(rooms=[terms.id]))
        elif not terms.host_sits:
            message = TellPlayers([terms.host], {"t": "rooms_changed"})
            committer.publish(subjects.ALL_GATEWAYS, Request(message.kind, message))


def watch(committer: Committer, live: LiveRoom, now: float, message: WatchRoom) -> Watched:
    if live.set_aside:
        raise refusals.room_set_aside()
    if not live.room.terms.spectators:
        raise refusal("spectators_off")
    spectators = live.spectators = live.spectators or Spectators(live.room.entries)
    before, admitted = spectators.names, dict[str, str]()
    spectators.by_gateway[message.gateway_id] = (now, admitted)
    everyone = set(spectators.names)
    for player_id, name in message.names.items():
        if player_id in everyone or len(everyone) < MOST_SPECTATORS:
            everyone.add(player_id)
            admitted[player_id] = name
    _tell_seats(committer, live, before)
    return Watched(list(admitted), _public_frame(committer, live, []))


def forget_silent(committer: Committer, live: LiveRoom, now: float) -> None:
    if (spectators := live.spectators) is not None:
        before = spectators.names
        heard = {key: each for key, each in spectators.by_gateway.items() if now - each[0] < _FORGOTTEN_AFTER_S}
        spectators.by_gateway = heard
        _tell_seats(committer, live, before)
        if not heard:
            live.spectators = None


def name_spectators(committer: Committer, live: LiveRoom, route: Route) -> None:
    names = {} if live.spectators is None else live.spectators.names
    listed = [{"player": player_id, "name": name} for player_id, name in names.items()]
    frame = dumps({"t": "spectators", "room": live.room.terms.code, "spectators": listed})
    committer.send(route, live.id, Mark.OTHER, frame)


def _tell_seats(committer: Committer, live: LiveRoom, before: dict[str, str]) -> None:
    if live.spectators is not None and live.spectators.names != before:
        for route in live.routes.values():
            name_spectators(committer, live, route)


def _public_frame(committer: Committer, live: LiveRoom, events: list[Event]) -> PublicFrame:
    assert live.spectators is not None
    version = (committer.epoch, live.spectators.shown_entry)
    return PublicFrame(version, watching_frame(live.room, events).decode(), live.room.phase == "closed")
