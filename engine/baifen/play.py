"""The twelve tricks (B16-B21)."""

from engine.baifen.cards import DECK, HAND_SIZE, POINTS, SEATS, SUIT_UNDER, winning_place
from engine.baifen.table import Table
from engine.baifen.words import CARD_CALLS, refusal
from engine.game import Event
from engine.moves import Move

_PLAYS: dict[str, Move] = {card: {"do": "play", "cards": [card]} for card in DECK}


def _playable(table: Table) -> list[str]:
    hand = table.hands[table.turn]
    if not table.trick:
        return hand
    assert table.trump
    suit_of = SUIT_UNDER[table.trump]
    led = suit_of[table.trick[0]]
    return [card for card in hand if suit_of[card] == led] or hand


def legal(table: Table) -> list[Move]:
    return [_PLAYS[card] for card in _playable(table)]


def off_suit(card: str, lead: str, trump: str) -> str | None:
    """`sha` (杀) for a trump on a plain lead, `dian` (垫) for a discard, None for a card of the suit led."""
    suit_of = SUIT_UNDER[trump]
    if suit_of[card] == suit_of[lead]:
        return None
    return "sha" if suit_of[card] == trump else "dian"


def play(table: Table, move: Move) -> list[Event]:
    seat, trick, trump = table.turn, table.trick, table.trump
    assert trump
    if len(move["cards"]) != 1:
        raise refusal("play_one")
    card = move["cards"][0]
    if card not in table.hands[seat]:
        raise refusal("not_held")
    mark = off_suit(card, trick[0], trump) if trick else None
    if mark and card not in _playable(table):
        raise refusal("must_follow")

    table.hands[seat].remove(card)
    trick.append(card)
    table.turn = (seat + 1) % SEATS
    events = [{"e": "play", "seat": seat, "cards": [card], "say": mark or CARD_CALLS[card]}]
    if card == table.called:
        table.sides_public = True
        events.append({"e": "sides", "helper": seat, "say": "helper"})
    if len(trick) == SEATS:
        events.append(_gather(table, trump))
    return events


def _gather(table: Table, trump: str) -> Event:
    leader, trick = table.turn, table.trick
    winner = (leader + winning_place(trick, trump)) % SEATS
    for place, card in enumerate(trick):
        table.played[(leader + place) % SEATS].append(card)
    point_cards = [card for card in trick if POINTS[card]]
    table.point_cards[winner] += point_cards
    table.winners.append(winner)
    table.trick, table.turn = [], winner
    if len(table.winners) == HAND_SIZE:
        table.step = "over"
    return {"e": "trick", "seat": winner, "cards": point_cards}
