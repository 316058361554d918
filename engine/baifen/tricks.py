"""The twelve tricks."""

from engine.baifen.cards import DECK, HAND_SIZE, POINTS, SEATS, SUIT_UNDER, winning_place
from engine.baifen.refusals import must_follow, refusal
from engine.baifen.state import State
from engine.baifen.words import CARD_CALLS, SUIT_NAMES
from engine.game import Event
from engine.moves import Move
from engine.words import Text

_PLAYS: dict[str, Move] = {card: {"do": "play", "cards": [card]} for card in DECK}


def _playable(state: State) -> list[str]:
    hand = state.hands[state.turn]
    if not state.trick:
        return hand
    assert state.trump
    suit_of = SUIT_UNDER[state.trump]
    led = suit_of[state.trick[0]]
    return [card for card in hand if suit_of[card] == led] or hand


def legal(state: State) -> list[Move]:
    return [_PLAYS[card] for card in _playable(state)]


def off_suit(card: str, lead: str, trump: str) -> str | None:
    """`sha` (杀) for a trump on a plain lead, `dian` (垫) for a discard, None for a card of the suit led."""
    suit_of = SUIT_UNDER[trump]
    if suit_of[card] == suit_of[lead]:
        return None
    return "sha" if suit_of[card] == trump else "dian"


def play(state: State, move: Move) -> list[Event]:
    seat, trick, trump = state.turn, state.trick, state.trump
    assert trump
    if len(move["cards"]) != 1:
        raise refusal("play_one")
    card = move["cards"][0]
    if card not in state.hands[seat]:
        raise refusal("not_held")
    mark = off_suit(card, trick[0], trump) if trick else None
    if mark and card not in (playable := _playable(state)):
        led = SUIT_UNDER[trump][trick[0]]
        raise must_follow(Text("主牌", "Trumps") if led == trump else SUIT_NAMES[led], len(playable))

    state.hands[seat].remove(card)
    trick.append(card)
    state.turn = (seat + 1) % SEATS
    events = [{"e": "play", "seat": seat, "cards": [card], "say": mark or CARD_CALLS[card]}]
    if card == state.called:
        state.sides_public = True
        events.append({"e": "sides", "helper": seat, "say": "helper"})
    if len(trick) == SEATS:
        events.append(_gather(state, trump))
    return events


def _gather(state: State, trump: str) -> Event:
    leader, trick = state.turn, state.trick
    winner = (leader + winning_place(trick, trump)) % SEATS
    for place, card in enumerate(trick):
        state.played[(leader + place) % SEATS].append(card)
    point_cards = [card for card in trick if POINTS[card]]
    state.point_cards[winner] += point_cards
    state.winners.append(winner)
    state.trick, state.turn = [], winner
    if len(state.winners) == HAND_SIZE:
        state.step = "over"
    return {"e": "trick", "seat": winner, "cards": point_cards}
