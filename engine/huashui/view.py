"""What everybody sees, what one seat sees, and the account of a finished hand."""

from engine.game import Json
from engine.huashui import rules, scoring
from engine.huashui.state import State
from engine.huashui.tiles import FOUR_OF_EACH, copies
from engine.moves import Move

_LIT = {"win": "may_win", "kong": "may_kong", "pung": "may_pung"}


def public_view(state: State) -> Json:
    """Nothing here changes while seats answer a claim."""
    account = state.account
    view = {
        "dealer": state.dealer,
        "turn": state.turn if state.claim is None and account is None else None,
        "counts": list(map(len, state.hands)),
        "wall": len(state.wall),
        "discards": state.discards,
        "last": state.last_discarder,
        "melds": state.melds,
        "offer": state.offer,
        "stacks": state.stacks if account is None else account["result"]["carry"]["stacks"],
        "burst": state.burst,
        "big": state.big,
    }
    if state.melded is not None:
        view["melded"] = state.melded
    if state.followed:
        view["followed"] = True
    return view


def private_view(state: State, seat: int) -> Json:
    view: Json = {"hand": state.hands[seat]}
    if state.account is not None:
        return {**view, "prompts": ["outranked"]} if seat in state.outranked else view
    if state.missed_win[seat]:
        view["missed_win"] = True
    legal = rules.legal(state, seat) if state.claim is not None or seat == state.turn else []
    prompts = _lit_buttons(legal) if legal else []
    if state.claim is not None:
        if seat in state.claim.answers:
            view["answer"] = state.claim.answers[seat]["do"]
            prompts.append("answered")
    elif legal:
        if prompts:
            view["dismiss"] = True
        if state.drawn is not None:
            view["drawn"] = state.drawn
        prompts.append("discard")
    if legal and not state.wall and _has_four(state, seat):
        prompts.append("wall_empty")
    kept_from = state.kept_from[seat]
    if kept_from is not None:
        view["kept_from"] = kept_from["tile"]
        prompts += kept_from["why"]
    if prompts:
        view["prompts"] = prompts
    return view


def summary(state: State) -> Json:
    account = state.account
    assert account is not None
    result = scoring.result(state)
    return {
        "scores": result["scores"],
        "hands": state.hands,
        "melds": state.melds,
        "wall": state.wall,
        "titles": result["titles"],
        "wins": account["wins"],
        "tile": account["tile"],
        "discarder": account["discarder"],
        "payments": scoring.payments(state),
        "stacks": result["carry"]["stacks"],
        "next_big": result["carry"]["big"],
        "final": result["final"],
    }


def _has_four(state: State, seat: int) -> bool:
    """Whether the seat could make a kong now, if the wall had a replacement for it."""
    tally, offer = state.tallies[seat], state.offer
    if offer is not None:
        return copies(tally, offer["tile"]) == 3
    adds = any(copies(tally, meld["cards"][0]) for meld in state.melds[seat])
    return state.turn_from != "pung" and bool(adds or tally & FOUR_OF_EACH)


def _lit_buttons(legal: list[Move]) -> list[str]:
    lit = []
    for move in legal:
        prompt = _LIT.get(move["do"])
        if prompt is None:
            break  # Discards and the pass are listed last.
        if prompt not in lit:
            lit.append(prompt)
    return lit
