"""What the seats are shown during a hand and after it."""

from engine.game import Json
from engine.xianhuahua import scoring
from engine.xianhuahua.cards import CAP, CARDS, MARKS, SEATS
from engine.xianhuahua.patterns import MIXED_XI
from engine.xianhuahua.sorting import arrange
from engine.xianhuahua.state import State

_OPEN_TURNS = ("lead", "follow", "offer")


def public_view(state: State) -> Json:
    hands, claimed = state.hands, state.claimed
    view: Json = {
        "phase": state.phase,
        "dealer": state.dealer,
        "turn": state.turn if state.phase in _OPEN_TURNS else None,
        "counts": [len(hands[0]), len(hands[1]), len(hands[2])],
        "trick": state.steps,
        "claimed_plays": state.claimed_plays,
        "claimed": claimed,
        "marks": [MARKS[claimed[0]], MARKS[claimed[1]], MARKS[claimed[2]]],
        "total": CAP - state.room,
        "beaten": state.beaten,
    }
    if state.once_round:
        view["once_round"] = True
    if state.bound:
        view["bound"] = True
    if state.cut is not None:
        view["cut"] = state.cut
        if not state.steps:
            view["cut_points"] = [CARDS[card].cut_points for card in state.cut]
    if state.folded:
        view["folded"] = state.folded
    if state.lifts:
        view["lifts"] = [{"seat": lift.seat, "against": lift.against} for lift in state.lifts]
    if state.squeezes:
        view["squeezes"] = state.squeezes
    if state.phase == "squeeze":
        view["to_discard"] = state.to_discard
    return view


def private_view(state: State, seat: int) -> Json:
    layout = state.layouts[seat]
    if layout is None:
        layout = state.layouts[seat] = _layout(state, seat)
    prompts = _prompts(state, seat)
    return {**layout, "prompts": prompts} if prompts else layout


def _layout(state: State, seat: int) -> Json:
    """The part of a seat's view that changes only when cards leave its hand."""
    groups = arrange(state.hands[seat])
    return {"hand": [card for group in groups for card in group], "groups": groups, "discards": state.discards[seat]}


def _prompts(state: State, seat: int) -> list[str] | None:
    if seat in state.skipped:
        return ["cannot_beat"]
    if state.to_discard[seat]:
        return [f"discard_{state.to_discard[seat]}"]
    if state.phase == "lead" and seat == state.turn and state.masks[seat] & MIXED_XI == MIXED_XI:
        return ["late_xi"]
    return None


def summary(state: State) -> Json:
    accounts = scoring.accounts_of(state)
    return {
        "scores": scoring.result(state)["scores"],
        "end": state.end,
        "hands": [_layout(state, seat)["hand"] for seat in range(SEATS)],
        "discards": state.discards,
        "claimed": state.claimed,
        "claimed_plays": state.claimed_plays,
        "titles": [line.title for account in accounts for line in account.lines] if accounts else ["draw"],
        "winners": [{**account._asdict(), "lines": [line._asdict() for line in account.lines]} for account in accounts],
        "payments": scoring.payments(state),
    }
