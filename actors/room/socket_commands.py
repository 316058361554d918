"""What players' sockets send to a shard, by way of their gateways."""

from functools import partial

from orjson import dumps

from actors.room import talk
from actors.room.committer import Committer
from actors.room.live import LiveRoom, Route
from actors.room.runner import RoomRunner
from cluster import refusals
from cluster.messages.envelopes import Mark, unpack_commands
from cluster.settings import Settings
from engine.game import Json
from engine.room import play
from engine.room.frames import error_frame, state_frame
from engine.room.refusals import refusal
from engine.words import Refusal

_REMEMBERED_REFUSALS = 32
_BESIDE_THE_JOURNAL = frozenset({"attach", "hint", "talk", "position"})


class SocketCommands:
    def __init__(self, settings: Settings, runner: RoomRunner, committer: Committer, epoch: int) -> None:
        self._epoch = epoch
        self._close_m, self._runner, self._committer = settings.close_seats_m, runner, committer

    def receive(self, payload: bytes) -> None:
        gateway_id, envelopes, epoch = unpack_commands(payload)
        # What was meant for an earlier owner, that one may have refused. What is dropped, its gateway sends again.
        if epoch >= self._epoch:
            for room_id, player_id, connection, command in envelopes:
                if self._committer.full:
                    return
                self._take(gateway_id, room_id, player_id, connection, command)

    def _take(self, gateway_id: str, room_id: str, player_id: str, connection: int, command: Json) -> None:
        runner, send = self._runner, self._committer.send
        if room_id in runner.busy:
            runner.when_free(room_id, partial(self._take, gateway_id, room_id, player_id, connection, command))
            return
        live = runner.rooms.get(room_id)
        if live is None or (index := live.room.seat_of(player_id)) is None:
            send(Route(gateway_id, player_id, connection), room_id, Mark.NOT_SEATED)
            return
        seat, route = live.room.seat(index), live.routes.get(index)
        if connection < seat.connection or (route is not None and connection < route.connection):
            send(Route(gateway_id, player_id, connection), room_id, Mark.REPLACED)
            return
        if route is None or route.connection != connection:
            if route is not None:
                send(route, room_id, Mark.REPLACED)
            route = live.routes[index] = Route(gateway_id, player_id, connection)
        serial, command_id = command.pop("n", 0), command.get("id")
        if route.refused is not None and serial in route.refused:
            send(route, room_id, Mark.OTHER, route.refused[serial], command_id)
            return
        try:
            if command["t"] in _BESIDE_THE_JOURNAL or command_id in seat.command_ids:
                self._answer(live, index, route, command)
            else:
                runner.apply(live, index, command)
        except Refusal as refused:
            self._refuse(route, room_id, serial, command_id, refused)
        except Exception as error:
            self._refuse(route, room_id, serial, command_id, runner.fault(live, error))

    def _answer(self, live: LiveRoom, index: int, route: Route, command: Json) -> None:
        room, kind, ack = live.room, command["t"], command.get("id")
        if live.set_aside:
            raise refusals.room_set_aside()
        if kind == "attach":
            self._attach(live, index, route, command)
        elif kind not in _BESIDE_THE_JOURNAL:
            self._committer.send(route, live.id, Mark.STATE, state_frame(room, index, ack=ack), ack)
        elif command.get("room", room.terms.code) != room.terms.code:
            raise refusal("stale")
        elif kind == "hint":
            hint = {"t": "hint", "ask": room.seat(index).ask, "move": play.suggest(room, index), "ack": ack}
            self._committer.send(route, live.id, Mark.OTHER, dumps(hint), ack)
        elif kind == "talk":
            talk.say(self._committer, live, index, command["said"], command["id"], ack)
        else:
            route.position = command["position"]
            talk.show_nearby(self._committer, live, self._close_m, index, ack)

    def _attach(self, live: LiveRoom, index: int, route: Route, command: Json) -> None:
        """A socket asks for its seat's whole state."""
        seat = live.room.seat(index)
        seq = seat.seq
        if route.connection > seat.connection:
            presence = {"t": "presence", "player": seat.player, "connection": route.connection, "online": True}
            self._runner.apply(live, None, presence)
        if seat.seq == seq:
            self._committer.send(route, live.id, Mark.STATE, state_frame(live.room, index))
        route.network, route.position = command["network"], command["position"]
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
