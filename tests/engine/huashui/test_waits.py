"""听牌提示, held against what happens when the tile is really played."""

from collections import Counter
from random import Random

from deploy.drills.random_play import random_deal, random_options
from engine.huashui import GAME
from engine.huashui.tiles import KINDS, display_order
from tests.engine.huashui.tables import IDLE, dealt, laid_out, play

HANDS = 40


def waits(hand, seat):
    return GAME.waits(hand.view(seat), seat, hand.state.options)


def one_suit_deal(rng):
    """Seat 0 gets a hand of few kinds, so that flushes, straights and seven pairs are common."""
    deck = rng.sample(GAME.deck(), len(GAME.deck()))
    suit = rng.choice("mps")
    deck.sort(key=lambda tile: tile[1] != suit and rng.random() < 0.97)
    return dealt(deck[:13] + rng.sample(deck[13:], len(deck) - 13), rng.randrange(4))


def positions():
    rng = Random(13)
    for number in range(HANDS):
        options = random_options(rng, GAME)
        deal = one_suit_deal(rng) if number % 2 else random_deal(rng, GAME, options)
        hand = GAME.start(options, GAME.read_carry({"big": rng.random() < 0.3}), deal)
        while hand.result is None:
            seat = hand.waiting()[0]
            if hand.view(seat)["turn"] == seat and (waits(hand, seat) or rng.random() < 0.05):
                yield hand, seat
            hand.apply(seat, GAME.bot(hand.view(seat), hand.legal(seat)))


def worth_in_play(saved, seat, kept, kind, self_drawn):
    """What the win is owed, and its titles, when the seat before discards the tile or the seat draws it next."""
    before = (seat - 1) % 4
    hands = [[] for _ in range(4)]
    # The other hands are emptied, but for an honour or the tile itself to discard. Nobody else can claim.
    spare = next(tile for tile in reversed(KINDS) if tile not in kept and tile != kind)
    hands[seat], hands[before] = kept, [spare if self_drawn else kind]
    melds = [saved["melds"][other] if other == seat else [] for other in range(4)]
    changes = {"hands": hands, "melds": melds, "wall": [kind, spare], "turn": before, "turn_from": "draw"}
    hand = GAME.load(saved | changes | {"drawn": None})
    hand.apply(before, {"do": "discard", "cards": hands[before]})
    if (hand.state.claim is None) != self_drawn or {"do": "win"} not in hand.legal(seat):
        return None
    hand.apply(seat, {"do": "win"})
    summary = hand.summary()
    owed = sum(paid["owed"] for paid in summary["payments"] if paid["why"] in ("zimo", "dianpao"))
    return owed, [line["title"] for line in summary["wins"][0]["lines"]]


def test_every_wait_wins_for_its_worth_and_no_other_tile_does():
    titles, ready_hands = set(), 0
    for hand, seat in positions():
        saved, told = hand.save(), {ready["discard"]: ready["waits"] for ready in waits(hand, seat)}
        hidden = Counter(saved["wall"] + [t for other in range(4) if other != seat for t in saved["hands"][other]])
        # Trying all 34 tiles after every discard is slow, so of the discards said to be useless only one is tried.
        useless = [tile for tile in saved["hands"][seat] if tile not in told]
        for discard in [*told, *useless[len(saved["wall"]) % max(len(useless), 1) :][:1]]:
            kept = sorted(saved["hands"][seat], key=display_order)
            kept.remove(discard)
            found = []
            for kind in KINDS:
                if claimed := worth_in_play(saved, seat, kept, kind, self_drawn=False):
                    drawn, names = worth_in_play(saved, seat, kept, kind, self_drawn=True)
                    worth = {"points": claimed[0], "self_drawn": drawn, "titles": names}
                    found.append({"card": kind, "unseen": hidden[kind], **worth})
                    titles.update(names)
            assert told.get(discard, []) == found
            ready_hands += bool(found)
    assert ready_hands > 200
    assert titles >= {"pinghu", "qingyise", "yitiaolong", "qidui", "dahu"}


def test_a_seat_that_owes_no_discard_is_told_what_it_waits_on():
    hand = laid_out(IDLE[0] + "3m", IDLE[1], IDLE[2], "45m222p555p222s66z", first="6m")
    worth = {"points": 15, "self_drawn": 45, "titles": ["pinghu"]}
    both = [{"card": "3m", "unseen": 4, **worth}, {"card": "6m", "unseen": 4, **worth}]
    assert waits(hand, 3) == [{"discard": None, "waits": both}]
    assert waits(hand, 0) == waits(hand, 1) == []

    (ready,) = waits(play(hand, "0 discard 3m", "3 pass"), 3)
    assert [(wait["unseen"], wait["points"], wait["self_drawn"]) for wait in ready["waits"]] == [
        (3, None, 45),
        (4, None, 45),  # Seat 1 has drawn a 6m, which seat 3 cannot know.
    ]


def test_only_a_self_draw_wins_against_three_burst_seats():
    carry = {"stacks": [10, 10, 10, 370]}
    (ready,) = waits(laid_out(IDLE[0] + "3m", IDLE[1], IDLE[2], "2266m2255p2255s1z", carry=carry), 3)
    assert [(wait["card"], wait["points"], wait["self_drawn"]) for wait in ready["waits"]] == [("1z", None, 135)]
