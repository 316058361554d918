"""What the harness needs to know of a Paohuzi hand's insides."""

from collections import Counter
from functools import partial

from engine.claim import Claim
from engine.paohuzi import GAME
from engine.paohuzi.cards import CARDS
from engine.paohuzi.offers import offers, priority
from engine.paohuzi.state import DRAWN, ON_OFFER, OPENING, OWES, OWES_FIRST, State

# The first discard brings out the opening ti of the others, and a pass lets a weaker claim through.
REVEALING_EVENTS = {"draw", "ti", "pao", "peng", "chi"}
TRIES = 30


def all_cards(hand):
    state = hand.state
    cards = state.wall + state.buried
    for seat in state.seats:
        cards += seat.hand + seat.pile + [card for group in seat.table for card in group.cards]
    if state.stage in ON_OFFER and (state.result is None or state.win):
        cards.append(state.card)
    return cards


def redeal(hand, seat, rng):
    if hand.result is not None:
        return GAME.load(hand.save())
    others = [other for other in range(len(hand.state.seats)) if other != seat]
    # Few deals leave a rare claim open, so in the end the seats that hold it up keep their cards.
    for movers in (others, [other for other in others if other not in hand.waiting()], []):
        for _ in range(TRIES):
            state = State.load(_shuffled(hand.save(), movers, rng))
            if _could_be(state) and _ask_again(state, seat, movers, rng):
                return GAME.load(state.save())
    raise AssertionError("not even the wall could be shuffled")


def _shuffled(saved, movers, rng):
    places = [saved["wall"], saved["buried"], *(saved["seats"][other]["hand"] for other in movers)]
    dealers = saved["seats"][saved["dealer"]]["hand"]
    keeps_shown = saved["dealer"] in movers and saved["shown"] in dealers
    if keeps_shown:
        dealers.remove(saved["shown"])
    hidden = [card for place in places for card in place]
    rng.shuffle(hidden)
    for place in places:
        place[:] = [hidden.pop() for _ in place]
    if keeps_shown:
        dealers.append(saved["shown"])
    if saved["stage"] not in (OPENING, OWES_FIRST):
        for other in movers:
            passed = saved["seats"][other]["passed"]
            passed[:] = dict.fromkeys([*passed, rng.choice(CARDS)])
    return saved


def _could_be(state):
    """Whether no seat holds what the rules would have made it lay."""
    for seat, cards in enumerate(state.seats):
        has_opened = seat == state.dealer or state.stage not in (OPENING, OWES_FIRST)
        if has_opened and 4 in Counter(cards.hand).values():
            return False
    on_turn = state.seats[state.turn]
    if state.stage in ON_OFFER and on_turn.hand.count(state.card) >= (2 if state.stage == DRAWN else 3):
        return False
    return state.stage not in (OWES, OWES_FIRST) or on_turn.free > 0


def _ask_again(state, seat, movers, rng):
    """Work out the open claim afresh. False if it would be over, or would look different to the seat."""
    before = state.claim
    if before is None:
        return True
    claim = state.claim = Claim(offers(state))
    if claim.offers.get(seat) != before.offers.get(seat):
        return False
    for asked, moves in claim.offers.items():
        if asked in movers:
            if rng.random() < 0.3:
                claim.answers[asked] = rng.choice(moves)
        elif before.answers.get(asked) in moves:
            claim.answers[asked] = before.answers[asked]
    return claim.takers(partial(priority, state)) is None
