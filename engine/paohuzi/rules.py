"""The course of a hand: what each move does, and what then happens automatically."""

from collections.abc import Sequence
from functools import partial

from engine.claim import Claim
from engine.game import Deal, Json
from engine.moves import Move, find_move
from engine.options import Options
from engine.paohuzi.groups import chi_group
from engine.paohuzi.offers import PENG, chi_line, discards, offers, pao_seat, priority
from engine.paohuzi.refusals import broken_rule
from engine.paohuzi.scoring import drawn_result, score_win, won_result
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import DISCARD, DRAWN, FIRST_DISCARD, LAID, OPENING, OWES, OWES_FIRST, State

BURIED_CARDS = 20


def start(options: Options, carry: Json, deal: Deal) -> State:
    dealer, shown = deal.dealer, deal.hands[deal.dealer][-1]
    in_play = len(deal.wall) - (BURIED_CARDS if options["bury"] and options["seats"] == 2 else 0)
    state = State(
        options=dict(options),
        draws=carry.get("draws", 0),
        dealer=dealer,
        shown=shown,
        seats=[Seat(hand) for hand in deal.hands],
        wall=deal.wall[:in_play],
        buried=deal.wall[in_play:],
        stage=OPENING,
        turn=dealer,
        card=shown,
    )
    state.events.append({"e": "show", "seat": dealer, "card": shown})
    _lay_opening_ti(state, dealer)
    if not _ask(state):
        _begin_play(state)
    return state


def waiting(state: State) -> Sequence[int]:
    if state.claim is not None:
        return state.claim.waiting()
    return (state.turn,) if state.result is None else ()


def legal(state: State, seat: int) -> list[Move]:
    if state.claim is not None:
        return state.claim.legal(seat)
    if state.turn_moves is None:
        state.turn_moves = discards(state.seats[seat])
    return state.turn_moves


def apply(state: State, seat: int, move: Move) -> None:
    listed = find_move(move, legal(state, seat))
    if listed is None:
        raise broken_rule(state, seat, move)
    state.turn_moves = None
    if state.claim is not None:
        _answer(state, state.claim, seat, listed)
    else:
        _discard(state, listed["cards"][0])


def _discard(state: State, card: str) -> None:
    seat = state.seats[state.turn]
    seat.give_up(card)
    seat.mark_passed(card)
    state.events.append({"e": "discard", "seat": state.turn, "card": card, "say": card})
    state.card = card
    if state.stage == OWES_FIRST:
        _open_other_seats(state)
        state.stage = FIRST_DISCARD
    else:
        state.stage = DISCARD
    if not _ask(state):
        _nobody_claims(state)


def _answer(state: State, claim: Claim, seat: int, move: Move) -> None:
    """Note one seat's answer, and play on if that settles the claim."""
    claim.answers[seat] = move
    if move["do"] == "pass":
        state.events.append({"e": "pass", "seat": seat, "say": "pass", "to": seat})
    if len(claim.offers) == 1:
        taker = None if move["do"] == "pass" else seat
    else:
        # A pao needs no place here: where one is due, only wins were offered.
        takers = claim.takers(partial(priority, state))
        if takers is None:
            return
        taker = takers[0] if takers else None
    state.claim = None
    if taker is not None and claim.answers[taker]["do"] == "hu":
        _win(state, taker)
        return
    for asked, moves in claim.offers.items():
        if asked != taker and PENG in moves:
            state.seats[asked].mark_passed(state.card)
    if taker is not None:
        _take(state, taker, claim.answers[taker])
    elif state.stage == OPENING:
        # Only the dealer is woken, as the others need not learn that anybody could have won.
        state.events.append({"e": "turn", "seat": state.dealer, "to": state.dealer})
        _begin_play(state)
    elif state.stage == LAID:
        _after_own_set(state)
    else:
        _nobody_claims(state)


def _lay_opening_ti(state: State, seat: int) -> None:
    """Each ti after the first leaves the hand a card short, which a replacement (补牌) makes up."""
    cards, replacements = state.seats[seat], 0
    while True:
        for ti in [group for group in cards.locked if group.kind == "ti"]:
            cards.lay_dealt_ti(ti)
            state.events.append({"e": "ti", "seat": seat, "card": ti.cards[0], "say": "ti"})
        if replacements >= cards.fours - 1:
            return
        card = state.wall.pop(0)
        cards.receive(card)
        replacements += 1
        state.events.append({"e": "bupai", "seat": seat, "say": "bupai"})
        state.events.append({"e": "receive", "seat": seat, "card": card, "to": seat})


