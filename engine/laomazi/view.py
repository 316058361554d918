"""What the seats see."""

from engine.game import Json
from engine.laomazi import scoring
from engine.laomazi.cards import RANKS, TALLY_OF_RANK, bomb_ranks, ranks_in
from engine.laomazi.duties import forfeited_by_pass
from engine.laomazi.patterns import Play
from engine.laomazi.state import State

_LONE_THREE_WARNING = {"move": {"do": "play", "cards": ["3"]}, "prompt": "lone_three_costs"}
_FORFEIT_WARNING = {"move": {"do": "pass"}, "prompt": "pass_voids_bombs"}


def public_view(state: State) -> Json:
    view: Json = {
        "dealer": state.dealer,
        "opener": state.opener,
        "turn": state.turn,
        "counts": [len(cards) for cards in state.hands],
        "called": [
            calls[-1] if calls and cards else None for calls, cards in zip(state.calls, state.hands, strict=True)
        ],
        "table": None if state.to_beat is None else _shown_play(state.plays[-1][0], state.to_beat),
        "passed": state.passed,
        "plays": state.plays,
        "bombs": state.bombs,
    }
    if state.faces:
        view["faces"] = state.faces
    return view


def _shown_play(seat: int, play: Play) -> Json:
    return {"seat": seat, "cards": play.cards, "shape": play.shape}


def private_view(state: State, seat: int) -> Json:
    held, table = state.held[seat], state.to_beat
    view: Json = {"hand": state.hands[seat]}
    if state.voided[seat]:
        void = bomb_ranks(held) & sum(TALLY_OF_RANK[rank] for rank in state.voided[seat])
        if void:
            view["void"] = [RANKS[rank] for rank in ranks_in(void)]
    if seat == state.turn:
        if state.duties:
            view["prompts"] = state.duties
        if table is None:
            if not state.plays:
                view["warnings"] = [_LONE_THREE_WARNING]
        elif forfeited_by_pass(held, table):
            view["warnings"] = [_FORFEIT_WARNING]
    elif seat in state.skipped:
        view["prompts"] = ["cannot_beat"]
    return view


def summary(state: State) -> Json:
    result = scoring.result(state)
    return {
        "scores": result["scores"],
        "winner": result["winner"],
        "hands": state.hands,
        "titles": result["titles"],
        "caught": [{"seat": seat, "title": scoring.caught_title(state, seat)} for seat in scoring.caught_seats(state)],
        "payments": scoring.payments(state),
    }
