"""Checks that nothing sent to a viewer depends on cards that it cannot see. Each takes a `Trial` and raises `Broken`.

The viewers are the seats and a spectator, who is judged by the very frame that a room would send.

A twin is the hand with those cards dealt afresh by the game's probe. A move may rightly play out differently in the
two, since it can turn up a hidden card or reach a seat that can answer in only one. So events are held to two rules:

- They tell no more than the view: where a seat's views of the two are still equal, so are its events.
- After a seat's own move, its events and view are equal unless the hand ended, other seats are to act, or it got an
  event that the probe lists in `REVEALING_EVENTS` (a draw, say).
"""

from collections import Counter
from dataclasses import replace
from random import Random

import orjson

from deploy.drills.random_play import fill_in
from engine.moves import read_move
from engine.room.frames import watching_frame
from engine.room.state import empty_room
from engine.room.terms import Clocks, Terms
from tests.engine.harness import events_for, expect, expect_same, is_listed, sight, wire

SPECTATOR = None


def _viewers(played):
    return [*range(played.seats), SPECTATOR]


def _name(viewer):
    return "the spectator" if viewer is SPECTATOR else f"seat {viewer}"


def _shown(played, hand, viewer):
    """What the viewer sees of the hand, and its events."""
    if viewer is not SPECTATOR:
        return sight(hand, viewer), events_for(hand, viewer)
    terms = Terms("", "", played.game.id, played.options, 1, "", None, 1, 0, "", Clocks(), spectators=True)
    room = empty_room(terms, played.game)
    room.hand, room.phase = hand, "playing"
    frame = orjson.loads(watching_frame(room, hand.events))
    events = frame.pop("events")
    return frame, events


def _twin(trial, played, hand, viewer, rng):
    """A spectator knows no seat's cards. A redeal for one seat and then for another leaves none in place."""
    for seat in rng.sample(range(played.seats), 2) if viewer is SPECTATOR else [viewer]:
        hand = trial.probe.redeal(hand, seat, rng)
    return hand


def a_redeal_looks_the_same(trial):
    rng, deck, changed = Random(3), dict(Counter(trial.game.deck())), []
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        saved = wire(hand.save())
        for viewer in _viewers(played):
            twin = _twin(trial, played, hand, viewer, rng)
            expect_same(dict(Counter(trial.probe.all_cards(twin))), deck, where, "the redeal does not conserve cards")
            views = (_shown(played, one, viewer)[0] for one in (hand, twin))
            expect_same(*views, where, f"hidden cards leak into {_name(viewer)}'s view")
            changed.append(_holdings(hand, played.seats) != _holdings(twin, played.seats))
        expect_same(wire(hand.save()), saved, where, "the redeal changed the hand that it was given")
    share = sum(changed) / len(changed)
    expect(share > 0.75, trial.game.id, f"only {share:.0%} of redeals moved a card, so they prove little")


def _holdings(hand, seats):
    return [sorted(hand.private_view(seat)["hand"]) for seat in range(seats)]


def events_tell_no_more_than_the_view(trial):
    rng, compared = Random(4), Counter()
    for played, index in trial.sample:
        mover, move = played.moves[index]
        hand, moved = played.after(index), played.after(index + 1)
        for viewer in _viewers(played):
            twin = _twin(trial, played, hand, viewer, rng)
            # With every hand dealt afresh, the mover seldom holds the cards of its move.
            if viewer is SPECTATOR and not _offers(twin, mover, move):
                twin = trial.probe.redeal(hand, mover, rng)
            # Cards put away face down are other cards in the twin, and must look the same.
            templates = [entry for entry in twin.legal(mover) if entry["do"] == move["do"] and "choose" in entry]
            twin_move = fill_in(rng, templates[0], twin.view(mover)) if templates and viewer != mover else move
            if is_listed(twin_move, twin, mover):
                twin.apply(mover, read_move(twin_move))
                compared[viewer is SPECTATOR] += _compare_events(played, moved, twin, viewer, index + 1)
    for number in (compared[False], compared[True]):
        expect(number >= len(trial.sample) / 4, trial.game.id, f"only {number} moves could be compared")


def _offers(hand, seat, move):
    return is_listed(move, hand, seat) or any(one["do"] == move["do"] and "choose" in one for one in hand.legal(seat))


def the_deal_tells_no_more_than_the_view(trial):
    rng, compared = Random(5), Counter()
    for played in trial.hands:
        for viewer in _viewers(played) * 3:
            twin = trial.game.start(played.options, played.carry, _dealt_afresh(rng, played.deal, viewer))
            compared[viewer is SPECTATOR] += _compare_events(played, played.after(0), twin, viewer, 0)
    expect(compared[False], trial.game.id, "no two deals looked the same to a seat with the same cards")
    expect(compared[True], trial.game.id, "no two deals looked the same to the spectator")


def _dealt_afresh(rng, deal, viewer):
    hands, wall = wire(deal.hands), list(deal.wall)
    places = [*(cards for seat, cards in enumerate(hands) if seat != viewer), wall]
    hidden = [card for place in places for card in place]
    rng.shuffle(hidden)
    for place in places:
        place[:] = [hidden.pop() for _ in place]
    return replace(deal, hands=hands, wall=wall)


def _compare_events(played, hand, twin, viewer, index):
    (view, events), (twins_view, twins_events) = (_shown(played, one, viewer) for one in (hand, twin))
    if view == twins_view:
        expect_same(events, twins_events, played.where(index), f"hidden cards leak into {_name(viewer)}'s events")
    return view == twins_view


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


def a_viewer_without_events_sees_no_change(trial):
    for played in trial.hands:
        hand = played.after(0)
        before = {viewer: _shown(played, hand, viewer)[0] for viewer in _viewers(played)}
        for count, (mover, move) in enumerate(played.moves, 1):
            hand.apply(mover, read_move(move))
            for viewer, seen in before.items():
                before[viewer], events = _shown(played, hand, viewer)
                if viewer != mover and not events:
                    complaint = f"{_name(viewer)} got no event, yet sees a change"
                    expect_same(seen, before[viewer], played.where(count), complaint)


CHECKS = (
    a_redeal_looks_the_same,
    events_tell_no_more_than_the_view,
    the_deal_tells_no_more_than_the_view,
    a_seats_own_move_plays_out_the_same,
    a_viewer_without_events_sees_no_change,
)
