"""What a player does next. The probabilities are per call, and assume five to ten calls per second."""

from random import Random

from deploy.drills.checks.requests import HttpRequest
from deploy.drills.random_play import random_move, random_options
from engine.game import Json
from engine.registry import GAMES

_HANDS = (1, 1, 1, 2, 2, 3, 9)
"""Nine hands cost two cards per seat, so a second price is tested."""
_AUTO_PLAY_S = (1, 1, 3, 4)
"""The short clock runs out on a slow player, and the long ones in an outage."""


def choose_terms(rng: Random, extras_share: float) -> Json:
    game = GAMES[rng.choice(list(GAMES))]
    return {
        "game": game.id,
        "options": random_options(rng, game),
        "hands": rng.choice(_HANDS),
        "hints": rng.random() < 0.8,
        "spectators": rng.random() < extras_share,
        "auto_play_s": rng.choice(_AUTO_PLAY_S) if rng.random() < extras_share else None,
    }


def choose_setup(rng: Random, extras_share: float = 0) -> Json:
    pay = rng.choice(("owner", "split"))
    return {**choose_terms(rng, extras_share), "pay": pay, "sit": pay == "split" or rng.random() >= extras_share}


def choose_hosting(rng: Random, state: Json, chance: float) -> HttpRequest | None:
    """A request that only a lobby's host, or its club's manager, may make."""
    if state["phase"] != "waiting" or rng.random() > chance:
        return None
    if rng.random() < 0.1:
        return HttpRequest("disband", {}, state["room"], state["match"])
    seats = enumerate(state["seats"])
    others = [{"seat": index, "player": seat["player"]} for index, seat in seats if seat and index != state["host"]]
    return HttpRequest("kick", rng.choice(others), state["room"], state["match"]) if others else None


def choose_command(
    rng: Random, state: Json, *, ending: bool = False, may_dissolve: bool = True, stalling: bool = False
) -> Json | None:
    """A command for an open room, without its `id`. A player who is `ending` leaves, proposes and agrees."""
    if state["phase"] == "waiting":
        chosen = _in_lobby(rng, state, ending)
    else:
        chosen = _stall(rng, state) if stalling else _in_play(rng, state, ending, may_dissolve)
    return chosen and {**chosen, "room": state["room"]}


def choose_move(rng: Random, state: Json) -> Json:
    # Random play reaches the odd corners, and the bot's play gets hands won.
    if rng.random() < 0.25:
        move = random_move(rng, state["legal"], state["view"])
    else:
        move = GAMES[state["game"]].bot(state["view"], state["legal"])
    return {"t": "move", "room": state["room"], "hand": state["hand"], "ask": state["ask"], "move": move}


def _in_lobby(rng: Random, state: Json, ending: bool) -> Json | None:
    owner = state["you"] == state["host"]
    if ending or rng.random() < 0.015:
        return {"t": "dissolve" if owner and rng.random() < 0.5 else "leave"}
    # Now and then one that must be refused: a guest's, or in a split room.
    if None in state["seats"] and rng.random() < (0.12 if owner and state["pay"] == "owner" else 0.01):
        return {"t": "add_bot"}
    return _ready(rng, state) if rng.random() < 0.3 else None


def _in_play(rng: Random, state: Json, ending: bool, may_dissolve: bool) -> Json | None:
    vote = state["vote"]
    if vote is not None and vote["answers"][state["you"]] is None and rng.random() < (1 if ending else 0.1):
        return {"t": "vote", "vote": vote["id"], "agree": ending or rng.random() < 0.7}
    # In a room without auto-play this must be refused.
    is_auto = "auto" in state["seats"][state["you"]]
    if rng.random() < (0.1 if is_auto else 0.004 if "auto_play_s" in state else 0.0005):
        return {"t": "auto", "on": not is_auto}
    ready = _ready(rng, state) if state["phase"] == "between" else None
    wish = 0.5 if ending else 0.1 if ready else 0.006 if state["legal"] else 0.004
    if vote is None and may_dissolve and rng.random() < wish:
        return {"t": "dissolve"}
    return choose_move(rng, state) if state["legal"] else ready


def _stall(rng: Random, state: Json) -> Json | None:
    """It makes no move, and refuses every vote."""
    vote = state["vote"]
    if vote is None or vote["answers"][state["you"]] is not None or rng.random() > 0.3:
        return None
    return {"t": "vote", "vote": vote["id"], "agree": False}


def _ready(rng: Random, state: Json) -> Json | None:
    if state["seats"][state["you"]]["ready"]:
        return None
    return {"t": "ready", "hand": state["hand"], "entropy": f"{rng.getrandbits(64):016x}"}
