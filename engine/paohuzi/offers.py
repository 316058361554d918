"""What each seat may do with the card in play, and whose claim is the strongest."""

from collections.abc import Sequence

from engine.moves import Move
from engine.paohuzi.cards import CARDS, SHIFT, SHORT
from engine.paohuzi.chi import CHIS
from engine.paohuzi.groups import SET_OF
from engine.paohuzi.options import QUANMINGTANG
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import DISCARD, DRAWN, FIRST_DISCARD, LAID, ON_OFFER, OPENING, State
from engine.paohuzi.winning import readings

HU: Move = {"do": "hu"}
PENG: Move = {"do": "peng"}
PASS: Move = {"do": "pass"}
DISCARDS: dict[str, Move] = {card: {"do": "discard", "cards": [card]} for card in CARDS}

STRENGTH = {"hu": 40, "pao": 30, "peng": 20, "chi": 10}


def discards(seat: Seat) -> list[Move]:
    # Of a seat's threes, only a kan can have copies in its hand.
    return [DISCARDS[card] for card in dict.fromkeys(seat.hand) if card not in seat.threes]


def priority(state: State, seat: int, move: Move) -> int:
    """Among claims of one kind, playing order from the seat that the card came from decides."""
    return 0 if move["do"] == "pass" else STRENGTH[move["do"]] - (seat - state.turn) % len(state.seats)


def offers(state: State) -> dict[int, list[Move]]:
    """The moves of each seat that has a choice."""
    card, stage = state.card, state.stage
    winners = may_win(state)
    line = chi_line(state) if stage in ON_OFFER and state.wall and pao_seat(state) is None else ()
    shift, found = SHIFT[card], {}
    for seat, cards in enumerate(state.seats):
        moves = [HU] if seat in winners and readings(cards, card_to_win_with(state, seat)) else []
        if line and card not in cards.passed:
            free = cards.free
            held = free >> shift & 7
            # Neither a peng nor a chi may use the last free cards, since a discard must follow.
            if held == 2 and free != 2 << shift:
                moves.append(PENG)
            if seat in line:
                for used, chi in CHIS[card][held]:
                    if not (free - used) & SHORT and used != free:
                        moves.append(chi)
        if moves:
            moves.append(PASS)
            found[seat] = moves
    return found


def may_win(state: State) -> Sequence[int]:
    """The seats that are allowed to win now if their cards do."""
    stage = state.stage
    if stage == DISCARD:
        return ()
    if stage == LAID or (stage == OPENING and SET_OF["ti"][state.shown] in state.seats[state.dealer].table):
        return (state.turn,)
    everyone = range(len(state.seats))
    if stage == FIRST_DISCARD:
        return [seat for seat in everyone if seat != state.dealer] if state.options["mode"] == QUANMINGTANG else ()
    return everyone


def card_to_win_with(state: State, seat: int) -> str | None:
    """None where the seat has the card already."""
    return None if state.stage == LAID or (state.stage == OPENING and seat == state.dealer) else state.card


def pao_seat(state: State) -> int | None:
    """The seat that must pao the card on offer unless somebody wins."""
    for seat, cards in enumerate(state.seats):
        if state.card in cards.threes and (state.stage == DRAWN or cards.threes[state.card].kind != "peng"):
            return seat
    return None


def chi_line(state: State) -> tuple[int, ...]:
    """The seats that may chi the card on offer, the first with the first right."""
    following = (state.turn + 1) % len(state.seats)
    return (state.turn, following) if state.stage == DRAWN else (following,)
