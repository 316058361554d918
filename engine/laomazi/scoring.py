"""Who pays whom when the hand ends."""

from engine.game import Json
from engine.laomazi.cards import ACE, HAND_SIZE, SEATS, TWO, count_of, tally_of
from engine.laomazi.state import State
from engine.payments import payment, scores_from

_CAUGHT_POINTS = 2 * HAND_SIZE
_BOMB_POINTS = 10
_LONE_THREE_POINTS = 10

_HELD_FINES = (
    # title, rank, fewest cards held, points
    ("held_two", TWO, 1, 10),
    ("held_aces", ACE, 2, 10),
)

_CAUGHT_TITLES = ("laomazi", "da_laomazi", "dada_laomazi")
"""老麻子, a seat caught with all its cards, by how many of those fines it owes."""


def caught_seats(state: State) -> list[int]:
    return [seat for seat, cards in enumerate(state.hands) if len(cards) == HAND_SIZE]


def caught_title(state: State, seat: int) -> str:
    return _CAUGHT_TITLES[len(_fines(state.hands[seat]))]


def payments(state: State) -> list[Json]:
    return _account(state, state.hands.index([]))[0]


def result(state: State) -> Json:
    winner = state.hands.index([])
    paid, titles = _account(state, winner)
    paid_bombs = _seats_of_paid_bombs(state)
    return {
        "scores": scores_from(paid, SEATS),
        "winner": winner,
        "cards_left": [len(cards) for cards in state.hands],
        "bombs": [paid_bombs.count(seat) for seat in range(SEATS)],
        "calls": [list(calls) for calls in state.calls],
        "titles": titles,
        "next_dealer": winner,
        "carry": {},
    }


def _account(state: State, winner: int) -> tuple[list[Json], list[str]]:
    """Every payment, and the hand's titles."""
    paid, titles = [], []
    losers = _others(winner)
    for loser in losers:
        left, fines = len(state.hands[loser]), _fines(state.hands[loser])
        if left == HAND_SIZE:
            paid.append(payment(loser, winner, _CAUGHT_POINTS, "caught"))
            titles.append(caught_title(state, loser))
        else:
            paid.append(payment(loser, winner, left, "cards_left"))
        for title, points in fines:
            paid.append(payment(loser, winner, points, title))
            titles.append(title)
    for bomber in _seats_of_paid_bombs(state):
        paid += [payment(seat, bomber, _BOMB_POINTS, "bomb") for seat in _others(bomber)]
        titles.append("bomb")
    if any(bomb["beaten"] for bomb in state.bombs):
        titles.append("beaten_bomb")
    if any(state.voided):
        titles.append("void_bomb")
    if state.plays[0][1] == ["3"]:
        payees = losers if state.opener == winner else [winner]
        paid += [payment(state.opener, seat, _LONE_THREE_POINTS // len(payees), "lone_three") for seat in payees]
        titles.append("lone_three")
    return paid, list(dict.fromkeys(titles))


def _fines(cards: list[str]) -> list[tuple[str, int]]:
    held = tally_of(cards)
    return [(title, points) for title, rank, fewest, points in _HELD_FINES if count_of(held, rank) >= fewest]


def _seats_of_paid_bombs(state: State) -> list[int]:
    return [bomb["seat"] for bomb in state.bombs if not bomb["void"] and not bomb["beaten"]]


def _others(seat: int) -> list[int]:
    return [other for other in range(SEATS) if other != seat]
