"""听牌提示: the cards that a seat would win on, from its view alone. The hand's own scoring says what each is worth."""

from collections import Counter

from engine.game import Json
from engine.options import Options
from engine.paohuzi.cards import CARDS
from engine.paohuzi.nearly import completing_cards
from engine.paohuzi.offers import card_to_win_with
from engine.paohuzi.scoring import score_win
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import DRAWN, LAID, State
from engine.paohuzi.winning import readings
from engine.waits import Ready, Wait, unseen


def ready_hands(view: Json, seat: int, options: Options) -> list[Ready]:
    if not view["wall"]:
        return []
    # Huxi are left for later, since the seat's own draw may make a wei or ti and so carry more.
    swaps = completing_cards(_seat_of(view, seat, None), owes_discard="discard" in view.get("prompts", ()))
    if not swaps:
        return []
    seen = _seen(view, seat)
    found: list[Ready] = []
    for discard in sorted({out for out, _ in swaps}, key=(None, *CARDS).index):
        completing = [card for card in CARDS if (discard, card) in swaps]
        waits = [wait for card in completing if (wait := _wait(view, seat, options, discard, card, unseen(card, seen)))]
        if waits:
            found.append({"discard": discard, "waits": waits})
    return found


def _seen(view: Json, seat: int) -> Counter[str]:
    public = Counter(card for pile in view["piles"] for card in pile)
    public.update(card for table in view["tables"] for group in table for card in group["cards"])
    if view["offer"]:
        public[view["offer"]["card"]] += 1
    if seat != view["dealer"]:
        # The shown card is in the dealer's hand unless it is one of the copies in sight.
        public[view["shown"]] = max(public[view["shown"]], 1)
    return public + Counter(view["hand"])


def _seat_of(view: Json, seat: int, discard: str | None) -> Seat:
    table = [[group["kind"], *group["cards"]] for group in view["tables"][seat]]
    # Titles ask only whether the seat has taken any card.
    takes = 0 if view.get("took_nothing") else 1
    cards = Seat.load({"hand": view["hand"], "table": table, "pile": [], "passed": view["passed"], "takes": takes})
    if discard is not None:
        cards.give_up(discard)
    return cards


def _wait(view: Json, seat: int, options: Options, discard: str | None, card: str, left: int) -> Wait | None:
    seats = len(view["counts"])
    by_another, by_self = (
        _win(view, seat, options, _seat_of(view, seat, discard), card, drawer) for drawer in ((seat + 1) % seats, seat)
    )
    wins = [win for win in (by_another, by_self) if win]
    if not wins:
        return None
    best = max(wins, key=lambda win: (win["payment"], win["huxi"]))
    return {
        "card": card,
        "unseen": left,
        "points": by_another["payment"] * (seats - 1) if by_another else None,
        "self_drawn": by_self["payment"] * (seats - 1) if by_self else None,
        "titles": [entry["title"] for entry in best["fans"]],
        "huxi": best["huxi"],
    }


def _win(view: Json, seat: int, options: Options, cards: Seat, card: str, drawer: int) -> Json | None:
    """The seat's account if `drawer` turns up the card, on a table that holds nothing but the seat's own cards."""
    forced = cards.forced_by_draw(card) if drawer == seat else None
    if forced == "ti":
        cards.lay_four(forced, card)
    elif forced:
        cards.lay_three(forced, card)
    state = State(
        options=options,
        draws=int(view["huangfan"]),
        dealer=view["dealer"],
        shown=view["shown"],
        seats=[cards] * len(view["counts"]),
        wall=[card],  # Not empty, so this is no 海底胡.
        buried=[],
        stage=LAID if forced else DRAWN,
        turn=drawer,
        card=card,
    )
    return score_win(state, seat) if readings(cards, card_to_win_with(state, seat)) else None
