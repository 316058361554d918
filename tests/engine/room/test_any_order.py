"""Whatever comes in whatever order, a room keeps its promises."""

from contextlib import suppress

import orjson
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from engine.registry import GAMES
from engine.room import closing, votes
from engine.room.snapshot import load_room, save_room
from engine.words import Refusal
from tests.engine.room.rig import Table, all_of, frames_of

SEATS = st.integers(0, 3)
SETUPS = [{"game": game} for game in GAMES] + [{"game": "paohuzi", "options": {"seats": 2}}]


class AnyOrder(RuleBasedStateMachine):
    @initialize(
        setup=st.sampled_from(SETUPS),
        pay=st.sampled_from(["owner", "split"]),
        hands=st.sampled_from([9, 2, 1]),
        secret=st.integers(0, 99),
        started=st.booleans(),
    )
    def create(self, setup, pay, hands, secret, started):
        self.setup = {**setup, "pay": pay, "hands": hands}
        self.start(str(secret), started)

    def start(self, secret, started):
        self.table = Table(**self.setup, secret=secret, people=None if started else 1)
        if started:
            self.table.deal()
        self.snapshot = save_room(self.table.room), len(self.table.journal)
        self.frames = frames_of(self.table.room)
        self.vote_ends = {}

    @property
    def room(self):
        return self.table.room

    def person(self, number):
        people = [index for index, _ in self.room.people()]
        return people[number % len(people)]

    def attempt(self, act, *args, **kwargs):
        """A seat that is not told has the frame that it had, and one that is told has the next `seq`."""
        told = ()
        with suppress(Refusal):
            told = act(*args, **kwargs).told
        before, self.frames = self.frames, frames_of(self.room)
        for index, (old, new) in enumerate(zip(before, self.frames, strict=True)):
            if old and new and index in told:
                assert new["seq"] == old["seq"] + 1
                assert new["ask"] > old["ask"] or (new["ask"], new["legal"]) == (old["ask"], old["legal"])
            elif old and new:
                assert new == old

    @precondition(lambda self: self.room.phase == "closed")
    @rule(started=st.booleans())
    def play_again(self, started):
        self.start(self.room.terms.secret + "+", started)

    @rule(seconds=st.sampled_from([1, 30, 60, 299, 300, 3600, 86400]))
    def wait(self, seconds):
        self.table.wait(seconds)

    @rule(player=st.integers(0, 5), cards=st.sampled_from([100, 0]), online=st.booleans())
    def join(self, player, cards, online):
        self.attempt(self.table.join, f"p{player}", cards, online)

    @rule(seat=SEATS, kind=st.sampled_from(["ready", "dissolve", "add_bot", "leave"]))
    def send(self, seat, kind):
        self.attempt(self.table.send, self.person(seat), kind)

    @rule(seat=SEATS, by=st.sampled_from(["p0", "p1"]))
    def kick(self, seat, by):
        self.attempt(self.table.kick, seat % len(self.room.seats), by)

    @rule()
    def all_ready(self):
        for index, _ in list(self.room.people()):
            self.attempt(self.table.send, index, "ready", entropy=str(index))

    @precondition(lambda self: self.room.phase == "playing")
    @rule(moves=st.sampled_from([1, 3, 200]), who=SEATS)
    def play(self, moves, who):
        for _ in range(moves):
            if waiting := self.room.hand.waiting():
                self.attempt(self.table.move, waiting[who % len(waiting)])

    @rule(
        seat=SEATS, verb=st.sampled_from(["pass", "discard", "play", "win"]), card=st.integers(0, 12), old=st.booleans()
    )
    def try_a_move(self, seat, verb, card, old):
        frame = self.frames[self.person(seat)]
        cards = {} if verb in ("pass", "win") or not frame["view"] else {"cards": frame["view"]["hand"][card:][:1]}
        self.attempt(self.table.send, frame["you"], "move", ask=frame["ask"] - old, move={"do": verb, **cards})

    @rule(seat=SEATS, agree=st.booleans(), old=st.booleans())
    def vote(self, seat, agree, old):
        self.attempt(self.table.send, self.person(seat), "vote", vote=self.room.votes_opened - old, agree=agree)

    @rule(seat=SEATS, online=st.booleans(), newer=st.integers(-1, 1))
    def presence(self, seat, online, newer):
        seat = self.room.seat(self.person(seat))
        self.attempt(self.table.tell, "presence", player=seat.player, connection=seat.connection + newer, online=online)

    @rule()
    def supervise(self):
        if self.room.vote is not None:
            self.attempt(self.table.verdict)
        if self.room.vote is not None:
            self.attempt(self.table.count_stallers)
        if (vote := self.room.vote) is not None:
            assert self.table.now < votes.verdict_due_at(self.room, vote) <= self.vote_ends[vote.id]
        for index, seat in list(self.room.people()):
            self.attempt(self.table.tell, "evict", player=seat.player)
            self.attempt(self.table.tell, "time_out", seat=0 if self.room.seats[index] is None else index)
        self.attempt(self.table.tell, "lapse")

    @rule(long=st.booleans())
    def outage(self, long):
        self.attempt(self.table.tell, "resume", long=long)
        if long:
            self.vote_ends.clear()

    @precondition(lambda self: self.room.phase != "closed")
    @rule(snapshot=st.booleans())
    def fail_over(self, snapshot):
        rebuilt = self.table.replayed(*self.snapshot)
        assert all_of(rebuilt) == all_of(self.room)
        self.table.room = rebuilt
        if snapshot:
            self.snapshot = save_room(rebuilt), len(self.table.journal)
            self.table.room = load_room(self.snapshot[0])

    @invariant()
    def cached_frames_are_fresh(self):
        assert frames_of(self.room) == all_of(self.room)[-1]

    @invariant()
    def scores_are_those_of_the_finished_hands(self):
        stake, records = self.room.game.stake(self.room.terms.options), self.table.records
        assert [record["number"] for record in records] == list(range(1, self.room.hands_played + 1))
        for index, seat in self.room.taken():
            assert seat.score == stake * sum(record["result"]["scores"][index] for record in records)
        assert sum(seat.score for _, seat in self.room.taken()) == 0

    @invariant()
    def the_price_is_paid_only_for_a_settled_hand(self):
        room = self.room
        owed = room.terms.share * len(room.seats) if room.phase == "closed" and self.table.records else 0
        assert sum(closing.paid(room)) == owed

    @invariant()
    def seats_are_sound(self):
        players = [seat.player for _, seat in self.room.taken()]
        assert players[0] == "p0" and len(set(players)) == len(players)
        assert not self.room.started or len(players) == len(self.room.seats)

    @invariant()
    def a_hand_in_play_waits_for_someone_and_keeps_its_seed(self):
        assert any(frame and frame["legal"] for frame in self.frames) == (self.room.phase == "playing")
        assert self.room.phase == "closed" or self.room.seed.encode() not in orjson.dumps(self.frames)

    @invariant()
    def a_vote_has_an_end(self):
        if (vote := self.room.vote) is not None:
            ends_at = self.vote_ends.setdefault(vote.id, self.table.now + 900)
            assert self.room.phase in ("playing", "between") and vote.answers[vote.by] is True
            for index, seat in self.room.taken():
                assert (vote.deadlines[index] is None) == (seat.bot or vote.answers[index] is not None)
                assert (vote.deadlines[index] or 0) <= ends_at


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(
    max_examples=60, stateful_step_count=50, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
