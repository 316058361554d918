"""The game as rooms and the judge see it: its fixed facts, and how a hand starts or loads."""

from collections.abc import Sequence
from typing import ClassVar

from engine.carry import bad_carry, carry_with_defaults
from engine.coaching import Explanation
from engine.game import CARD_S, TRICK_S, Deal, Game, Hand, Json
from engine.huashui import coach, rules
from engine.huashui.bot import choose_move
from engine.huashui.hand import HuashuiHand
from engine.huashui.sampler import HuashuiSampler
from engine.huashui.state import SEATS, STARTING_STACK, State
from engine.huashui.tiles import DECK
from engine.huashui.waits import ready_hands
from engine.huashui.words import CALLS, WORDS
from engine.moves import Move
from engine.options import Option, Options, switch
from engine.waits import Ready
from engine.words import Text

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
    sampler = HuashuiSampler
    beats: ClassVar = {
        "discard": CARD_S,
        "draw": 0.25,
        "replacement": 0.35,
        "pung": 0.8,
        "adding": 0.8,
        "kong": 1.0,
        "win": TRICK_S,
        "genzhuang": TRICK_S,
        "liuju": TRICK_S,
    }
    plays_pot = True

    def stake(self, options: Options) -> int:
        return int(options["base"])

    def deck(self) -> Sequence[str]:
        return DECK

    def hand_sizes(self, options: Options, dealer: int) -> Sequence[int]:
        return [14 if seat == dealer else 13 for seat in SEATS]

    def read_carry(self, given: Json) -> Json:
        carry = carry_with_defaults(given, stacks=[STARTING_STACK] * len(SEATS), big=False)
        stacks, big = carry["stacks"], carry["big"]
        if not (
            isinstance(stacks, list)
            and len(stacks) == len(SEATS)
            and all(type(stack) is int and stack > 0 for stack in stacks)
            and sum(stacks) == _POT
        ):
            raise bad_carry(
                f"四家的分数必须都是正整数，总和为 {_POT}",
                f"stacks must be four positive whole numbers that sum to {_POT}",
            )
        if not isinstance(big, bool):
            raise bad_carry("是否大胡只能为是或否", "big must be true or false")
        return {"stacks": list(stacks), "big": big}

    def start(self, options: Options, carry: Json, deal: Deal) -> Hand:
        return HuashuiHand(rules.start(options, carry, deal))

    def load(self, saved: Json) -> Hand:
        return HuashuiHand(State.load(saved))

    def bot(self, view: Json, legal: list[Move]) -> Move:
        return choose_move(view, legal)

    def waits(self, view: Json, seat: int, options: Options) -> list[Ready]:
        return ready_hands(view, seat, options)

    def explain(self, view: Json, seat: int, options: Options, move: Move) -> Explanation:
        return coach.explain(view, seat, options, move)
