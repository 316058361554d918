"""The vote supervisor: verdicts, kept seats, clubs' lobbies, rooms that lapse, and pruning old rows."""

from actors.supervisors.looking import AGAIN_S, Suspects, Sweep
from actors.supervisors.pacing import BACKLOG_ROUND_S, READ_A_SHARD, Errand, Pacer
from actors.supervisors.rounds import send_commands, send_heartbeat
from actors.supervisors.upkeep import Upkeep, in_steps
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.heartbeats import HEARTBEAT_INTERVAL_S
from cluster.messages.supervisors import ClubRulesChanged, VotesChanged
from cluster.runtime.tasks import Tasks, Wakeup
from cluster.shard_clocks import ShardClocks
from cluster.store.care import chat, erasure
from cluster.store.clubs import strays
from cluster.store.db import retention_time
from cluster.store.db.retention import prune_some
from cluster.store.rooms.due import DueRoom, due_rooms
from cluster.wiring import Wiring
from engine.room.commands import Command, CountStallers, Expel, FreeSeats, Lapse, Verdict
from engine.room.votes import tally

_ROUND_S = 0.5
_BETWEEN_ROUNDS_S = 0.01
_CLUBS_A_ROUND = 20
_ROOMS_A_PAGE, _ROOMS_A_HURRIED_PAGE = 1000, 5000
_BETWEEN_CLUB_ROUNDS_S = 0.1
_PRUNE_EVERY_S = 60


class VoteSupervisor:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._tasks, self._mailbox, self._wakeup = Tasks(), Mailbox(wiring), Wakeup()
        self._club_wakeup, self._clocks = Wakeup(), ShardClocks(wiring)
        self._pacer, self._clubs, self._sweep = Pacer(), Suspects(), Sweep(_ROOMS_A_PAGE, _ROOMS_A_HURRIED_PAGE)

    def start(self) -> None:
        self._mailbox.serve(
            subjects.VOTE_SUPERVISOR,
            {VotesChanged: lambda _: self._wakeup.set(), ClubRulesChanged: self._club_changed},
        )
        self._clocks.listen(self._mailbox)
        self._tasks.every(HEARTBEAT_INTERVAL_S, lambda: send_heartbeat(self._wiring, self._mailbox, "votes"))
        self._tasks.every(_BETWEEN_ROUNDS_S, self._round)
        self._tasks.every(_BETWEEN_CLUB_ROUNDS_S, self._expel_strays)
        self._tasks.every(_PRUNE_EVERY_S, self._prune)
        self._tasks.every(_BETWEEN_ROUNDS_S, Upkeep(self._wiring).round)

    def stop(self) -> None:
        self._tasks.cancel()
        self._mailbox.close()

    async def _round(self) -> None:
        await self._wakeup.wait(BACKLOG_ROUND_S if self._pacer.has_backlog else _ROUND_S)
        due = await self._wiring.store.read(due_rooms, self._clocks.times(), READ_A_SHARD)
        errands = [Errand(room.id, room.shard_id, room.id, _what_is_due(room, now)) for room, now in due]
        send_commands(self._mailbox, self._pacer.pick(errands))

    def _club_changed(self, message: ClubRulesChanged) -> None:
        self._clubs.name(message.clubs)
        if not message.clubs:
            self._sweep.hurry()
        self._club_wakeup.set()

    async def _expel_strays(self) -> None:
        await self._club_wakeup.wait(AGAIN_S)
        store, club_ids = self._wiring.store, self._clubs.take(_CLUBS_A_ROUND)
        found = await store.read(strays.of_clubs, club_ids) if club_ids else []
        if (page := self._sweep.page()) is not None:
            swept, last = await store.read(strays.on_page, *page)
            self._sweep.passed(last)
            found += swept
        self._clubs.judge(each.club_id for each in found)
        commands = ((each.shard_id, each.room_id, Expel(player=each.player_id)) for each in dict.fromkeys(found))
        send_commands(self._mailbox, commands)
        if len(club_ids) >= _CLUBS_A_ROUND or self._sweep.is_hurried:
            self._club_wakeup.set()

    async def _prune(self) -> None:
        wiring = self._wiring
        now = await wiring.store.write(retention_time.advance, wiring.clock(), wiring.clock_offset())
        await in_steps(lambda: wiring.store.write(prune_some, now, wiring.settings))
        await chat.trim(wiring.store)
        for player_id in await wiring.store.read(erasure.unfinished):
            await erasure.finish(wiring.store, player_id)


def _what_is_due(room: DueRoom, now: float) -> list[Command]:
    """The room refuses whichever of these does not hold."""
    if (vote := room.vote) is not None:
        counted = tally(vote["answers"], vote["deadlines"], [seat["bot"] for seat in room.roster], now)
        if counted.passed is not None or counted.answers != vote["answers"]:
            return [Verdict(vote=vote["id"], answers=counted.answers, passed=counted.passed)]
        return [CountStallers(vote=vote["id"]), Lapse()]
    return [Lapse()] if room.kept is None else [FreeSeats(), Lapse()]
