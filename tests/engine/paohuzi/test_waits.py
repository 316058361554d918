"""听牌提示, checked by really turning up each of the twenty cards."""

import random
from collections import Counter
from copy import deepcopy

from engine.options import read_options
from engine.paohuzi import GAME, rules
from engine.paohuzi.cards import CARDS
from engine.paohuzi.hand import PaohuziHand
from engine.paohuzi.nearly import completing_cards
from engine.paohuzi.seat import Seat
from engine.paohuzi.state import OWES, State
from engine.paohuzi.winning import readings
from tests.engine.paohuzi.deals import random_options, shuffled, stacked, written
from tests.engine.paohuzi.probe import redeal
from tests.engine.paohuzi.test_seats import BYSTANDER, HU, READY_ON_RUN, THREE_HUXI, after, discard

TWO_SEATS = read_options(GAME.options, {"seats": 2})


def really_won(saved, seat, discarded, card, drawer):
    """The result when `drawer` turns up the card and the seat claims a win, or None if the rules do not offer it."""
    state = State.load(saved)
    if discarded:
        state.seats[seat].give_up(discarded)
    # The others hold nothing, so that none of them takes the card first.
    state.seats = [cards if other == seat else Seat([]) for other, cards in enumerate(state.seats)]
    state.claim, state.stage, state.turn = None, OWES, (drawer - 1) % len(state.seats)
    state.wall = [card, *CARDS]
    rules._draw(state)
    hand = PaohuziHand(state)
    if len(state.wall) != len(CARDS) or HU not in hand.legal(seat):
        return None
    hand.apply(seat, HU)
    return hand.result


def really_ready(hand, seat):
    saved, found = hand.save(), {}
    other = (seat - 1) % len(saved["seats"])
    for discarded in [move["cards"][0] for move in hand.legal(seat) if move["do"] == "discard"] or [None]:
        for card in CARDS:
            results = [really_won(saved, seat, discarded, card, drawer) for drawer in (other, seat)]
            if any(results):
                best = max(filter(None, results), key=lambda result: (result["scores"][seat], result["huxi"]))
                titles = [title for title in best["titles"] if title not in ("zimo", "huangfan")]
                gains = [result and result["scores"][seat] for result in results]
                found[discarded, card] = (*gains, titles, best["huxi"])
    return found


def moments(hands, seed):
    rng = random.Random(seed)
    for number in range(hands):
        options = random_options(rng)
        hand = GAME.start(options, {"draws": number % 2}, (stacked if number % 4 else shuffled)(options, rng))
        while hand.result is None:
            mover = hand.waiting()[0]
            yield rng, options, hand, mover if rng.random() < 0.7 else rng.randrange(options["seats"])
            legal = [move for move in hand.legal(mover) if move != HU]
            hand.apply(mover, GAME.bot(hand.view(mover), legal) if len(legal) > 1 else legal[0])


def test_the_waits_are_exactly_the_cards_that_win_and_pay_what_they_say():
    met = Counter()
    for rng, options, hand, seat in moments(150, seed=1):
        view = hand.view(seat)
        untouched = deepcopy(view)
        told = {
            (ready["discard"], wait["card"]): (wait["points"], wait["self_drawn"], wait["titles"], wait["huxi"])
            for ready in GAME.waits(view, seat, options)
            for wait in ready["waits"]
        }
        assert view == untouched
        if view["wall"] and rng.random() < (0.3 if told else 0.1):
            assert told == really_ready(hand, seat)
            met["not ready"] += not told
            for (discarded, _), (points, _, titles, _) in told.items():
                met.update(["after a discard" if discarded else "as it stands", *titles])
                met["only self-drawn"] += points is None
    assert min(met[kind] for kind in ("not ready", "after a discard", "as it stands")) > 100, met
    assert all(met[kind] for kind in ("only self-drawn", "tinghu", "honghu", "duizihu", "shuahou")), met


def test_one_search_finds_what_trying_each_discard_with_each_card_finds():
    found = 0
    for _, _, hand, seat in moments(60, seed=3):
        cards, tried = hand.state.seats[seat], set()
        discards = [move["cards"][0] for move in hand.legal(seat) if move["do"] == "discard"]
        for discarded in discards or [None]:
            kept = Seat.load(cards.save())
            if discarded:
                kept.give_up(discarded)
            tried |= {(discarded, card) for card in CARDS if readings(kept, card, least_huxi=0)}
        assert completing_cards(cards, bool(discards)) == tried
        found += len(tried)
    assert found > 500


def test_unseen_copies_are_those_out_of_the_seats_sight():
    counted = 0
    for rng, options, hand, seat in moments(40, seed=2):
        state, answer = hand.state, GAME.waits(hand.view(seat), seat, options)
        if answer:
            assert GAME.waits(redeal(hand, seat, rng).view(seat), seat, options) == answer
        hidden = Counter(state.wall + state.buried)
        hidden.update(card for other, cards in enumerate(state.seats) if other != seat for card in cards.hand)
        for wait in (wait for ready in answer for wait in ready["waits"]):
            may_be_in_sight = wait["card"] == state.shown and seat != state.dealer
            assert hidden[wait["card"]] - wait["unseen"] in ((0, 1) if may_be_in_sight else (0,))
            counted += 1
    assert counted > 200


def test_a_written_hand_is_told_its_discard_and_its_waits():
    hand = written(f"{READY_ON_RUN} b9", "s1 s1 s1 s3 s3 s3 s5 s5 s6 s6 s8 s9 b1 b1 b3 b3 b4 b6 b8 b9")
    (ready,) = GAME.waits(hand.view(0), 0, TWO_SEATS)
    # 24 huxi make 4 tun, and 16 reds make 9 fan.
    worth = {"unseen": 4, "points": 36, "self_drawn": 45, "titles": ["honghu"], "huxi": 24}
    assert ready == {"discard": "b9", "waits": [{"card": "s3", **worth}, {"card": "s6", **worth}]}


def test_the_dealers_shown_card_counts_as_seen():
    hand = written(BYSTANDER.replace("s6 s6", "s6") + " s6", READY_ON_RUN)
    (ready,) = GAME.waits(hand.view(1), 1, TWO_SEATS)
    assert {wait["card"]: wait["unseen"] for wait in ready["waits"]} == {"s3": 4, "s6": 3}


def test_seven_groups_without_fifteen_huxi_are_not_ready():
    hand = after(written(BYSTANDER.replace("s5 s5", "b2 b2").replace("s6 s6", "b7 b7"), THREE_HUXI), (0, discard("b1")))
    assert GAME.waits(hand.view(1), 1, TWO_SEATS) == []
