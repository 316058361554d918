"""Breaks a sound game on purpose, one way at a time, and expects the right check of the harness to say so."""

from types import SimpleNamespace

import pytest

from engine.baifen import GAME, tricks
from engine.baifen.hand import BaifenHand
from engine.room import frames
from engine.words import IllegalMove
from tests.engine import harness_rules as rules
from tests.engine import harness_secrecy as secrecy
from tests.engine.baifen import probe
from tests.engine.harness import Broken, Trial

FAULTS = []


def fault(method, check, complaint, owner=BaifenHand):
    """The decorated function gets what the real method returned and then its arguments, and returns in its place."""

    def register(spoil):
        FAULTS.append(pytest.param(owner, method, spoil, check, complaint, id=spoil.__name__))

    return register


@fault("public_view", secrecy.a_redeal_looks_the_same, "leak into seat .'s view")
def the_view_names_the_hidden_helper(view, hand):
    return {**view, "helper": hand.state.helper}


@fault("private_view", secrecy.a_redeal_looks_the_same, "leak into seat .'s view")
def the_kitty_is_shown_to_all(view, hand, seat):
    return {**view, "kitty": hand.state.kitty}


@fault("_apply", secrecy.events_tell_no_more_than_the_view, "leak into seat .'s events")
def an_event_shows_the_buried_cards(_, hand, seat, move):
    if move["do"] == "bury":
        hand.events[0]["cards"] = move["cards"]


@fault("_apply", secrecy.a_seats_own_move_plays_out_the_same, "leak through seat .'s own move")
def a_bid_is_answered_with_a_neighbours_card(_, hand, seat, move):
    if move["do"] == "bid":
        hand.events.append({"e": "peek", "to": seat, "card": hand.state.hands[seat - 1][0]})


@fault("start", secrecy.the_deal_tells_no_more_than_the_view, "leak into seat .'s events", type(GAME))
def the_deal_event_shows_the_kitty(hand, game, options, carry, deal):
    hand.events[0]["kitty"] = deal.wall
    return hand


@fault("_apply", secrecy.a_viewer_without_events_sees_no_change, "got no event")
def a_pass_is_silent(_, hand, seat, move):
    if move["do"] == "pass":
        hand.events = []


@fault("_apply", secrecy.a_viewer_without_events_sees_no_change, "the spectator got no event")
def a_pass_is_told_to_each_seat_and_to_no_spectator(_, hand, seat, move):
    if move["do"] == "pass":
        hand.events = [{**event, "to": each} for event in hand.events if "to" not in event for each in range(4)]


@fault("public_view", secrecy.a_redeal_looks_the_same, "leak into the spectator's view")
def the_public_view_has_a_hand_that_each_seats_own_covers(view, hand):
    return {**view, "hand": hand.state.hands[0]}


@fault("state_frame", secrecy.a_redeal_looks_the_same, "leak into the spectator's view", frames)
def the_spectators_frame_has_the_dealers_cards(frame, room, viewer, events):
    return frames.with_ack(frame, room.hand.private_view(room.hand.state.dealer)["hand"])


@fault("_apply", secrecy.events_tell_no_more_than_the_view, "leak into the spectator's events")
def the_buried_cards_are_told_to_no_seat(_, hand, seat, move):
    if move["do"] == "bury":
        hand.events.append({"e": "buried", "to": None, "cards": move["cards"]})


@fault("start", secrecy.the_deal_tells_no_more_than_the_view, "leak into the spectator's events", type(GAME))
def the_kitty_is_told_to_no_seat(hand, game, options, carry, deal):
    hand.events.append({"e": "kitty", "to": None, "cards": deal.wall})
    return hand


@fault("_apply", rules.cards_are_conserved, "not conserved")
def a_buried_card_is_lost(_, hand, seat, move):
    if move["do"] == "bury":
        hand.state.buried.pop()


@fault("_apply", rules.hands_end_with_balanced_scores, "do not sum to zero")
def a_point_is_minted(_, hand, seat, move):
    if hand.result:
        hand.result["scores"][0] += 1


@fault("_apply", rules.hands_end_with_balanced_scores, "does not end")
def the_auction_goes_round_for_ever(_, hand, seat, move):
    hand.state.step, hand.state.contract, hand.state.passed = "bid", 0, []


