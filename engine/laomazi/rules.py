"""The course of a hand, from the opening play to the last card."""

from collections.abc import Sequence
from functools import lru_cache

from engine.game import Deal, Json
from engine.laomazi import faults, scoring, suits
from engine.laomazi.cards import (
    DECK_PLACE,
    OPENING_CARD,
    RANKS,
    SEATS,
    TALLY_OF_RANK,
    holds,
    ranks_in,
)
from engine.laomazi.choices import answers, leads
from engine.laomazi.duties import allowed_by, forfeited_by_pass
from engine.laomazi.patterns import BOMB, SHORT_FINISH, Play, play_of
from engine.laomazi.refusals import refusal
from engine.laomazi.state import NEXT_SEAT, State
from engine.moves import Move
from engine.options import Options
from engine.words import IllegalMove

PASS: Move = {"do": "pass"}

_MOST_CALLED = 3
# Others see the same event whether a pass was chosen or not.
_PASS_EVENTS = tuple({"e": "pass", "seat": seat, "say": "pass"} for seat in range(SEATS))
_SKIP_EVENTS = tuple((_PASS_EVENTS[seat], {"e": "cannot_beat", "seat": seat, "to": seat}) for seat in range(SEATS))


def start(options: Options, carry: Json, deal: Deal) -> State:
    hands = [sorted(cards, key=DECK_PLACE.__getitem__) for cards in deal.hands]
    opener = next(seat for seat, cards in enumerate(hands) if OPENING_CARD in cards)
    state = State(options=dict(options), dealer=deal.dealer, opener=opener, turn=opener, hands=hands)
    state.dealt = [list(cards) for cards in deal.hands]
    state.events.append({"e": "opener", "seat": opener, "say": "opener"})
    return state


def waiting(state: State) -> Sequence[int]:
    return () if state.turn is None else (state.turn,)


def legal(state: State, seat: int) -> list[Move]:
    if state.turn_moves is None:
        held = state.held[seat]
        moves = leads(held) if state.to_beat is None else state.answers
        for duty in state.duties:
            moves = allowed_by(duty, moves, held)
        state.turn_moves = moves if state.to_beat is None or state.duties else [*moves, PASS]
    return state.turn_moves


def apply(state: State, seat: int, move: Move) -> None:
    if move["do"] == "play" and "cards" in move and len(move) == 2 + ("groups" in move):
        play = _checked_play(state, seat, move["cards"])
        _play(state, seat, play, *_cards_of(state, seat, play, move.get("groups")))
    elif move == PASS:
        _pass(state, seat)
    else:
        raise refusal("not_allowed")
    state.decision += 1
    if state.hands[seat]:
        _move_on(state, seat)
    else:
        _finish(state, seat)


def _checked_play(state: State, seat: int, cards: list[str]) -> Play:
    play, held, table = _read_play(*cards), state.held[seat], state.to_beat
    if not holds(held, play.tally):
        raise IllegalMove("not_held", faults.why_not_held(play, held))
    if play.shape == SHORT_FINISH and (table is not None or play.tally != held):
        raise IllegalMove("short_of_kickers", faults.why_short(play))
    if table is not None and not play.beats(table):
        raise IllegalMove("does_not_beat", faults.why_not_beating(play, table))
    for duty in state.duties:
        if not allowed_by(duty, [play.move], held):
            raise refusal(duty)
    return play


def _cards_of(state: State, seat: int, play: Play, groups: list[list[str]] | None) -> tuple[list[str], bool]:
    """The cards that leave the hand, and whether the table may see their suits."""
    if groups is not None:
        return suits.named_cards(state, seat, play.cards, groups), True
    if state.faces and state.dealt:
        return suits.by_deal(state, seat, play.cards), True
    return suits.by_suit(state, seat, play.cards), False


def _play(state: State, seat: int, play: Play, cards: list[str], suits_shown: bool) -> None:
    hand = state.hands[seat]
    for card in cards:
        hand.remove(card)
    state.spent += cards
    event = {"e": "play", "seat": seat, "cards": play.cards, "shape": play.shape, "say": play.say}
    if suits_shown or state.faces:
        event["faces"] = faces = cards if suits_shown else play.cards
        state.faces = [*(state.faces or (ranks for _, ranks in state.plays)), faces]
    state.held[seat] -= play.tally
    state.plays.append([seat, play.cards])
    state.passed.clear()
    state.skipped.clear()
    state.events.append(event)
    if play.shape == BOMB:
        _note_bomb(state, seat, play.cards[0])
    state.to_beat = play
    left = len(hand)
    if 0 < left <= _MOST_CALLED:
        state.calls[seat].append(left)
        state.events.append({"e": "call", "seat": seat, "left": left, "say": f"left_{left}"})


def _note_bomb(state: State, seat: int, rank: str) -> None:
    if state.to_beat is not None and state.to_beat.shape == BOMB:
        state.bombs[-1]["beaten"] = True
    void = rank in state.voided[seat]
    state.bombs.append({"seat": seat, "rank": rank, "void": void, "beaten": False})
    if void:
        state.events.append({"e": "void_bomb", "seat": seat, "say": "void_bomb"})


def _pass(state: State, seat: int) -> None:
    if state.to_beat is None:
        raise refusal("must_lead")
    if state.duties:
        raise refusal(state.duties[0])
    state.passed.append(seat)
    state.events.append(_PASS_EVENTS[seat])
    if forfeited := forfeited_by_pass(state.held[seat], state.to_beat):
        voided = state.voided[seat]
        if ranks := [RANKS[rank] for rank in ranks_in(forfeited) if RANKS[rank] not in voided]:
            voided += ranks
            state.events.append({"e": "forfeit", "seat": seat, "to": seat, "ranks": ranks})


def _move_on(state: State, seat: int) -> None:
    """Give the turn to the next seat that can beat the table, or else the lead to the table's own seat."""
    table = state.to_beat
    assert table is not None
    seat = NEXT_SEAT[seat]
    while len(state.passed) < SEATS - 1:
        state.answers = answers(state.held[seat], table)
        if state.answers:
            break
        state.passed.append(seat)
        state.skipped.append(seat)
        state.events += _SKIP_EVENTS[seat]
        seat = NEXT_SEAT[seat]
    else:
        state.to_beat = None
    state.give_turn(seat)


def _finish(state: State, winner: int) -> None:
    state.turn = None
    state.events.append({"e": "win", "seat": winner, "say": "win"})
    for seat in scoring.caught_seats(state):
        state.events.append({"e": "caught", "seat": seat, "say": "caught"})


@lru_cache(maxsize=4096)
def _read_play(*ranks: str) -> Play:
    try:
        play = play_of(sum(map(TALLY_OF_RANK.__getitem__, ranks)))
    except KeyError:
        raise refusal("not_ranks") from None
    except ValueError:
        raise IllegalMove("no_shape", faults.why_no_shape(ranks)) from None
    # Sixteen of one rank would carry over into the next digit of the tally.
    if len(play.cards) != len(ranks):
        raise IllegalMove("no_shape", faults.why_no_shape(ranks))
    return play
