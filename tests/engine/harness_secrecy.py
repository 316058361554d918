"""Checks that nothing sent to a seat depends on cards that it cannot see. Each takes a `Trial` and raises `Broken`.

A twin is the hand with those cards dealt afresh by the game's probe. A move may rightly play out differently in the
two, since it can turn up a hidden card or reach a seat that can answer in only one. So events are held to two rules:

- They tell no more than the view: where a seat's views of the two are still equal, so are its events.
- After a seat's own move, its events and view are equal unless the hand ended, other seats are to act, or it got an
  event that the probe lists in `REVEALING_EVENTS` (a draw, say).
"""

from collections import Counter
from dataclasses import replace
from random import Random

from deploy.drills.random_play import fill_in
from engine.moves import read_move
from tests.engine.harness import events_for, expect, expect_same, is_listed, sight, wire


def a_redeal_looks_the_same(trial):
    rng, deck, changed = Random(3), dict(Counter(trial.game.deck())), []
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        saved = wire(hand.save())
        for seat in range(played.seats):
            twin = trial.probe.redeal(hand, seat, rng)
            expect_same(dict(Counter(trial.probe.all_cards(twin))), deck, where, "the redeal does not conserve cards")
            expect_same(sight(hand, seat), sight(twin, seat), where, f"hidden cards leak into seat {seat}'s view")
            changed.append(_holdings(hand, played.seats) != _holdings(twin, played.seats))
        expect_same(wire(hand.save()), saved, where, "the redeal changed the hand that it was given")
    share = sum(changed) / len(changed)
    expect(share > 0.75, trial.game.id, f"only {share:.0%} of redeals moved a card, so they prove little")


def _holdings(hand, seats):
    return [sorted(hand.private_view(seat)["hand"]) for seat in range(seats)]


def events_tell_no_more_than_the_view(trial):
    rng, compared = Random(4), 0
    for played, index in trial.sample:
        mover, move = played.moves[index]
        hand, moved = played.after(index), played.after(index + 1)
        for seat in range(played.seats):
            twin = trial.probe.redeal(hand, seat, rng)
            # Cards put away face down are other cards in the twin, and must look the same.
            templates = [entry for entry in twin.legal(mover) if entry["do"] == move["do"] and "choose" in entry]
            twin_move = fill_in(rng, templates[0], twin.view(mover)) if templates and seat != mover else move
            if is_listed(twin_move, twin, mover):
                twin.apply(mover, read_move(twin_move))
                compared += _compare_events(moved, twin, seat, played.where(index + 1))
    expect(compared >= len(trial.sample) / 4, trial.game.id, f"only {compared} moves could be compared")


def the_deal_tells_no_more_than_the_view(trial):
    rng, compared = Random(5), 0
    for played in trial.hands:
        for seat in list(range(played.seats)) * 3:
            twin = trial.game.start(played.options, played.carry, _dealt_afresh(rng, played.deal, seat))
            compared += _compare_events(played.after(0), twin, seat, played.where(0))
    expect(compared, trial.game.id, "no two deals looked the same to a seat with the same cards")


def _dealt_afresh(rng, deal, seat):
    hands, wall = wire(deal.hands), list(deal.wall)
    places = [*hands[:seat], *hands[seat + 1 :], wall]
    hidden = [card for place in places for card in place]
    rng.shuffle(hidden)
    for place in places:
        place[:] = [hidden.pop() for _ in place]
    return replace(deal, hands=hands, wall=wall)


def _compare_events(hand, twin, seat, where):
    comparable = sight(hand, seat) == sight(twin, seat)
    if comparable:
        events = events_for(hand, seat), events_for(twin, seat)
        expect_same(*events, where, f"hidden cards leak into seat {seat}'s events")
    return comparable


def a_seats_own_move_plays_out_the_same(trial):
    rng, revealing, compared = Random(6), getattr(trial.probe, "REVEALING_EVENTS", set()), 0
    for played, index in trial.sample:
        (seat, move), where = played.moves[index], played.where(index + 1)
        hand, moved = played.after(index), played.after(index + 1)
        for _ in range(2):
            twin = trial.probe.redeal(hand, seat, rng)
            twin.apply(seat, read_move(move))
            kinds = {event["e"] for one in (moved, twin) for event in events_for(one, seat)}
            if moved.result or twin.result or _who_acts(moved) != _who_acts(twin) or kinds & set(revealing):
                continue
            compared += 1
            expect_same(
                *({"events": events_for(one, seat), **sight(one, seat)} for one in (moved, twin)),
                where,
                f"hidden cards leak through seat {seat}'s own move (if one of {sorted(kinds)} rightly turns up a "
                "hidden card, list it in the probe's REVEALING_EVENTS)",
            )
    expect(compared >= len(trial.sample) / 10, trial.game.id, f"only {compared} moves could be compared")


def _who_acts(hand):
    return hand.public_view()["turn"], set(hand.waiting())


def a_seat_without_events_sees_no_change(trial):
    for played in trial.hands:
        hand = played.after(0)
        for count, (mover, move) in enumerate(played.moves, 1):
            before = {seat: sight(hand, seat) for seat in range(played.seats) if seat != mover}
            hand.apply(mover, read_move(move))
            for seat, seen in before.items():
                if not events_for(hand, seat):
                    complaint = f"seat {seat} got no event, yet sees a change"
                    expect_same(seen, sight(hand, seat), played.where(count), complaint)


CHECKS = (
    a_redeal_looks_the_same,
    events_tell_no_more_than_the_view,
    the_deal_tells_no_more_than_the_view,
    a_seats_own_move_plays_out_the_same,
    a_seat_without_events_sees_no_change,
)