def _open_other_seats(state: State) -> None:
    for step in range(1, len(state.seats)):
        _lay_opening_ti(state, (state.dealer + step) % len(state.seats))


def _begin_play(state: State) -> None:
    if state.seats[state.dealer].free:
        state.stage = OWES_FIRST
        state.decision += 1
    else:
        _open_other_seats(state)
        _draw(state)


def _ask(state: State) -> bool:
    """Open a claim, if any seat has a choice."""
    # Counted even when nobody is asked, or a gap in the numbers would show that somebody was.
    state.decision += 1
    choices = offers(state)
    if choices:
        state.claim = Claim(choices)
    return bool(choices)


def _draw(state: State) -> None:
    """The seat after `turn` draws."""
    state.turn = drawer = state.after(state.turn)
    state.card = card = state.wall.pop(0)
    state.events.append({"e": "draw", "seat": drawer, "card": card, "say": card})
    cards = state.seats[drawer]
    kind = cards.forced_by_draw(card)
    if kind is None:
        state.stage = DRAWN
        if not _ask(state):
            _nobody_claims(state)
        return
    if kind == "ti":
        _lay_four(state, drawer, kind)
    else:
        cards.lay_three(kind, card)
        state.events.append({"e": kind, "seat": drawer, "card": card, "say": kind})
    state.stage = LAID
    if not _ask(state):
        _after_own_set(state)


def _after_own_set(state: State) -> None:
    if state.wall:
        _owe_discard(state, state.turn)
    else:
        _end_drawn(state)


def _nobody_claims(state: State) -> None:
    """The card on offer makes a pao if one is due, or else goes to the pile."""
    seat = pao_seat(state) if state.wall else None
    if seat is not None:
        _lay_four(state, seat, "pao")
        _owe_discard(state, seat)
        return
    for in_line in chi_line(state):
        state.seats[in_line].mark_passed(state.card)
    state.seats[state.turn].pile.append(state.card)
    state.events.append({"e": "pile", "seat": state.turn, "card": state.card})
    if state.wall:
        _draw(state)
    else:
        _end_drawn(state)


def _take(state: State, seat: int, move: Move) -> None:
    cards, card = state.seats[seat], state.card
    if move["do"] == "peng":
        cards.lay_three("peng", card)
        state.events.append({"e": "peng", "seat": seat, "card": card, "say": "peng"})
    else:
        first_in_line = chi_line(state)[0]
        if seat != first_in_line:
            state.seats[first_in_line].mark_passed(card)
        cards.lay_chi([chi_group(group) for group in move["groups"]], card)
        for place, group in enumerate(move["groups"]):
            name = "bi" if place else "chi"
            state.events.append({"e": name, "seat": seat, "card": card, "cards": group, "say": name})
    _owe_discard(state, seat)


def _lay_four(state: State, seat: int, kind: str) -> None:
    cards = state.seats[seat]
    cards.lay_four(kind, state.card)
    state.events.append({"e": kind, "seat": seat, "card": state.card, "say": "chongpao" if cards.fours > 1 else kind})


def _owe_discard(state: State, seat: int) -> None:
    """The seat has just taken `card`. It discards, unless that made a further four (重跑) or it has no free card."""
    cards = state.seats[seat]
    state.turn = seat
    chongpao = cards.fours > 1 and any(group.cards == (state.card,) * 4 for group in cards.table)
    if cards.free and not chongpao:
        state.stage = OWES
        state.decision += 1
    else:
        _draw(state)


def _win(state: State, seat: int) -> None:
    state.win = win = score_win(state, seat)
    state.result = won_result(state, win)
    state.events.append({"e": "hu", "seat": seat, "card": win["card"], "say": "zimo" if win["zimo"] else "hu"})


def _end_drawn(state: State) -> None:
    state.result = drawn_result(state)
    state.events.append({"e": "huangzhuang", "say": "huangzhuang"})
