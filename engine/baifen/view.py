"""What the table shows to everyone, to one seat, and at the end."""

from engine.baifen import scoring
from engine.baifen.cards import SEATS, points_in
from engine.baifen.play import off_suit
from engine.baifen.table import Table
from engine.game import Json


def public_view(table: Table) -> Json:
    view: Json = {
        "dealer": table.dealer,
        "turn": None if table.step == "over" else table.turn,
        "counts": list(map(len, table.hands)),
        "step": table.step,
        "teams": table.teams,
        "bids": table.bids,
        "contract": table.contract or None,
        "declarer": table.declarer,
        "trump": table.trump,
        "called": table.called,
        "kitty_taken": table.kitty_taken,
    }
    if table.void_call:
        view["void_call"] = table.void_call
    if table.sides_public:
        view["helper"] = table.helper
        view["defenders"] = table.defenders()
        view["points"] = table.defenders_points()
    if table.step in ("play", "over"):
        view["trick"] = _laid_out(table, (table.turn - len(table.trick)) % SEATS, table.trick)
        view["played"] = table.played
        view["winners"] = table.winners
        view["point_cards"] = table.point_cards
        view["seat_points"] = list(map(points_in, table.point_cards))
    return view


def _laid_out(table: Table, leader: int, trick: list[str]) -> list[Json]:
    assert table.trump
    plays = []
    for place, card in enumerate(trick):
        play = {"seat": (leader + place) % SEATS, "card": card}
        if place and (mark := off_suit(card, trick[0], table.trump)):
            play["mark"] = mark
        plays.append(play)
    return plays


def private_view(table: Table, seat: int) -> Json:
    view: Json = {"hand": table.hands[seat]}
    prompts = _turn_prompts(table) if seat == table.turn and table.step != "over" else []
    if seat == table.declarer and table.kitty_taken:
        view["kitty"] = table.kitty
        view["buried"] = table.buried
    elif seat == table.helper and not table.sides_public:
        view["helping"] = True
        prompts.append("you_help")
    if prompts:
        view["prompts"] = prompts
    return view


def _turn_prompts(table: Table) -> list[str]:
    if table.step == "bid" and not table.contract:
        return ["ask_bid", "opener_must_bid"]
    if table.step == "call" and table.void_call:
        return ["call_again"]
    return [f"ask_{table.step}"]


def summary(table: Table, result: Json) -> Json:
    return {
        **{key: value for key, value in result.items() if key not in ("next_dealer", "carry")},
        "hands": table.hands,
        "played": table.played,
        "buried": table.buried,
        "called": table.called,
        "defenders": table.defenders(),
        "point_cards": table.point_cards,
        "last_trick_kept": table.winners[-1] not in table.defenders(),
        "payments": scoring.payments(table),
    }
