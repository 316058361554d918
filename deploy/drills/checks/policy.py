"""What a player does next. The probabilities are per call, and assume five to ten calls per second."""

from random import Random
from typing import Literal

from deploy.drills.random_play import random_move, random_options
from engine.game import Json
from engine.registry import GAMES

_HANDS = (1, 1, 1, 2, 2, 3, 9)
"""Nine hands cost two cards per seat, so a second price is tested."""


def choose_setup(rng: Random) -> Json:
    game = GAMES[rng.choice(list(GAMES))]
    pay = rng.choice(("owner", "split"))
    options, hands = random_options(rng, game), rng.choice(_HANDS)
    return {"game": game.id, "options": options, "hands": hands, "pay": pay, "hints": rng.random() < 0.8}


def choose_hosting(rng: Random, state: Json) -> tuple[Literal["kick", "disband"], Json] | None:
    """A request that only a lobby's host may make. A guest makes one now and then, which must be refused."""
    if state["phase"] != "waiting" or rng.random() > (0.03 if state["you"] == 0 else 0.003):
        return None
    if rng.random() < 0.1:
        return "disband", {}
    others = [{"seat": index, "player": seat["player"]} for index, seat in enumerate(state["seats"]) if index and seat]
    return ("kick", rng.choice(others)) if others else None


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
    owner = state["you"] == 0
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
