"""The course of a hand: grabbing, tricks, folds (扣牌), lifts (掀牌) and squeezes (紧牌)."""

from collections.abc import Callable, Sequence

from engine.game import Deal, Event, Json
from engine.moves import Move
from engine.options import Options
from engine.xianhuahua import explain
from engine.xianhuahua.cards import CAP, CI, MARKS, SEATS, SQUEEZE_FROM, in_order
from engine.xianhuahua.grab import best_grab
from engine.xianhuahua.patterns import Pattern, can_beat, find_pattern, leads
from engine.xianhuahua.refusals import refusal
from engine.xianhuahua.scoring import accounts_of
from engine.xianhuahua.state import OTHERS, Lift, State, Trick

_FOLD: Move = {"do": "fold"}
_SQUEEZE: Move = {"do": "squeeze"}
_ANSWERS: dict[str, list[Move]] = {"grab": [{"do": "grab"}, {"do": "decline"}], "offer": [_FOLD, {"do": "lift"}]}

# The refusal for a verb that the phase does not take.
_DEMANDS = {"grab": "must_answer_grab", "follow": "must_beat", "offer": "must_answer_fold", "squeeze": "must_discard"}
_NOT_ON_LEAD = {"grab": "no_grab", "decline": "no_grab", "lift": "no_offer"}


def start(options: Options, carry: Json, deal: Deal) -> State:
    state = State(
        once_round=options["trick"] == "once",
        lift_wipes=options["lift_loss"] == "all",
        dealer=deal.dealer,
        cut=deal.cut and list(deal.cut),
        hands=[list(hand) for hand in deal.hands],
        leader=deal.dealer,
        turn=deal.dealer,
    )
    state.events.append({"e": "deal", "seat": deal.dealer})
    if state.cut is not None:
        state.events += [{"e": "cut", "seat": seat, "card": card} for seat, card in enumerate(state.cut)]
        state.events.append({"e": "cut_won", "seat": deal.dealer})
    _ask_to_grab(state, 0)
    return state


def waiting(state: State) -> Sequence[int]:
    if state.phase == "squeeze":
        return [seat for seat in range(SEATS) if state.to_discard[seat]]
    return () if state.phase == "over" else (state.turn,)


def legal(state: State, seat: int) -> list[Move]:
    if state.phase == "squeeze":
        return [{"do": "discard", "choose": state.to_discard[seat]}]
    if state.turn_moves is None:
        state.turn_moves = _turn_moves(state, seat)
    return state.turn_moves


def _turn_moves(state: State, seat: int) -> list[Move]:
    held = state.masks[seat]
    if state.top is not None:
        return [beater.move for beater in state.top.beaters if beater.mask & held == beater.mask]
    if state.phase != "lead":
        return _ANSWERS[state.phase]
    moves = [pattern.move for pattern in leads(held, state.room)]
    if not state.bound:
        moves.append(_FOLD)
    if _squeeze_bar(state, seat) is None:
        moves.append(_SQUEEZE)
    return moves


def apply(state: State, seat: int, move: Move) -> None:
    phase, verb = state.phase, move["do"]
    with_cards = _CARD_MOVES.get((phase, verb))
    if with_cards is not None:
        if len(move) != 2 or "cards" not in move:
            raise refusal("bad_move")
        with_cards(state, seat, move["cards"])
    else:
        bare = _BARE_MOVES.get((phase, verb))
        if bare is None:
            raise refusal(_DEMANDS.get(phase) or _NOT_ON_LEAD.get(verb, "not_allowed"))
        if len(move) != 1:
            raise refusal("bad_move")
        bare(state, seat)
    state.turn_moves = None


def _announce(state: State, event: Event) -> None:
    """Begin an accepted move that every seat sees."""
    state.events.append(event)
    state.skipped = []


def _ask_to_grab(state: State, first_place: int) -> None:
    # Each place from the dealer has its own decision number, asked or not, so the number betrays no decline.
    for place in range(first_place, SEATS):
        seat = (state.dealer + place) % SEATS
        if best_grab(state.masks[seat]) is not None:
            state.turn, state.decision = seat, place + 1
            state.events.append({"e": "ask_grab", "seat": seat, "to": seat})
            return
    state.phase, state.turn, state.decision = "lead", state.dealer, SEATS + 1
    state.events.append({"e": "begin", "seat": state.dealer})


def _grab(state: State, seat: int) -> None:
    _announce(state, {"e": "grab", "seat": seat, "cards": in_order(state.hands[seat]), "say": "grab"})
    _finish(state, "grab")


def _decline(state: State, seat: int) -> None:
    state.events.append({"e": "decline", "seat": seat, "to": seat})
    _ask_to_grab(state, (seat - state.dealer) % SEATS + 1)


def _held_pattern(state: State, seat: int, cards: list[str]) -> Pattern:
    pattern = find_pattern(cards)
    if pattern is None:
        raise explain.not_a_pattern(state, seat, cards) if _holds(state, seat, cards) else refusal("not_held")
    if pattern.mask & state.masks[seat] != pattern.mask:
        raise refusal("not_held")
    return pattern


