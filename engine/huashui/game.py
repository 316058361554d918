"""The game's options, deck and carry."""

from collections.abc import Sequence

from engine.game import Deal, Game, Hand, Json
from engine.huashui.bot import choose
from engine.huashui.play import HuashuiHand
from engine.huashui.table import SEATS, STARTING_STACK, Table
from engine.huashui.tiles import DECK, display_order
from engine.huashui.words import CALLS, WORDS
from engine.moves import Move
from engine.options import Option, Options, switch
from engine.words import BadSetup, Text

_POT = STARTING_STACK * len(SEATS)


class Huashui(Game):
    id = "huashui"
    name = Text("划水麻将", "Huashui Mahjong")
    seat_counts = (4,)
    options = (
        switch("straight", WORDS["yitiaolong"], True),
        switch("flush", WORDS["qingyise"], True),
        switch("luxury_pairs", WORDS["haoqi"], True),
        switch("triple_reversed", Text("一炮三响（胡家赔放炮者）", "Three winners pay the discarder"), False),
        Option("base", Text("基础", "Base"), tuple((base, Text(str(base), str(base))) for base in (1, 2, 3, 5)), 1),
    )
    words = WORDS
    calls = CALLS
    plays_pot = True

    def stake(self, options: Options) -> int:
        return int(options["base"])

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return [14 if seat == dealer else 13 for seat in SEATS]

    def read_carry(self, given: Json) -> Json:
        for key in given:
            if key not in ("stacks", "big"):
                name = ascii(key)[:40]
                raise _bad_carry(f"carry 没有 {name} 这一项", f"Unknown carry key {name}; there are: stacks, big")
        stacks, big = given.get("stacks", [STARTING_STACK] * len(SEATS)), given.get("big", False)
        if not (
            isinstance(stacks, list)
            and len(stacks) == len(SEATS)
            and all(type(stack) is int and stack > 0 for stack in stacks)
            and sum(stacks) == _POT
        ):
            raise _bad_carry(
                f"stacks 必须是四个正整数，总和为 {_POT}",
                f"stacks must be four positive whole numbers that sum to {_POT}",
            )
        if not isinstance(big, bool):
            raise _bad_carry("big 只能是 true 或 false", "big must be true or false")
        return {"stacks": list(stacks), "big": big}

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        table = Table(
            options=dict(options),
            stacks=list(carry["stacks"]),
            big=carry["big"],
            dealer=deal.dealer,
            hands=[sorted(hand, key=display_order) for hand in deal.hands],
            wall=list(deal.wall),
            turn=deal.dealer,
        )
        return HuashuiHand(table, decision=0, events=[{"e": "deal", "seat": deal.dealer}])

    def load(self, saved: Json) -> Hand:
        return HuashuiHand(Table.load(saved), decision=saved["decision"], events=[])

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose(view, legal)


def _bad_carry(zh: str, en: str) -> BadSetup:
    return BadSetup("bad_carry", Text(zh, en))
