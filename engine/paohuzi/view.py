"""What the seats see."""

from engine.game import Json
from engine.paohuzi import scoring
from engine.paohuzi.columns import columns
from engine.paohuzi.state import DRAWN, ON_OFFER, State


def public_view(state: State) -> Json:
    seats, going = state.seats, state.result is None
    on_offer = state.stage in ON_OFFER
    offer = {"card": state.card, "seat": state.turn, "drawn": state.stage == DRAWN} if going and on_offer else None
    return {
        "dealer": state.dealer,
        # Being asked about an opening win, or one after a wei, looks to the others like the wait for a discard.
        "turn": state.turn if going and not on_offer else None,
        "counts": [len(seat.hand) for seat in seats],
        "shown": state.shown,
        "offer": offer,
        "tables": [[group.shown for group in seat.table] for seat in seats],
        "huxi": [seat.huxi for seat in seats],
        "piles": [seat.pile for seat in seats],
        "wall": len(state.wall),
        "buried": len(state.buried),
        "huangfan": state.huangfan(),
    }


def private_view(state: State, seat: int) -> Json:
    cards, claim = state.seats[seat], state.claim
    if cards.columns is None:
        cards.columns = columns(cards)
    view: Json = {"hand": cards.hand, "columns": cards.columns, "passed": cards.passed, "own_huxi": cards.huxi}
    for group in cards.locked:
        view["own_huxi"] += group.huxi
    if not cards.takes:
        view["took_nothing"] = True
    if claim is None:
        if seat == state.turn and state.result is None:
            view["prompts"] = ["discard"]
    elif seat in claim.answers:
        if claim.answers[seat]["do"] != "pass":
            view["claimed"] = claim.answers[seat]
    elif seat in claim.offers:
        view["prompts"] = list({move["do"]: None for move in claim.offers[seat]})
    return view


def summary(state: State) -> Json:
    result = scoring.result(state)
    return {
        "scores": result["scores"],
        "hands": [seat.hand for seat in state.seats],
        "columns": [columns(seat) for seat in state.seats],
        "titles": result["titles"],
        "payments": scoring.payments(state),
        "win": state.win,
        "rising": scoring.rising_fans(state),
        "wall": state.wall,
        "buried": state.buried,
    }
