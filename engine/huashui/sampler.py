"""For the search: the other hands and the wall. A pass is unseen and free, so no deal of them is ruled out."""

from collections.abc import Hashable

from engine.claim import Claim
from engine.game import Game, Hand, Json
from engine.huashui import bot, scoring
from engine.huashui.danger import dangers
from engine.huashui.hand import HuashuiHand
from engine.huashui.legal import DISCARD, PUNG, make_offers
from engine.huashui.patterns import is_complete
from engine.huashui.prospects import Prospects
from engine.huashui.state import OTHERS, SEATS, State
from engine.huashui.tiles import DECK, KINDS, ONE, copies, display_order, tally_of
from engine.moves import Move, move_key
from engine.search.knowledge import Knowledge
from engine.search.redealing import unseen_cards
from engine.search.sampler import Choice, Sampler
from engine.shuffle import Draws

_TURN_FROM = {"deal": "draw", "draw": "draw", "replacement": "kong", "pung": "pung"}
_WALL_AT_THE_DEAL = 83
_AT_ONCE = {"win": 12, "kong": 5}
"""The points by which these usually beat the best other move."""
_A_READY_HAND = 20
"""In points."""
_A_STEP_AT_THE_DEAL, _A_STEP_AT_THE_END = 0.85, 0.2
"""The share of that which is left for each tile that a hand is short of ready."""
_THREE_ALIKE = 5
"""In points, for the kong that an unseen fourth may make."""


class HuashuiSampler(Sampler):
    play_outs = 96
    review_effort = 3
    spread = 0.4

    def __init__(self, game: Game, known: Knowledge) -> None:
        super().__init__(game, known)
        view = known.view
        being_added = [view["offer"]["tile"]] if view["offer"] and view["offer"]["kong"] else []
        melded = (meld["cards"] for melds in view["melds"] for meld in melds)
        self._unseen = unseen_cards(DECK, view["hand"], being_added, *view["discards"], *melded)
        self._discards = list(known.events_of("discard"))
        self._in_sight = self._saved_in_sight()

    def choices(self) -> list[Choice]:
        legal = self.known.legal
        points = self._points_in_prospect([move for move in legal if move["do"] not in _AT_ONCE])
        best = max(points.values())
        expected = [best + _AT_ONCE[move["do"]] if move["do"] in _AT_ONCE else points[move_key(move)] for move in legal]
        return [Choice(move, max(expected) - each) for move, each in zip(legal, expected, strict=True)]

    def sample(self, draws: Draws) -> Json:
        view, seat = self.known.view, self.known.seat
        wall, hands = draws.shuffled(self._unseen), [view["hand"]] * len(SEATS)
        for other in OTHERS[seat]:
            hands[other] = self._played_into(other, wall)
        saved = {**self._in_sight, "hands": hands, "wall": draws.shuffled(wall)}
        if (offer := view["offer"]) is not None:
            offers, _ = make_offers(State.load(saved), offer["tile"], offer["kong"])
            saved["claim"] = Claim({**offers, seat: self.known.legal}).save()
        return saved

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        assert isinstance(hand, HuashuiHand)
        state = hand.state
        if legal[0]["do"] != "discard":
            return super().policy(hand, seat, legal)
        return DISCARD[bot.quick_discard(state.tallies[seat], len(state.hands[seat]) // 3)]

    def _points_in_prospect(self, moves: list[Move]) -> dict[Hashable, float]:
        """For discards, or for a pung and a pass."""
        view, tally = self.known.view, tally_of(self.known.view["hand"])
        prospects = Prospects(view["melds"][self.known.seat], self._unseen, self.known.options)
        danger, time_left = dangers(self.known, self._unseen), view["wall"] / _WALL_AT_THE_DEAL
        worths, besides = [], []
        for move in moves:
            [thrown] = move.get("cards", [None])
            kept = tally - ONE[thrown] if thrown else tally
            is_pung = move == PUNG
            worths.append(
                prospects.worth_after_pung(tally, view["offer"]["tile"]) if is_pung else prospects.worth(kept)
            )
            threes = sum(copies(kept, kind) == 3 and kind in self._unseen for kind in KINDS)
            besides.append(_THREE_ALIKE * time_left * threes - (danger[thrown] if thrown else 0))
        steps = bot.distance(tally, len(view["hand"]) // 3) - 1
        at_stake = (
            _A_READY_HAND * (_A_STEP_AT_THE_END + (_A_STEP_AT_THE_DEAL - _A_STEP_AT_THE_END) * time_left) ** steps
        )
        scale = at_stake / (max(worths) or 1)
        return {move_key(move): scale * worth + more for move, worth, more in zip(moves, worths, besides, strict=True)}

    def _played_into(self, seat: int, wall: list[str]) -> list[str]:
        """Tiles at random are far from a win, so the seat draws and discards once for each turn that it has had."""
        view = self.known.view
        hand = [wall.pop() for _ in range(view["counts"][seat])]
        tally, thrown = tally_of(hand), [event["tile"] for event in self._discards if event["seat"] == seat]
        for _ in thrown if wall else ():
            tile = wall.pop()
            if tile not in thrown and not is_complete(tally + ONE[tile], bool(view["melds"][seat])):
                hand.append(tile)
                tally += ONE[tile]
                hand.remove(tile := bot.quick_discard(tally, len(hand) // 3))
                tally -= ONE[tile]
            wall.insert(0, tile)
        return sorted(hand, key=display_order)

    def _saved_in_sight(self) -> Json:
        view, seat = self.known.view, self.known.seat
        turn_began = list(self.known.events_of(*_TURN_FROM))[-1]
        bars = [prompt for prompt in view.get("prompts", ()) if prompt in ("missed_win", "missed_pung", "burst_pot")]
        kept_from = {"tile": view["kept_from"], "why": bars} if "kept_from" in view else None
        return {
            **{
                key: view.get(key)
                for key in ("stacks", "big", "dealer", "drawn", "melds", "discards", "melded", "offer")
            },
            "options": self.known.options,
            "turn": turn_began["seat"],
            "turn_from": _TURN_FROM[turn_began["e"]],
            "last_discarder": view["last"],
            "opening": [event["tile"] for event in self._discards[: len(SEATS)]],
            "missed_win": [other == seat and "missed_win" in view for other in SEATS],
            "missed_pungs": [self._missed_pungs() if other == seat else [] for other in SEATS],
            "kept_from": [kept_from if other == seat else None for other in SEATS],
            "side_debts": self._side_debts(),
        }

    def _missed_pungs(self) -> list[str]:
        tally, on_offer = tally_of(self.known.view["hand"]), ""
        missed: list[str] = []
        for event in self.known.events_of("discard", "adding", "pass", *_TURN_FROM):
            if event["e"] in _TURN_FROM and event["seat"] == self.known.seat:
                missed.clear()
            elif event["e"] == "pass" and copies(tally, on_offer) >= 2:
                missed.append(on_offer)
            on_offer = event.get("tile", on_offer)
        return missed

    def _side_debts(self) -> list[Json]:
        debts = []
        for event in self.known.events_of("kong", "genzhuang"):
            seat = event["seat"]
            if event["e"] == "genzhuang":
                debts += scoring.following_debts(seat)
            else:
                debts += scoring.kong_debts(seat, event["kind"], [event["from"]] if "from" in event else OTHERS[seat])
        return debts