@fault("summary", rules.hands_end_with_balanced_scores, "`titles` must be a flat list")
def the_titles_are_listed_by_seat(summary, hand):
    return {**summary, "titles": [summary["titles"], [], [], []]}


@fault("summary", rules.hands_end_with_balanced_scores, "`titles` must be a flat list")
def the_titles_are_objects(summary, hand):
    return {**summary, "titles": [{"title": title} for title in summary["titles"]]}


@fault("summary", rules.hands_end_with_balanced_scores, "`titles` must be a flat list")
def the_titles_are_keys(summary, hand):
    return {**summary, "titles": dict.fromkeys(summary["titles"], 1)}


@fault("summary", rules.views_and_events_are_well_formed, "not in `words`")
def a_title_has_no_words(summary, hand):
    return {**summary, "titles": ["hurrah"]}


@fault("summary", rules.hands_end_with_balanced_scores, "`hands` must be a list of cards for each seat")
def the_hands_are_run_together(summary, hand):
    return {**summary, "hands": [card for cards in summary["hands"] for card in cards]}


@fault("summary", rules.hands_end_with_balanced_scores, "a payment needs")
def a_payment_has_no_reason(summary, hand):
    return {
        **summary,
        "payments": [{key: paid[key] for key in ("from", "to", "points")} for paid in summary["payments"]],
    }


@fault("_apply", rules.decision_counts_questions, "did not rise")
def the_decision_stands_still(_, hand, seat, move):
    hand.decision = 0


@fault("_apply", rules.views_and_events_are_well_formed, "not in `calls`")
def a_call_has_no_words(_, hand, seat, move):
    hand.events[0]["say"] = "hurrah"


@fault("private_view", rules.views_and_events_are_well_formed, "both public and private")
def a_key_is_in_both_views(view, hand, seat):
    return {**view, "dealer": hand.state.dealer}


@fault("save", rules.a_loaded_hand_has_the_same_future, "a loaded hand differs")
def the_save_forgets_who_passed(saved, hand):
    return {**saved, "passed": []}


@fault("save", rules.saves_share_nothing_mutable, "the save shares")
def the_save_shares_the_hands(saved, hand):
    return {**saved, "hands": hand.state.hands}


@fault("legal", rules.other_moves_change_nothing, "unlisted move .* is accepted")
def a_legal_move_is_not_listed(legal, hand, seat):
    return legal[:-1] if hand.state.trick and len(legal) > 1 else legal


@fault("bot", rules.the_bot_and_the_clock_move_legally, "the bot's move .* is not legal", type(GAME))
def the_bot_always_passes(move, game, view, legal):
    return {"do": "pass"}


def small_trial(probe=probe):
    return Trial(GAME, probe, matches=3, samples=60)


@pytest.mark.parametrize(("owner", "method", "spoil", "check", "complaint"), FAULTS)
def test_the_fault_is_caught(monkeypatch, owner, method, spoil, check, complaint):
    real = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *arguments: spoil(real(*arguments), *arguments))
    with pytest.raises(Broken, match=complaint):
        check(small_trial())


def test_a_refusal_that_changes_the_hand_is_caught(monkeypatch):
    real = BaifenHand._apply

    def apply_and_count_refusals(hand, seat, move):
        try:
            real(hand, seat, move)
        except IllegalMove:
            hand.decision += 1
            raise

    monkeypatch.setattr(BaifenHand, "_apply", apply_and_count_refusals)
    with pytest.raises(Broken, match="a refused move changed the hand"):
        rules.other_moves_change_nothing(small_trial())


def test_a_listed_move_that_is_refused_is_caught(monkeypatch):
    trial = small_trial()
    assert trial.hands
    monkeypatch.setattr(tricks, "_PLAYS", {card: {"do": "play", "cards": [card, card]} for card in GAME.deck()})
    with pytest.raises(Broken, match="is refused"):
        rules.listed_moves_are_accepted(trial)


def test_a_result_that_the_judge_does_not_reach_is_caught():
    trial = small_trial()
    trial.hands[-1].result["points"] += 5
    with pytest.raises(Broken, match="the judge answers otherwise"):
        rules.the_judge_agrees(trial)


def test_a_redeal_that_moves_nothing_is_caught():
    idle = SimpleNamespace(all_cards=probe.all_cards, redeal=lambda hand, seat, rng: GAME.load(hand.save()))
    with pytest.raises(Broken, match="prove little"):
        secrecy.a_redeal_looks_the_same(small_trial(idle))
