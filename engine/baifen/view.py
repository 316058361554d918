"""What the table shows to everyone, to one seat, and at the end."""

from engine.baifen import scoring
from engine.baifen.cards import SEATS, points_in
from engine.baifen.state import State
from engine.baifen.tricks import off_suit
from engine.game import Json


def public_view(state: State) -> Json:
    view: Json = {
        "dealer": state.dealer,
        "turn": None if state.step == "over" else state.turn,
        "counts": list(map(len, state.hands)),
        "step": state.step,
        "teams": state.teams,
        "bids": state.bids,
        "contract": state.contract or None,
        "declarer": state.declarer,
        "trump": state.trump,
        "called": state.called,
        "kitty_taken": state.kitty_taken,
    }
    if state.void_call:
        view["void_call"] = state.void_call
    if state.sides_public:
        view["helper"] = state.helper
        view["defenders"] = state.defenders()
        view["points"] = state.defenders_points()
    if state.step in ("play", "over"):
        view["trick"] = _laid_out(state, (state.turn - len(state.trick)) % SEATS, state.trick)
        view["played"] = state.played
        view["winners"] = state.winners
        view["point_cards"] = state.point_cards
        view["seat_points"] = list(map(points_in, state.point_cards))
    return view


def _laid_out(state: State, leader: int, trick: list[str]) -> list[Json]:
    assert state.trump
    plays = []
    for place, card in enumerate(trick):
        play = {"seat": (leader + place) % SEATS, "card": card}
        if place and (mark := off_suit(card, trick[0], state.trump)):
            play["mark"] = mark
        plays.append(play)
    return plays


def private_view(state: State, seat: int) -> Json:
    view: Json = {"hand": state.hands[seat]}
    prompts = _turn_prompts(state) if seat == state.turn and state.step != "over" else []
    if seat == state.declarer and state.kitty_taken:
        view["kitty"] = state.kitty
        view["buried"] = state.buried
    elif seat == state.helper and not state.sides_public:
        view["helping"] = True
        prompts.append("you_help")
    if prompts:
        view["prompts"] = prompts
    return view


def _turn_prompts(state: State) -> list[str]:
    if state.step == "bid" and not state.contract:
        return ["ask_bid", "opener_must_bid"]
    if state.step == "call" and state.void_call:
        return ["call_again"]
    return [f"ask_{state.step}"]


def summary(state: State) -> Json:
    result = scoring.result(state)
    return {
        **{key: value for key, value in result.items() if key not in ("next_dealer", "carry")},
        "hands": state.hands,
        "played": state.played,
        "buried": state.buried,
        "called": state.called,
        "defenders": state.defenders(),
        "point_cards": state.point_cards,
        "last_trick_kept": state.winners[-1] not in state.defenders(),
        "payments": scoring.payments(state),
    }
