"""For the search: the other hands and the wall. Wei, ti, pao and bi are compulsory, which rules some out."""

from collections import Counter, defaultdict

from engine.claim import Claim
from engine.game import Game, Hand, Json
from engine.moves import Move
from engine.paohuzi import bot
from engine.paohuzi.cards import DECK, in_order
from engine.paohuzi.evidence import Evidence
from engine.paohuzi.hand import PaohuziHand
from engine.paohuzi.offers import HU, offers
from engine.paohuzi.prospects import Prospects
from engine.paohuzi.state import State
from engine.paohuzi.winning import HUXI_TO_WIN
from engine.search.knowledge import Knowledge
from engine.search.redealing import IMPOSSIBLE, redeal, unseen_cards
from engine.search.sampler import Choice, Sampler
from engine.shuffle import Draws

_POINTS_IN_PROSPECT = 8
"""About what a hand's chances of winning are worth."""
_LAG_OF_A_WIN_FORGONE = 10


class PaohuziSampler(Sampler):
    play_outs = 72
    review_effort = 3
    spread = 1.5

    def __init__(self, game: Game, known: Knowledge) -> None:
        super().__init__(game, known)
        view = known.view
        self._evidence = Evidence(known)
        on_offer = [view["offer"]["card"]] if view["offer"] else []
        laid = (group["cards"] for table in view["tables"] for group in table)
        self._unseen = unseen_cards(DECK, view["hand"], on_offer, *view["piles"], *laid)
        self._sizes = [0 if seat == known.seat else count for seat, count in enumerate(view["counts"])]
        self._sizes.append(view["wall"] + view["buried"])
        self._appraisers: defaultdict[int, dict[bool, bot.Appraiser]] = defaultdict(dict)
        self._hands: list[list[str]] = []

    def choices(self) -> list[Choice]:
        legal = self.known.legal
        if HU in legal:
            return [Choice(move, 0 if move == HU else _LAG_OF_A_WIN_FORGONE) for move in legal]
        worths = Prospects(self.known, self._unseen).worths()
        if not max(worths):
            return super().choices()
        lags = (_POINTS_IN_PROSPECT * (1 - worth / max(worths)) for worth in worths)
        return list(map(Choice, legal, lags))

    def sample(self, draws: Draws) -> Json:
        view, own, evidence = self.known.view, self.known.seat, self._evidence
        *self._hands, wall = redeal(draws, self._unseen, self._sizes, self._misfit)
        self._hands[own] = view["hand"]
        self._appraisers = defaultdict(dict, {own: self._appraisers[own]})
        seats = [
            {
                "hand": in_order(hand),
                "table": [[group["kind"], *group["cards"]] for group in view["tables"][seat]],
                "pile": view["piles"][seat],
                "passed": view["passed"] if seat == own else evidence.passed[seat],
                "takes": evidence.takes[seat],
            }
            for seat, hand in enumerate(self._hands)
        ]
        saved = {
            **{key: view[key] for key in ("dealer", "shown")},
            "options": self.known.options,
            "draws": int(view["huangfan"]),
            "seats": seats,
            "wall": wall[: view["wall"]],
            "buried": wall[view["wall"] :],
            "stage": evidence.stage,
            "turn": view["offer"]["seat"] if view["offer"] else view["turn"],
            "card": evidence.card,
        }
        if self.known.legal[0]["do"] != "discard":
            saved["claim"] = Claim({**offers(State.load(saved)), own: self.known.legal}).save()
        return saved

    def policy(self, hand: Hand, seat: int, legal: list[Move]) -> Move:
        """The bot's, but a hand only shrinks, so one appraisal of it serves all the play-outs of a deal."""
        assert isinstance(hand, PaohuziHand)
        if legal[0] == HU:
            return HU
        state, appraisers = hand.state, self._appraisers[seat]
        cards = state.seats[seat]
        is_short = cards.huxi + sum(group.huxi for group in cards.locked) < HUXI_TO_WIN
        if is_short not in appraisers or not appraisers[is_short].covers(cards.free):
            view = {**self.known.view, "hand": self._hands[seat], "passed": self._evidence.passed[seat]}
            # A replacement (补牌) is the one card that may have joined the hand since.
            within = bot.free_cards(self._hands[seat]) if cards.fours < 2 else cards.free
            appraisers[is_short] = bot.Appraiser(view, within, is_short)
        return appraisers[is_short].choose(cards.free, state.card, legal)

    def _misfit(self, pile: int, cards: list[str]) -> float:
        if pile >= len(self._evidence.ruled_out) or not cards:
            return 0
        held = Counter(cards)
        return IMPOSSIBLE * sum(held[card] in counts for card, counts in self._evidence.ruled_out[pile].items())
