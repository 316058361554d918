"""The moves that are open to a seat, in its turn and on another seat's tile."""

from engine.huashui.patterns import is_complete
from engine.huashui.state import OTHERS, State
from engine.huashui.tiles import FOUR_OF_EACH, KINDS, ONE, SHIFT, copies
from engine.moves import Move

WIN: Move = {"do": "win"}
PUNG: Move = {"do": "pung"}
PASS: Move = {"do": "pass"}
DISCARD: dict[str, Move] = {kind: {"do": "discard", "cards": [kind]} for kind in KINDS}
KONG: dict[str, Move] = {kind: {"do": "kong", "cards": [kind]} for kind in KINDS}

_STRENGTH = {"pass": 0, "pung": 1, "kong": 1, "win": 2}


def strength(seat: int, answer: Move) -> int:
    """Winners all get the tile. Two seats never both hold enough copies to meld it."""
    return _STRENGTH[answer["do"]]


def turn_moves(state: State) -> list[Move]:
    """The win first, then kongs, then discards."""
    seat = state.turn
    kinds = dict.fromkeys(state.hands[seat])
    discards = [DISCARD[kind] for kind in kinds]
    if state.turn_from == "pung":
        return discards
    tally, melds = state.tallies[seat], state.melds[seat]
    moves = [WIN] if is_complete(tally, bool(melds)) else []
    if state.wall:
        if tally & FOUR_OF_EACH:
            moves += [KONG[kind] for kind in kinds if copies(tally, kind) == 4]
        for meld in melds:
            # Only a pung can have a copy left over.
            if meld["cards"][0] in kinds:
                moves.append(KONG[meld["cards"][0]])
    return moves + discards


def make_offers(state: State, tile: str, robbing: bool) -> tuple[dict[int, list[Move]], dict[int, list[str]]]:
    """The answers open to each seat that is asked about the turn seat's tile, and the bars that keep seats from it."""
    offers: dict[int, list[Move]] = {}
    bars: dict[int, list[str]] = {}
    one, shift = ONE[tile], SHIFT[tile]
    for seat in OTHERS[state.turn]:
        tally = state.tallies[seat]
        moves = []
        if is_complete(tally + one, bool(state.melds[seat])):
            if state.turn in state.burst:
                bars[seat] = ["burst_pot"]
            elif state.missed_win[seat]:
                bars[seat] = ["missed_win"]
            else:
                moves.append(WIN)
        held = tally >> shift & 0xF
        if held >= 2 and not robbing:
            if held == 3 and state.wall:
                moves.append(KONG[tile])
            if tile in state.missed_pungs[seat]:
                bars.setdefault(seat, []).append("missed_pung")
            else:
                moves.append(PUNG)
        if moves:
            offers[seat] = [*moves, PASS]
    return offers, bars