def _holds(state: State, seat: int, cards: list[str]) -> bool:
    hand = state.hands[seat]
    return all(cards.count(card) <= hand.count(card) for card in cards)


def _lead(state: State, seat: int, cards: list[str]) -> None:
    pattern = _held_pattern(state, seat, cards)
    if len(cards) > state.room:
        raise explain.over_cap(state, len(cards))
    state.steps, state.folded, state.bound = [], [], False
    _play(state, seat, pattern)


def _follow(state: State, seat: int, cards: list[str]) -> None:
    pattern, top = _held_pattern(state, seat, cards), state.top
    assert top is not None
    if pattern not in top.beaters:
        raise explain.does_not_beat(state, seat, pattern, top)
    _play(state, seat, pattern)


def _play(state: State, seat: int, pattern: Pattern) -> None:
    cards = pattern.cards
    _announce(state, {"e": "play", "seat": seat, "cards": cards, "kind": pattern.kind, "say": pattern.say})
    state.take(seat, cards)
    state.steps.append({"seat": seat, "cards": cards})
    state.decision += 1
    for other in OTHERS[seat]:
        if state.once_round and other == state.leader:
            break
        if can_beat(state.masks[other], pattern):
            state.phase, state.turn, state.top = "follow", other, pattern
            return
        state.skipped.append(other)
        state.steps.append({"seat": other, "cards": []})
        state.events.append({"e": "skip", "seat": other, "say": "skip"})
    _claim(state, seat, pattern)


def _claim(state: State, seat: int, pattern: Pattern) -> None:
    played: list[str] = []
    for step in state.steps:
        played += step["cards"]
    old_mark = MARKS[state.claimed[seat]]
    state.add_trick(Trick(seat, pattern, played[: -len(pattern.cards)]))
    mark = MARKS[state.claimed[seat]]
    say = "claim" if mark == old_mark else mark
    state.events.append({"e": "claim", "seat": seat, "cards": pattern.cards, "say": say})
    state.phase, state.leader, state.turn, state.top = "lead", seat, seat, None
    if not state.room:
        _finish(state, "full")
    elif not state.hands[seat]:
        _finish(state, "empty")


def _fold(state: State, seat: int) -> None:
    if state.bound:
        raise refusal("lifted_must_lead" if state.folded else "squeezer_must_lead")
    _announce(state, {"e": "fold", "seat": seat, "say": "fold"})
    state.folded.append(seat)
    if len(state.folded) == SEATS or state.claimed[state.leader] >= CI:
        _finish(state, "fold")
    else:
        state.phase, state.turn = "offer", (seat + 1) % SEATS
        state.decision += 1


def _lift(state: State, seat: int) -> None:
    _announce(state, {"e": "lift", "seat": seat, "against": state.leader, "say": "lift"})
    state.lifts.append(Lift(seat, state.leader))
    state.phase, state.turn, state.bound = "lead", state.leader, True
    state.decision += 1


def _squeeze_bar(state: State, seat: int) -> str | None:
    """The refusal that a squeeze would get now."""
    room, hands = state.room, state.hands
    if CAP - room < SQUEEZE_FROM:
        return "squeeze_too_early"
    one, other = OTHERS[seat]
    return None if len(hands[one]) > room or len(hands[other]) > room else "nothing_to_squeeze"


def _squeeze(state: State, seat: int) -> None:
    bar = _squeeze_bar(state, seat)
    if bar is not None:
        raise explain.squeeze_too_early(state) if bar == "squeeze_too_early" else refusal(bar)
    _announce(state, {"e": "squeeze", "seat": seat, "keep": state.room, "say": "squeeze"})
    for other in OTHERS[seat]:
        state.to_discard[other] = max(len(state.hands[other]) - state.room, 0)
    state.squeezes.append(seat)
    state.phase, state.bound = "squeeze", True
    state.decision += 1


def _discard(state: State, seat: int, cards: list[str]) -> None:
    if len(cards) != state.to_discard[seat]:
        raise explain.discard_count(state.to_discard[seat], len(cards))
    if not _holds(state, seat, cards):
        raise refusal("not_held")
    _announce(state, {"e": "discard", "seat": seat, "count": len(cards)})
    state.discards[seat] = in_order(state.discards[seat] + cards)
    state.take(seat, cards)
    state.to_discard[seat] = 0
    if not any(state.to_discard):
        state.phase = "lead"
        state.decision += 1


def _finish(state: State, end: str) -> None:
    state.phase, state.end = "over", end
    state.events.append({"e": "end", "end": end, "say": "settle" if accounts_of(state) else "draw"})


_CARD_MOVES: dict[tuple[str, str], Callable[[State, int, list[str]], None]] = {
    ("lead", "play"): _lead,
    ("follow", "play"): _follow,
    ("squeeze", "discard"): _discard,
}
_BARE_MOVES: dict[tuple[str, str], Callable[[State, int], None]] = {
    ("grab", "grab"): _grab,
    ("grab", "decline"): _decline,
    ("lead", "fold"): _fold,
    ("lead", "squeeze"): _squeeze,
    ("offer", "fold"): _fold,
    ("offer", "lift"): _lift,
}
