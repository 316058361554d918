"""The presence supervisor: it keeps each seat in step with its player's newest socket and that socket's gateway."""

import asyncio

from actors.supervisors.looking import Suspects, Sweep
from actors.supervisors.pacing import BACKLOG_ROUND_S, READ_A_SHARD, Errand, Pacer
from actors.supervisors.rounds import in_messages, send_commands, send_heartbeat
from cluster.bus import subjects
from cluster.bus.listening import ListeningSpan
from cluster.bus.mailbox import Mailbox
from cluster.messages.gateway import RecheckSockets
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat, SupervisorHeartbeat
from cluster.messages.supervisors import PresenceChanged, SocketId
from cluster.runtime.tasks import Tasks, Wakeup
from cluster.shard_clocks import ShardClocks
from cluster.store.rooms import mismatches
from cluster.store.rooms.due import overdue_guests
from cluster.store.rooms.mismatches import Gateways, Mismatch
from cluster.wiring import Wiring
from engine.room.commands import Evict, SetPresence

_ROUND_S = 0.25
_BETWEEN_ROUNDS_S = 0.02
_GRACE_EVERY_S = 0.5
_SUSPECTS_A_ROUND = 2000
_SEATS_A_PAGE, _SEATS_A_HURRIED_PAGE = 5000, 20_000
_CUT_SHORT_AT = 1000
"""A gateway of an earlier release names no more players than this, however many have left."""
_PLAYERS_A_MESSAGE = 2000


class PresenceSupervisor:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._loop = asyncio.get_running_loop()
        self._tasks, self._mailbox, self._wakeup = Tasks(), Mailbox(wiring), Wakeup()
        self._echo = ListeningSpan(break_s=3 * HEARTBEAT_INTERVAL_S)
        self._clocks = ShardClocks(wiring)
        self._gateways_heard_at: dict[str, float] = {}
        self._suspects, self._sweep = Suspects(), Sweep(_SEATS_A_PAGE, _SEATS_A_HURRIED_PAGE)
        self._evictions = Pacer()
        self._judged_by = Gateways([], False)

    def start(self) -> None:
        self._mailbox.serve(subjects.PRESENCE_SUPERVISOR, {PresenceChanged: self._changed})
        self._mailbox.listen(subjects.GATEWAY_HEARTBEATS, GatewayHeartbeat, self._heard_gateway)
        self._mailbox.listen(subjects.SUPERVISOR_HEARTBEATS, SupervisorHeartbeat, self._heard_supervisor)
        self._clocks.listen(self._mailbox)
        self._tasks.every(HEARTBEAT_INTERVAL_S, lambda: send_heartbeat(self._wiring, self._mailbox, "presence"))
        self._tasks.every(_BETWEEN_ROUNDS_S, self._round)
        self._tasks.every(BACKLOG_ROUND_S, self._end_graces)

    def stop(self) -> None:
        self._tasks.cancel()
        self._mailbox.close()

    def _heard_gateway(self, beat: GatewayHeartbeat) -> None:
        self._gateways_heard_at[beat["id"]] = self._loop.time()

    def _heard_supervisor(self, beat: SupervisorHeartbeat) -> None:
        if beat["name"] == "presence":
            self._echo.heard()

    def _changed(self, message: PresenceChanged) -> None:
        self._tell_gateways(message.replaced)
        self._suspects.name(message.players)
        if len(message.players) >= _CUT_SHORT_AT:
            self._sweep.hurry()
        self._wakeup.set()

    async def _round(self) -> None:
        await self._wakeup.wait(_ROUND_S)
        now, dead_after_s = self._loop.time(), self._wiring.settings.gateway_dead_after_s
        self._gateways_heard_at = {key: at for key, at in self._gateways_heard_at.items() if now - at < dead_after_s}
        # Silence proves a gateway dead only if this supervisor was listening all the while.
        gateways = Gateways(sorted(self._gateways_heard_at), self._echo.unbroken_s >= dead_after_s)
        if gateways != self._judged_by:
            # A gateway that has died could not name its players, nor those whose sockets closed just before.
            self._judged_by = gateways
            self._sweep.hurry()
        store, suspects = self._wiring.store, self._suspects.take(_SUSPECTS_A_ROUND)
        found = await store.read(mismatches.among, gateways, suspects) if suspects else []
        self._mend(found, gateways)
        if (page := self._sweep.page()) is not None:
            swept, last = await store.read(mismatches.on_page, gateways, *page)
            self._sweep.passed(last)
            mended = set(found)
            self._mend([seat for seat in swept if seat not in mended], gateways)
            found += swept
        self._suspects.judge(seat.player_id for seat in found)
        if len(suspects) >= _SUSPECTS_A_ROUND or self._sweep.is_hurried:
            self._wakeup.set()

    def _mend(self, found: list[Mismatch], gateways: Gateways) -> None:
        commands, unattached = [], []
        for seat in found:
            online = seat.gateway_id in gateways.live
            if online and seat.gateway_id is not None and seat.seat_connection < seat.connection:
                unattached.append(SocketId(seat.gateway_id, seat.player_id, seat.connection))
            # A gateway may have been heard again during the read.
            elif online or seat.gateway_id not in self._gateways_heard_at:
                command = SetPresence(player=seat.player_id, connection=seat.connection, online=online)
                commands.append((seat.shard_id, seat.room_id, command))
        send_commands(self._mailbox, commands)
        self._tell_gateways(unattached)

    def _tell_gateways(self, sockets: list[SocketId]) -> None:
        """Each gateway looks these players up in the store, and pulls them into their rooms or closes their sockets."""
        addressed = ((subjects.gateway(gateway_id), (player_id, number)) for gateway_id, player_id, number in sockets)
        for subject, some in in_messages(addressed, _PLAYERS_A_MESSAGE):
            self._mailbox.send(subject, RecheckSockets(some))

    async def _end_graces(self) -> None:
        if not self._evictions.has_backlog:
            await asyncio.sleep(_GRACE_EVERY_S - BACKLOG_ROUND_S)
        now, times = self._wiring.clock(), self._clocks.times()
        overdue = await self._wiring.store.read(overdue_guests, now, times, READ_A_SHARD)
        errands = [Errand(player, shard_id, room_id, [Evict(player=player)]) for player, room_id, shard_id in overdue]
        send_commands(self._mailbox, self._evictions.pick(errands))
