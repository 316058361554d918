"""Why a move is not among a seat's legal ones, in the player's words."""

from engine.huashui.bot import distance
from engine.huashui.state import State
from engine.huashui.tiles import ONE, copies
from engine.huashui.words import CALLS, WORDS
from engine.moves import Move
from engine.words import NOT_ALLOWED, NOT_HELD, IllegalMove, Text

REFUSALS = {
    "no_chow": Text("划水麻将不可吃牌", "There is no chow in this game"),
    "not_allowed": NOT_ALLOWED,
    "bad_move": Text(
        "出牌和杠只写一张牌，碰、胡、过不带其他内容",
        "A discard or a kong names one tile and nothing else; a pung, a win or a pass names nothing",
    ),
    "not_held": NOT_HELD,
    "answer_first": Text("请先选择碰、杠、胡或过", "Answer the tile on offer: take it or pass"),
    "must_discard": Text("碰牌后必须先出牌", "After a pung you must discard"),
    "no_pass": Text("轮到你出牌，不能过", "You cannot pass your own turn"),
    "not_complete": Text("牌型不成，不能胡", "Your tiles do not make a winning hand"),
    "wall_empty": WORDS["wall_empty"],
    "no_kong": Text("凑不齐四张，不能杠这张牌", "You cannot make a kong of that tile"),
    "no_pung": Text("手里有一对，才能碰别人打出的牌", "A pung needs another seat's discard and two like it in hand"),
    "missed_win": WORDS["missed_win"],
    "missed_pung": WORDS["missed_pung"],
    "burst_pot": WORDS["burst_pot"],
}

_TILES_NAMED = {"discard": 1, "kong": 1, "pung": 0, "win": 0, "pass": 0}
_OTHERWISE = {"discard": "not_held", "kong": "no_kong", "pung": "no_pung", "win": "not_complete", "pass": "no_pass"}
_BARS = {"win": ("burst_pot", "missed_win"), "pung": ("missed_pung",)}


def refusal(code: str) -> IllegalMove:
    return IllegalMove(code, REFUSALS[code])


def explained(state: State, seat: int, move: Move) -> IllegalMove:
    """The refusal of a move that is not legal. Where the tiles are at fault, it says what is missing."""
    code = _broken_rule(state, seat, move)
    missing, rule = _missing(state, seat, move, code), REFUSALS[code]
    if missing is None:
        return refusal(code)
    return IllegalMove(code, Text(f"{rule.zh}：{missing.zh}", f"{rule.en}: {missing.en}"))


def _missing(state: State, seat: int, move: Move, code: str) -> Text | None:
    tally, offer = state.tallies[seat], state.offer
    offered = offer["tile"] if offer else None
    if code == "not_complete":
        short = max(distance(tally + ONE.get(offered or "", 0), len(state.hands[seat]) // 3), 1)
        return Text(f"至少还要换{short}张牌", f"at least {short} of them must change")
    tile = move["cards"][0] if move.get("cards") else offered
    if code not in ("not_held", "no_kong", "no_pung") or tile not in ONE:
        return None
    name, held = CALLS[tile], copies(tally, tile)
    if offered not in (None, tile):
        return Text(f"别人打出的不是{name.zh}", f"the tile on offer is not the {name.en}")
    return Text(f"你手里有{held}张{name.zh}" if held else f"你手里没有{name.zh}", f"you hold {held} × {name.en}")


def _broken_rule(state: State, seat: int, move: Move) -> str:
    """The code for a move that is not legal, by a seat that is waited for. It rests only on what that seat can see."""
    verb = move["do"]
    if verb not in _TILES_NAMED:
        return "no_chow" if verb in ("chow", "chi") else "not_allowed"
    named = _TILES_NAMED[verb]
    if len(move) != 1 + named or len(move.get("cards", ())) != named:
        return "bad_move"
    if state.claim is not None:
        if verb == "discard":
            return "answer_first"
        kept_from = state.kept_from[seat]
        for bar in _BARS.get(verb, ()):
            if kept_from is not None and bar in kept_from["why"]:
                return bar
    elif state.turn_from == "pung" and verb != "discard":
        return "must_discard"
    return "wall_empty" if verb == "kong" and not state.wall else _OTHERWISE[verb]
