"""One hand, from the opening play to the last card."""

from collections.abc import Sequence
from functools import lru_cache

from engine.game import Hand, Json
from engine.laomazi import scoring, view
from engine.laomazi.cards import CARDS_OF_RANK, RANKS, SEATS, TALLY_OF_RANK, holds, ranks_in, tally_of
from engine.laomazi.choices import answers, leads
from engine.laomazi.duties import MUST_OPEN_WITH_THREE, allowed_by, answer_duties, forfeited_by_pass, lead_duties
from engine.laomazi.patterns import BOMB, SHORT_FINISH, Play, play_of
from engine.laomazi.state import State
from engine.laomazi.words import refusal
from engine.moves import Move

PASS: Move = {"do": "pass"}

_MOST_CALLED = 3
_NEXT_SEAT = (1, 2, 0)
# Others see the same event whether a pass was chosen or not.
_PASS_EVENTS = tuple({"e": "pass", "seat": seat, "say": "pass"} for seat in range(SEATS))
_SKIP_EVENTS = tuple((_PASS_EVENTS[seat], {"e": "cannot_beat", "seat": seat, "to": seat}) for seat in range(SEATS))


class LaomaziHand(Hand):
    __slots__ = (
        "_answers",
        "_duties",
        "_held",
        "_legal",
        "_public",
        "_table",
        "_waiting",
        "decision",
        "events",
        "result",
        "state",
    )

    def __init__(self, state: State) -> None:
        self.state = state
        self.events = []
        self.result = None
        self.decision = state.decision
        self._held = [tally_of(cards) for cards in state.hands]
        self._table: Play | None = None
        self._answers: list[Move] = []
        self._duties: list[str] = []
        self._legal: list[Move] | None = None
        self._waiting: Sequence[int] = ()
        if state.plays and len(state.passed) < SEATS - 1:
            self._table = _read_play(*state.plays[-1][1])
        self._public = view.public_view(state, self._table)
        if state.turn is None:
            self.result = scoring.result(state)
            return
        if self._table is not None:
            self._answers = answers(self._held[state.turn], self._table)
        self._ask(state.turn)

    def waiting(self) -> Sequence[int]:
        return self._waiting

    def legal(self, seat: int) -> list[Move]:
        if seat != self.state.turn:
            return []
        if self._legal is None:
            held = self._held[seat]
            moves = leads(held) if self._table is None else self._answers
            for duty in self._duties:
                moves = allowed_by(duty, moves, held)
            self._legal = moves if self._table is None or self._duties else [*moves, PASS]
        return self._legal

    def public_view(self) -> Json:
        return self._public

    def private_view(self, seat: int) -> Json:
        return view.private_view(self.state, seat, self._held[seat], self._table, self._duties)

    def summary(self) -> Json:
        return scoring.summary(self.state)

    def save(self) -> Json:
        return self.state.save()

    def _apply(self, seat: int, move: Move) -> None:
        if move["do"] == "play" and len(move) == 2 and "cards" in move:
            self._play(seat, self._checked_play(seat, move["cards"]))
        elif move == PASS:
            self._pass(seat)
        else:
            raise refusal("not_allowed")
        self.decision = self.state.decision = self.decision + 1
        if self.state.hands[seat]:
            self._move_on(seat)
        else:
            self._finish(seat)
        self._public["turn"] = self.state.turn

    def _checked_play(self, seat: int, cards: list[str]) -> Play:
        play, held, table = _read_play(*cards), self._held[seat], self._table
        if not holds(held, play.tally):
            raise refusal("not_held")
        if play.shape == SHORT_FINISH and (table is not None or play.tally != held):
            raise refusal("short_of_kickers")
        if table is not None and not play.beats(table):
            raise refusal("does_not_beat")
        for duty in self._duties:
            if not allowed_by(duty, [play.move], held):
                raise refusal(duty)
        return play

    def _play(self, seat: int, play: Play) -> None:
        state, public = self.state, self._public
        hand = state.hands[seat]
        for rank in play.cards:
            for card in CARDS_OF_RANK[rank]:
                if card in hand:
                    hand.remove(card)
                    state.spent.append(card)
                    break
        self._held[seat] -= play.tally
        state.plays.append([seat, play.cards])
        state.passed.clear()
        state.skipped.clear()
        self.events = [{"e": "play", "seat": seat, "cards": play.cards, "shape": play.shape, "say": play.say}]
        if play.shape == BOMB:
            self._note_bomb(seat, play.cards[0])
        self._table = play
        public["table"] = view.shown_table(seat, play)
        left = public["counts"][seat] = len(hand)
        if left <= _MOST_CALLED:
            public["called"][seat] = left or None
            if left:
                state.calls[seat].append(left)
                self.events.append({"e": "call", "seat": seat, "left": left, "say": f"left_{left}"})

    def _note_bomb(self, seat: int, rank: str) -> None:
        state = self.state
        if self._table is not None and self._table.shape == BOMB:
            state.bombs[-1]["beaten"] = True
        void = rank in state.voided[seat]
        state.bombs.append({"seat": seat, "rank": rank, "void": void, "beaten": False})
        if void:
            self.events.append({"e": "void_bomb", "seat": seat, "say": "void_bomb"})

    def _pass(self, seat: int) -> None:
        if self._table is None:
            raise refusal("must_lead")
        if self._duties:
            raise refusal(self._duties[0])
        self.state.passed.append(seat)
        self.events = [_PASS_EVENTS[seat]]
        if forfeited := forfeited_by_pass(self._held[seat], self._table):
            voided = self.state.voided[seat]
            if ranks := [RANKS[rank] for rank in ranks_in(forfeited) if RANKS[rank] not in voided]:
                voided += ranks
                self.events.append({"e": "forfeit", "seat": seat, "to": seat, "ranks": ranks})

    def _move_on(self, seat: int) -> None:
        """Give the turn to the next seat that can beat the table, or else the lead to the table's own seat."""
        state, table = self.state, self._table
        assert table is not None
        seat = _NEXT_SEAT[seat]
        while len(state.passed) < SEATS - 1:
            self._answers = answers(self._held[seat], table)
            if self._answers:
                break
            state.passed.append(seat)
            state.skipped.append(seat)
            self.events += _SKIP_EVENTS[seat]
            seat = _NEXT_SEAT[seat]
        else:
            self._table = self._public["table"] = None
        self._ask(seat)

    def _ask(self, seat: int) -> None:
        state = self.state
        state.turn = seat
        self._waiting = (seat,)
        self._legal = None
        next_count = len(state.hands[_NEXT_SEAT[seat]])
        if self._table is not None:
            self._duties = answer_duties(self._held[seat], self._table, next_count, state.options)
        elif state.plays:
            self._duties = lead_duties(self._held[seat], next_count)
        else:
            self._duties = [MUST_OPEN_WITH_THREE]

    def _finish(self, winner: int) -> None:
        self.state.turn = None
        self._waiting = ()
        self.result = scoring.result(self.state)
        self.events.append({"e": "win", "seat": winner, "say": "win"})
        for seat in scoring.caught_seats(self.state):
            self.events.append({"e": "caught", "seat": seat, "say": "caught"})


@lru_cache(maxsize=4096)
def _read_play(*ranks: str) -> Play:
    try:
        play = play_of(sum(map(TALLY_OF_RANK.__getitem__, ranks)))
    except KeyError:
        raise refusal("not_ranks") from None
    except ValueError:
        raise refusal("no_shape") from None
    # Sixteen of one rank would carry over into the next digit of the tally.
    if len(play.cards) != len(ranks):
        raise refusal("no_shape")
    return play
