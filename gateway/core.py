"""A gateway without its HTTP: its place on the bus, its sockets' hub, and its calls to the rest of the cluster."""

import asyncio
import os
from collections.abc import Iterable

from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.gateway import ClubChanged, TellPlayers
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S, GatewayHeartbeat
from cluster.messages.supervisors import ClubRulesChanged
from cluster.runtime.tasks import Tasks
from cluster.search_pool import SearchPool
from cluster.store.db.database import StoreUnavailable
from cluster.wiring import Wiring
from engine.game import Json
from gateway.heartbeats import FRESH_S, HeartbeatTracker
from gateway.http.addresses import Addresses
from gateway.limits import Limits
from gateway.live import LiveCopy
from gateway.memo import Memo
from gateway.notifier import Notifier
from gateway.reviews import Reviews
from gateway.rooms.calls import CALL_S, Calls
from gateway.rooms.quick_seat import QuickSeat
from gateway.rooms.requests import RoomRequests
from gateway.sockets.acceptor import Acceptor
from gateway.sockets.hub import Hub
from gateway.sockets.silence import check_silence
from gateway.turns import Turns
from gateway.voice.keeper import ClipKeeper
from gateway.wechat import WeChat

_TIDY_EVERY_S = 30
_REPLAY_BYTES = 32 * 2**20


class Gateway:
    def __init__(self, wiring: Wiring) -> None:
        self.id = wiring.random_hex(12)
        self.wiring, self.settings, self.store = wiring, wiring.settings, wiring.store
        self.mailbox, self.tasks = Mailbox(wiring), Tasks()
        self.limits = Limits(self.settings)
        self.slow_reads, self.computing = Turns(at_once=2), Turns(at_once=1)
        self.erasing = asyncio.Lock()
        self.replays = Memo(_REPLAY_BYTES)
        self.addresses = Addresses(self.settings.trusted_proxies)
        self.live = LiveCopy(wiring, self.mailbox, self.id)
        self.hub = Hub(wiring, self.mailbox, self.id, self.limits, self.live, self.offers, self.live_gateways)
        self.wechat = WeChat(self.settings)
        self.acceptor = Acceptor(self.settings, self.hub, self.tasks)
        self.heartbeats = HeartbeatTracker(self.mailbox, wiring.supports, self.hub.heard_actor)
        self.clips = ClipKeeper(wiring, self.mailbox, self.id, self.live_gateways)
        self.search_pool = SearchPool(self.mailbox)
        self.reviews = Reviews(self.store, self.search_pool, self.tasks, self.limits.reviews)
        self.calls = Calls(wiring, self.mailbox, self.hub, self.offers)
        self.rooms, self.quick_seat = RoomRequests(self.calls, self.live), QuickSeat(self.calls, self.live)
        self._club_rules = Notifier(self.mailbox, subjects.VOTE_SUPERVISOR, ClubRulesChanged)

    def start(self) -> None:
        self.hub.start()
        self.clips.start(self.tasks)
        self.live.start(self.tasks, self.hub.tell_site)
        self.tasks.every(HEARTBEAT_INTERVAL_S, self._send_heartbeat)
        self.tasks.every(0, lambda: check_silence(self.acceptor.wires, self.settings.socket_silence_s))
        self.tasks.every(0, self._club_rules.send_some)
        self.tasks.every(_TIDY_EVERY_S, self._tidy)

    def stop(self) -> None:
        self.hub.stop()
        self.tasks.cancel()
        self.mailbox.close()

    def offers(self, capability: str) -> bool:
        return self.heartbeats.offers(capability)

    def live_gateways(self) -> set[str]:
        """A player whose socket the store places at any other gateway is offline."""
        return {self.id, *self.heartbeats.fresh(self.heartbeats.gateways)}

    async def is_ready(self) -> bool:
        mapped = self.heartbeats.cluster_map(FRESH_S)
        if self.acceptor.draining or not self.wiring.bus.connected or mapped is None or not mapped["ready"]:
            return False
        # A store that cannot be written, as on a full disk, can still be read.
        served = [beat["shard"] for beat in self.heartbeats.fresh(self.heartbeats.actors).values() if beat["shard"]]
        if served and all(shard["stalled"] for shard in served):
            return False
        try:
            async with asyncio.timeout(CALL_S):
                await self.live.read()
        except (StoreUnavailable, TimeoutError):
            return False
        return True

    def recheck_everywhere(self, *player_ids: str) -> None:
        """After a change to players' tokens, bans, cards or invitations: the gateway of each socket looks it up."""
        self.calls.recheck_everywhere(*player_ids)

    def tell_players(self, player_ids: Iterable[str], frame: Json) -> None:
        self.mailbox.send(subjects.ALL_GATEWAYS, TellPlayers(list(player_ids), frame))

    def club_changed(self, club_id: str, *player_ids: str) -> None:
        """After a change to a club, or to these players' places in it. A lost message only delays what follows."""
        self.mailbox.publish(subjects.club(club_id), ClubChanged(players=list(player_ids)))
        self._club_rules.add([club_id])

    def _tidy(self) -> None:
        self.limits.forget_full()
        self.heartbeats.forget_old()
        shards = (beat.said["shard"] for beat in self.heartbeats.actors.values())
        self.hub.router.forget_shards_but({shard["id"] for shard in shards if shard is not None})

    def _send_heartbeat(self) -> None:
        beat: GatewayHeartbeat = {
            "id": self.id,
            "pid": os.getpid(),
            "supports": self.wiring.supports,
            "sockets": len(self.acceptor.wires),
            "draining": self.acceptor.draining,
            "cpu_s": self.wiring.cpu_clock(),
            "commands": self.hub.router.commands,
            "connections": self.acceptor.connections.counted(),
            "now": self.wiring.clock(),
        }
        self.mailbox.publish(subjects.GATEWAY_HEARTBEATS, beat)
