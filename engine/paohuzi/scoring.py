"""From a win to points: huxi make tun (囤, the base points), and tun times fan is what each loser pays."""

from engine.game import Json
from engine.paohuzi.offers import card_to_win_with
from engine.paohuzi.state import DRAWN, FIRST_DISCARD, LAID, OPENING, State
from engine.paohuzi.titles import Occasion, rising, titles_of
from engine.paohuzi.winning import HUXI_TO_WIN, Reading, huxi_of, readings
from engine.payments import payment, scores_from

_HUXI_PER_TUN = 3


def payments(state: State) -> list[Json]:
    win = state.win
    if win is None:
        return []
    losers = [seat for seat in range(len(state.seats)) if seat != win["seat"]]
    return [payment(seat, win["seat"], win["payment"], "zimo" if win["zimo"] else "hu") for seat in losers]


def result(state: State) -> Json:
    assert state.result is not None
    return state.result


def score_win(state: State, seat: int) -> Json:
    """The account of the seat's win, in its most valuable reading."""
    options, occasion = state.options, _occasion(state, seat)
    zimo = seat == state.turn  # 自摸, self-drawn: nobody wins on a discard of their own

    def account(groups: Reading) -> Json:
        huxi, fans = huxi_of(groups), titles_of(groups, occasion, options)
        return {
            "groups": [{"kind": group.kind, "cards": list(group.cards), "huxi": group.huxi} for group in groups],
            "huxi": huxi,
            "tun": max(1, (huxi - HUXI_TO_WIN) // _HUXI_PER_TUN + options["base_tun"] + zimo),
            "fans": [{"title": title, "fan": fan} for title, fan in fans.items()],
            "fan": sum(fans.values()) or 1,
        }

    accounts = map(account, readings(state.seats[seat], card_to_win_with(state, seat)))
    best = max(accounts, key=lambda reading: (reading["tun"] * reading["fan"], reading["huxi"]))
    uncapped = best["tun"] * best["fan"] * (2 if state.huangfan() else 1)
    return {
        "seat": seat,
        "card": state.card,
        "from": state.turn,
        "zimo": zimo,
        **best,
        "base_tun": options["base_tun"],
        "huangfan": state.huangfan(),
        "uncapped": uncapped,
        "payment": min(uncapped, options["cap"] or uncapped),
    }


def rising_fans(state: State) -> Json:
    """For each of the win's titles that grows with a count of cards: the count, and how it made the fan."""
    steps = {}
    for entry in state.win["fans"] if state.win else ():
        if rule := rising(entry["title"], state.options):
            count = rule.least + entry["fan"] - rule.fan
            steps[entry["title"]] = {"cards": rule.cards, "count": count, "least": rule.least, "base_fan": rule.fan}
    return steps


def _occasion(state: State, seat: int) -> Occasion:
    cards, stage = state.seats[seat], state.stage
    as_dealt = stage == OPENING and seat == state.dealer
    hand_before = [] if as_dealt else cards.hand
    if stage == LAID and state.card in cards.threes:
        # The wei took its pair from the hand. What a ti took is left out: no title of the hand before fits a ti.
        hand_before = [*hand_before, state.card, state.card]
    return Occasion(
        card=state.card,
        hand_before=hand_before,
        as_dealt=as_dealt,
        on_dealers_first=stage in (OPENING, FIRST_DISCARD) and not as_dealt,
        on_last_card=stage in (DRAWN, LAID) and not state.wall,
        took_nothing=cards.takes == (1 if stage == LAID else 0),
    )


def won_result(state: State, win: Json) -> Json:
    winner = win["seat"]
    return {
        "scores": scores_from(payments(state), len(state.seats)),
        "next_dealer": winner,
        "carry": {"draws": 0},
        "winner": winner,
        "huxi": win["huxi"],
        "tun": win["tun"],
        "fan": win["fan"],
        "titles": [entry["title"] for entry in win["fans"]] + [title for title in ("zimo", "huangfan") if win[title]],
    }


def drawn_result(state: State) -> Json:
    return {
        "scores": [0] * len(state.seats),
        "next_dealer": state.after(state.dealer),
        "carry": {"draws": state.draws + 1},
        "winner": None,
        "huxi": 0,
        "tun": 0,
        "fan": 0,
        "titles": [],
    }
