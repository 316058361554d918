"""What a winner is worth, who owes whom, and how the debts are settled against the stacks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.game import Json
from engine.huashui.patterns import fours_alike, has_straight, is_flush, is_seven_pairs
from engine.huashui.state import OTHERS, SEATS, STARTING_STACK, State
from engine.huashui.tiles import tally_of
from engine.options import Options
from engine.payments import payment


class WinningHand(NamedTuple):
    way: str
    seven_pairs: bool
    luxury_fours: int
    """Groups of four alike among seven pairs. Like `straight` and `flush`, it counts only with its option on."""
    straight: bool
    flush: bool


TITLES: Sequence[tuple[str, int, Callable[[WinningHand], bool]]] = (
    ("qidui", 45, lambda hand: hand.seven_pairs and hand.luxury_fours == 0),
    ("haoqi", 90, lambda hand: hand.luxury_fours == 1),
    ("shuanghaoqi", 135, lambda hand: hand.luxury_fours == 2),
    ("sanhaoqi", 180, lambda hand: hand.luxury_fours == 3),
    ("yitiaolong", 45, lambda hand: hand.straight),
    ("qingyise", 45, lambda hand: hand.flush),
    ("gangkai", 45, lambda hand: hand.way == "gangkai"),
    ("qianggang", 45, lambda hand: hand.way == "qianggang"),
)
"""Every line that applies adds its points. `words.WORDS` gives each id's characters and meaning."""
PLAIN_POINTS = 15
BIG_HAND_POINTS = 15
KONG_POINTS = {"claimed_kong": 15, "added_kong": 5, "concealed_kong": 10}
FOLLOWING_POINTS = 5

_SELF_DRAWN = ("zimo", "gangkai")
_SEVERAL_WINNERS = {2: ["shuangxiang"], 3: ["sanxiang"]}


def payments(state: State) -> list[Json]:
    assert state.account is not None
    settled: list[Json] = state.account["payments"]
    return settled


def result(state: State) -> Json:
    assert state.account is not None
    recorded: Json = state.account["result"]
    return recorded


def kong_debts(seat: int, kind: str, payers: Sequence[int]) -> list[Json]:
    return [payment(payer, seat, KONG_POINTS[kind], kind) for payer in payers]


def following_debts(dealer: int) -> list[Json]:
    return [payment(dealer, seat, FOLLOWING_POINTS, "genzhuang") for seat in OTHERS[dealer]]


def value_lines(options: Options, melds: list[Json], concealed: list[str], way: str, big: bool) -> list[Json]:
    """The titles of one winner with their points. `concealed` includes the winning tile."""
    tally = tally_of(concealed)
    seven_pairs = is_seven_pairs(tally, bool(melds))
    hand = WinningHand(
        way=way,
        seven_pairs=seven_pairs,
        luxury_fours=fours_alike(tally) if seven_pairs and options["luxury_pairs"] else 0,
        straight=options["straight"] and has_straight(tally),
        flush=options["flush"] and is_flush(concealed + [meld["cards"][0] for meld in melds]),
    )
    lines = [(title, points) for title, points, applies in TITLES if applies(hand)] or [("pinghu", PLAIN_POINTS)]
    if big:
        lines.append(("dahu", BIG_HAND_POINTS))
    return [{"title": title, "points": points} for title, points in lines]


def settle(stacks: Sequence[int], debts: Sequence[Json]) -> tuple[list[int], list[Json]]:
    """The new stacks, and the debts as payments: `points` is what moved, and `owed` what was due."""
    stacks = list(stacks)
    settled = [{**debt, "points": 0, "owed": debt["points"]} for debt in debts]
    moved = True
    while moved:
        moved = False
        for entry in settled:
            points = min(entry["owed"] - entry["points"], stacks[entry["from"]])
            if points:
                stacks[entry["from"]] -= points
                stacks[entry["to"]] += points
                entry["points"] += points
                moved = True
    return stacks, settled


def won_account(state: State, winners: list[int], way: str, tile: str | None) -> Json:
    """The scoring of a win. The turn is still with the seat that drew or gave up the tile."""
    claimed = [] if tile is None or way in _SELF_DRAWN else [tile]
    wins: list[Json] = []
    for seat in winners:
        lines = value_lines(state.options, state.melds[seat], state.hands[seat] + claimed, way, state.big)
        wins.append({"seat": seat, "lines": lines, "value": sum(line["points"] for line in lines)})
    values = {win["seat"]: win["value"] for win in wins}
    stacks, settled = settle(state.stacks, _win_debts(state, values, way) + state.side_debts)
    titles = [line["title"] for win in wins for line in win["lines"]] + [way] + _SEVERAL_WINNERS.get(len(wins), [])
    followed = ["genzhuang"] if state.followed else []
    next_dealer = winners[0] if len(winners) == 1 else state.turn
    return {
        "result": _result(state, stacks, values, titles + followed, next_dealer, next_is_big=bool(followed)),
        "wins": wins,
        "tile": tile,
        "discarder": state.turn if claimed else None,
        "payments": settled,
    }


def drawn_account(state: State) -> Json:
    titles = ["liuju", "genzhuang"] if state.followed else ["liuju"]
    drawn = _result(state, list(state.stacks), {}, titles, state.dealer, next_is_big=True)
    return {"result": drawn, "wins": [], "tile": None, "discarder": None, "payments": []}


def _win_debts(state: State, values: dict[int, int], way: str) -> list[Json]:
    seat = state.turn
    if way in _SELF_DRAWN:
        return [payment(payer, seat, values[seat], way) for payer in OTHERS[seat]]
    if len(values) == 3 and state.options["triple_reversed"]:
        return [payment(winner, seat, values[winner], "sanxiang_reversed") for winner in OTHERS[seat]]
    return [payment(seat, winner, values[winner], way) for winner in OTHERS[seat] if winner in values]


def _result(
    state: State, stacks: list[int], values: dict[int, int], titles: list[str], next_dealer: int, next_is_big: bool
) -> Json:
    match_over = 0 in stacks
    return {
        "scores": [stacks[seat] - state.stacks[seat] for seat in SEATS],
        "winners": sorted(values),
        "values": [values.get(seat, 0) for seat in SEATS],
        "titles": list(dict.fromkeys(titles)),
        "next_dealer": next_dealer,
        "carry": {"stacks": stacks, "big": next_is_big},
        "match_over": match_over,
        "final": [(stack - STARTING_STACK) * state.options["base"] for stack in stacks] if match_over else None,
    }
