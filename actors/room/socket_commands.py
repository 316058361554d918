"""What players' sockets send to a shard, by way of their gateways."""

from functools import partial

from orjson import Fragment, dumps

from actors.room import onlookers, talk
from actors.room.committer import Committer
from actors.room.live import LiveRoom, Route
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.messages.envelopes import Envelope, Mark, unpack_commands
from cluster.wiring import Wiring
from engine.room import play
from engine.room.commands import Attach, Coach, Hint, PlayerCommand, SetPresence, SharePosition, Talk, Unknown, Waits
from engine.room.frames import Viewer, error_frame, state_frame
from engine.room.refusals import refusal
from engine.saving import dumps_to_keep
from engine.words import Refusal

_REMEMBERED_REFUSALS = 32
_WithId = PlayerCommand | Unknown
_Unjournaled = Hint | Waits | Coach | Talk | SharePosition


class SocketCommands:
    def __init__(self, wiring: Wiring, runner: RoomRunner, committer: Committer, epoch: int) -> None:
        self._wiring, self._epoch = wiring, epoch
        self._close_m, self._runner, self._committer = wiring.settings.close_seats_m, runner, committer

    def receive(self, payload: bytes) -> None:
        batch = unpack_commands(payload)
        # An earlier owner may have refused what was meant for it. The gateway sends again whatever is dropped.
        if batch.epoch >= self._epoch:
            for envelope in batch.envelopes:
                if self._committer.full:
                    return
                self._take(batch.gateway_id, envelope)

    def _take(self, gateway_id: str, envelope: Envelope) -> None:
        runner, send = self._runner, self._committer.send
        room_id, player_id, connection, serial, command = envelope
        command_id = command.id if isinstance(command, _WithId) else None
        if room_id in runner.busy:
            runner.when_free(room_id, partial(self._take, gateway_id, envelope))
            return
        live = runner.rooms.get(room_id)
        if live is None or (index := live.room.seat_of(player_id)) is None:
            sender = Route(gateway_id, player_id, connection)
            if room_id in runner.damaged:
                self._refuse(sender, room_id, serial, command_id, refusals.room_set_aside())
            else:
                send(sender, room_id, Mark.NOT_SEATED)
            return
        seat, route = live.room.seat(index), live.routes.get(index)
        if connection < seat.connection or (route is not None and connection < route.connection):
            send(Route(gateway_id, player_id, connection), room_id, Mark.REPLACED)
            return
        if route is None or route.connection != connection:
            if route is not None:
                send(route, room_id, Mark.REPLACED)
            route = live.routes[index] = Route(gateway_id, player_id, connection)
        if route.refused is not None and serial in route.refused:
            send(route, room_id, Mark.OTHER, route.refused[serial], command_id)
            return
        try:
            if live.set_aside:
                raise refusals.room_set_aside()
            if isinstance(command, Attach):
                self._attach(live, index, route, command)
            elif isinstance(command, _Unjournaled):
                self._answer(live, index, route, command)
            elif command_id in seat.command_ids:
                send(route, room_id, Mark.STATE, state_frame(live.room, Viewer(index), ack=command_id), command_id)
            else:
                runner.apply(live, index, command)
        except Refusal as refused:
            self._refuse(route, room_id, serial, command_id, refused)
        except Exception as error:
            self._refuse(route, room_id, serial, command_id, runner.fault(live, command.t, error))

    def _answer(self, live: LiveRoom, index: int, route: Route, command: _Unjournaled) -> None:
        """These change no room, and are not journaled."""
        room, ack = live.room, command.id
        if command.room not in (None, room.terms.code):
            raise refusal("stale")
        if isinstance(command, Hint):
            if not room.terms.hints:
                raise refusal("hints_off")
            hint = {"t": "hint", "ask": room.seat(index).ask, "move": play.suggest(room, index), "ack": ack}
            self._committer.send(route, live.id, Mark.OTHER, dumps(hint), ack)
        elif isinstance(command, Waits):
            self._committer.send(route, live.id, Mark.OTHER, _waits_frame(live, index, ack), ack)
        elif isinstance(command, Coach):
            self._committer.send(route, live.id, Mark.OTHER, _coach_frame(live, index, ack), ack)
        elif isinstance(command, Talk):
            talk.say(self._wiring, self._committer, live, index, command.said, command.id, ack)
        else:
            route.position = command.position
            talk.show_nearby(self._committer, live, self._close_m, index, ack)

    def _attach(self, live: LiveRoom, index: int, route: Route, command: Attach) -> None:
        seat = live.room.seat(index)
        seq = seat.seq
        if route.connection > seat.connection:
            self._runner.apply(live, None, SetPresence(player=seat.player, connection=route.connection, online=True))
        if seat.seq == seq:
            self._committer.send(route, live.id, Mark.STATE, state_frame(live.room, Viewer(index)))
        if live.room.terms.spectators:
            onlookers.name_spectators(self._committer, live, route)
        route.network, route.position = command.network, command.position
        # After a failover the seats attach one by one, and half a table's picture is not worth a frame.
        if all(other in live.routes or not each.online for other, each in live.room.people()):
            talk.show_nearby(self._committer, live, self._close_m, index)

    def _refuse(self, route: Route, room_id: str, serial: int, command_id: str | None, refused: Refusal) -> None:
        frame = error_frame(refused, command_id)
        if command_id is not None:
            remembered = route.refused = route.refused or {}
            remembered[serial] = frame
            if len(remembered) > _REMEMBERED_REFUSALS:
                del remembered[next(iter(remembered))]
        self._committer.send(route, room_id, Mark.OTHER if command_id else Mark.STATE, frame, command_id)


def _waits_frame(live: LiveRoom, index: int, ack: str) -> bytes:
    seq = live.room.seat(index).seq
    known = live.waits = live.waits or {}
    if index not in known or known[index][0] != seq:
        known[index] = seq, dumps_to_keep(play.waits(live.room, index))
    return dumps({"t": "waits", "seq": seq, "ready": Fragment(known[index][1]), "ack": ack})


def _coach_frame(live: LiveRoom, index: int, ack: str) -> bytes:
    ask = live.room.seat(index).ask
    if live.coaching is None or live.coaching[0] != ask:
        live.coaching = ask, dumps_to_keep(play.coach(live.room, index))
    return dumps({"t": "coach", "ask": ask, "choices": Fragment(live.coaching[1]), "ack": ack})
