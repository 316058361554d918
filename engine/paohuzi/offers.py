"""What each seat may do with the card in play, and whose claim is the strongest."""

from engine.moves import Move
from engine.paohuzi.cards import CARDS, ONE, copies
from engine.paohuzi.groups import SET_OF, chis
from engine.paohuzi.options import QUANMINGTANG
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import DRAWN, FIRST_DISCARD, LAID, ON_OFFER, OPENING, State
from engine.paohuzi.winning import winning_readings

HU: Move = {"do": "hu"}
PENG: Move = {"do": "peng"}
PASS: Move = {"do": "pass"}
DISCARDS: dict[str, Move] = {card: {"do": "discard", "cards": [card]} for card in CARDS}

STRENGTH = {"hu": 40, "pao": 30, "peng": 20, "chi": 10}


def discards(seat: Seat) -> list[Move]:
    free = seat.free
    return [DISCARDS[card] for card in dict.fromkeys(seat.hand) if copies(free, card)]


def priority(state: State, seat: int, move: Move) -> int:
    """Among claims of one kind, playing order from the seat that the card came from decides."""
    return 0 if move["do"] == "pass" else STRENGTH[move["do"]] - (seat - state.turn) % len(state.seats)


def offers(state: State) -> dict[int, list[Move]]:
    """The moves of each seat that has a choice."""
    found = {}
    for seat in may_win(state):
        if winning_readings(state.seats[seat], card_to_win_with(state, seat)):
            found[seat] = [HU]
    if state.stage in ON_OFFER and state.wall and pao_seat(state) is None:
        card, line = state.card, chi_line(state)
        for seat, cards in enumerate(state.seats):
            if card in cards.passed:
                continue
            free = cards.free
            # Neither a peng nor a chi may use the last free cards, since a discard must follow.
            if copies(free, card) == 2 and free != 2 * ONE[card]:
                found.setdefault(seat, []).append(PENG)
            if seat in line:
                for groups, used in chis(free, card):
                    if used != free:
                        found.setdefault(seat, []).append({"do": "chi", "groups": groups})
    for moves in found.values():
        moves.append(PASS)
    return found if len(found) < 2 else dict(sorted(found.items()))


def may_win(state: State) -> list[int]:
    """The seats that are allowed to win now if their cards do."""
    stage, everyone = state.stage, list(range(len(state.seats)))
    if stage == DRAWN:
        return everyone
    if stage == LAID:
        return [state.turn]
    if stage == OPENING:
        return [state.dealer] if SET_OF["ti"][state.shown] in state.seats[state.dealer].table else everyone
    if stage == FIRST_DISCARD and state.options["mode"] == QUANMINGTANG:
        everyone.remove(state.dealer)
        return everyone
    return []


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
    following = state.after(state.turn)
    return (state.turn, following) if state.stage == DRAWN else (following,)
