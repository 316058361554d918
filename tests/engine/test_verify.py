"""A hand or a match that was tampered with does not verify."""

from copy import deepcopy
from functools import cache

import pytest

from engine.registry import GAMES
from engine.room import closing, play
from engine.shuffle import commitment
from engine.verify import verify
from tests.engine.room.rig import Table


def played(game, table=None):
    """Two finished hands and a voided one, as the history gives them."""
    table = table or Table(game)
    table.send(0, "ready", entropy="运气")
    table.finish_hand().finish_hand().deal().dissolve()
    totals = [seat.score for seat in table.room.seats]
    match = {"game": game, "options": table.room.terms.options, "totals": totals, "hands_played": 2}
    return {**match, "hands": table.records, "voided": closing.voided_hand(table.room)}


fair = cache(played)


def mismatches(given):
    return " | ".join(f"{each.subject}: {mismatch}" for each in verify(given) for mismatch in each.mismatches)


def swap_two_cards(hand):
    one, other = hand["deal"]["hands"][:2]
    place = next(place for place, card in enumerate(other) if card != one[0])
    one[0], other[place] = other[place], one[0]


TAMPERINGS = {
    "the commitment is not": lambda hand: hand.update(commitment="0" * 64),
    "not follow from the seed": lambda hand: hand.update(seed="1" * 64, commitment=commitment("1" * 64)),
    "and the entropy": lambda hand: hand["entropy"].__setitem__(0, None),
    "the deal does not follow": swap_two_cards,
    "save the file as UTF-8": lambda hand: hand["entropy"].__setitem__(0, "\ufffd\ufffd"),
    "the result is not": lambda hand: hand["result"].update(scores=[999] * len(hand["entropy"])),
    "result is not what": lambda hand: hand.update(result={"scores": []}, rules_version=0),
    "do not finish the hand": lambda hand: hand["moves"].pop(),
    "moves[0] is illegal": lambda hand: hand["moves"].insert(0, {"seat": 0, "do": "fly"}),
    "it has no `seed`": lambda hand: hand.pop("seed"),
    "`entropy` must have": lambda hand: hand["entropy"].append(None),
}


@pytest.mark.parametrize("game", GAMES)
def test_a_fair_match_verifies_and_no_tampered_hand_does(game):
    assert [(finding.subject, finding.mismatches) for finding in verify(fair(game))] == [
        (subject, []) for subject in ("hand 1", "hand 2", "voided hand", "match")
    ]
    for words, tamper in TAMPERINGS.items():
        match = deepcopy(fair(game))
        tamper(match["hands"][0])
        assert words in mismatches(match["hands"][0]) == mismatches(match)


@pytest.mark.parametrize(
    ("words", "tamper"),
    [
        ("voided hand: the commitment", lambda match: match["voided"].update(seed="2" * 64)),
        ("its totals are not", lambda match: match.update(totals=[0, 0, 0, 1])),
        ("all its hands in order", lambda match: match["hands"].pop()),
        ("all its hands in order", lambda match: match["hands"].reverse()),
        ("its game and options", lambda match: match.update(options={**match["options"], "base": 5})),
        ("no finished or voided hand", lambda match: match.update(hands=[], voided=None, hands_played=0, totals=[0])),
        ("it lists no hands", lambda match: match.update(hands=[], hands_played=0)),
    ],
)
def test_a_tampered_match_does_not_verify(words, tamper):
    match = deepcopy(fair("huashui"))
    tamper(match)
    assert words in mismatches(match)


@pytest.mark.parametrize("game", GAMES)
def test_a_server_that_picks_its_own_dealers_is_caught(monkeypatch, game):
    deal_hand, honest = play.deal_hand, fair(game)["hands"][0]["deal"]["dealer"]
    seats = len(fair(game)["totals"])
    monkeypatch.setattr(play, "deal_hand", lambda *given: deal_hand(*given[:4], (honest + 1) % seats))
    assert "hand 1: the dealer or the cut does not follow" in mismatches(played(game))

    def later_dealer(*given):
        return deal_hand(*given[:4], None if given[4] is None else (given[4] + 1) % seats)

    monkeypatch.setattr(play, "deal_hand", later_dealer)
    assert mismatches(played(game)).startswith("match: hand 2 should have been dealt by seat")


def test_a_server_that_starts_with_its_own_carry_is_caught():
    table = Table("huashui")
    table.room.carry = {"stacks": [130, 90, 90, 90], "big": False}
    assert mismatches(played("huashui", table)) == "match: hand 1 does not start with the carry that it should"


def test_after_a_rule_is_corrected_the_deal_is_still_checked_and_the_result_stands(monkeypatch):
    hand = deepcopy(fair("laomazi")["hands"][0])
    hand["result"]["scores"] = [9, -9, 0]
    monkeypatch.setattr(type(GAMES["laomazi"]), "version", hand["rules_version"] + 1)
    [finding] = verify(hand)
    assert finding.mismatches == [] and "older rules" in finding.proved
    swap_two_cards(hand)
    assert "the deal does not follow" in mismatches(hand)


@pytest.mark.parametrize("junk", [None, 7, "\ud800", [], ["\ud800"] * 3, [{}], {"x": 1}, True], ids=ascii)
def test_junk_in_any_field_is_a_mismatch_or_harmless(junk):
    match = fair("laomazi")
    assert mismatches(junk)
    for key in match:
        assert mismatches({**match, key: junk}) or key == "voided"
    for key in match["hands"][0]:
        unchecked = key in ("summary", "ended_at", "rules_version")
        assert mismatches({**match, "hands": [{**match["hands"][0], key: junk}, match["hands"][1]]}) or unchecked
