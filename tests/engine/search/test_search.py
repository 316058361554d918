"""The strong bot and the review: what they may not know, and what they must get right."""

import os
import subprocess
import sys
from random import Random

import orjson
import pytest

from engine.game import Deal
from engine.laomazi import GAME as LAOMAZI
from engine.options import read_options
from engine.registry import GAMES
from engine.search import review as reviewing
from engine.search.advice import finish, knowledge_at_end, strong_move
from engine.search.race import Race
from engine.search.sampler import Choice, Sampler
from engine.words import Refusal
from tests.engine.harness import is_listed
from tests.engine.search.positions import SEARCHED, play, positions, sampler_of

QUICK = 0.15


class Coin(Sampler):
    """A move's score is its own `value`, plus noise that all share and noise of its own."""

    play_outs, spread = 600, 1.0

    def __init__(self, noise):
        super().__init__(LAOMAZI, positions("laomazi")[0].known)
        self.noise = noise

    def sample(self, draws):
        return {"shared": draws.below(201) - 100, "seed": draws.below(2**30)}

    def play_out(self, saved, move):
        return saved["shared"] + move["value"] + Random(f"{saved} {move}").randint(-self.noise, self.noise)


def raced(noise, *values_and_lags, budget=600):
    choices = [Choice({"do": str(n), "value": value}, lag) for n, (value, lag) in enumerate(values_and_lags)]
    finish((race := Race(Coin(noise), choices)).run(budget))
    return race


def test_a_race_finds_a_small_gain_under_noise_that_all_choices_share():
    race = raced(3, (0, 0), (-4, 0.5), (2, 1), (0, 1))
    assert race.leader.move["do"] == "2"
    assert race.play_outs < 600


@pytest.mark.parametrize("noise", [0, 400])
def test_where_the_deals_show_no_difference_the_games_own_judgement_decides(noise):
    assert raced(noise, (0, 0.5), (0, 0), (0, 0.5)).leader.move["do"] == "1"


def test_a_large_gain_overrules_a_judgement_that_was_fairly_sure():
    assert raced(5, (0, 0), (30, 1.5)).leader.move["do"] == "1"


@pytest.mark.parametrize("budget", [0, 11, 25, 100, 601])
def test_a_race_keeps_to_its_budget(budget):
    assert raced(50, *[(0, 0)] * 7, budget=budget).play_outs <= budget


def with_hidden_cards_swapped(position, rng):
    """The record with two cards that the seat has never seen exchanged, if its moves then stay legal."""
    record, seat = orjson.loads(orjson.dumps(position.record)), position.known.seat
    piles = [cards for other, cards in enumerate(record["deal"]["hands"]) if other != seat] + [record["deal"]["wall"]]
    one, other = rng.sample([pile for pile in piles if pile], 2)
    here, there = rng.randrange(len(one)), rng.randrange(len(other))
    one[here], other[there] = other[there], one[here]
    try:
        _, known = knowledge_at_end(record, seat)
    except Refusal:
        return None
    looks_the_same = (known.view, known.events) == (position.known.view, position.known.events)
    return known if looks_the_same and one[here] != other[there] else None


@pytest.mark.parametrize("game_id", SEARCHED)
def test_hands_that_look_the_same_to_the_seat_get_the_same_values(game_id):
    game, rng, compared = GAMES[game_id], Random(1), 0
    for position in rng.sample(positions(game_id), 60):
        if compared < 3 and (twin := with_hidden_cards_swapped(position, rng)):
            races = [Race(each := sampler_of(game_id, known), each.choices()) for known in (position.known, twin)]
            for race in races:
                finish(race.run(24, everyone=True))
            assert races[0].values() == races[1].values()
            assert is_listed(races[0].leader.move, game.load(position.saved), position.known.seat)
            compared += 1
    assert compared == 3


def test_the_answer_is_the_same_in_every_process():
    records = b"\n".join(orjson.dumps(positions(game_id)[-4].record) for game_id in SEARCHED)
    answers = [
        subprocess.run(
            [sys.executable, "-m", "deploy", "advise"],
            input=records,
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    ]
    assert answers[0] == answers[1]
    assert [bool(orjson.loads(line)["values"]) for line in answers[0].splitlines()] == [True] * len(SEARCHED)


@pytest.mark.parametrize("game_id", ["huashui", "paohuzi", "laomazi"])
def test_a_strong_bot_takes_a_win_unless_it_finds_a_richer_one(game_id):
    game, wins = GAMES[game_id], 0
    for known, saved, _ in positions(game_id):
        usual, hand = game.bot(known.view, known.legal), game.load(saved)
        hand.apply(known.seat, usual)
        if hand.result is not None and (score := hand.result["scores"][known.seat]) > 0:
            wins += 1
            if (move := finish(strong_move(game, known))) != usual:
                sampler, draws = sampler_of(game_id, known), known.draws()
                assert sum(sampler.play_out(sampler.sample(draws), move) for _ in range(100)) > 100 * score
    assert wins > 5


def laomazi_record(first, *moves):
    """Seat 0 holds `first`, and the others get the rest of the deck in turn."""
    rest = [card for card in LAOMAZI.deck() if card not in first.split()]
    deal = Deal(0, [first.split(), rest[::2], rest[1::2]], []).json()
    return {"game": "laomazi", "deal": deal, "moves": [{"seat": seat, **move} for seat, move in moves]}


def played_out(record):
    game, options = GAMES[record["game"]], read_options(GAMES[record["game"]].options, {})
    hand = game.start(options, {}, Deal(**record["deal"]))
    for move in map(dict, record["moves"]):
        hand.apply(move.pop("seat"), move)
    while hand.result is None:
        seat = hand.waiting()[0]
        record["moves"].append({"seat": seat, **(move := game.bot(hand.view(seat), hand.legal(seat)))})
        hand.apply(seat, move)
    return {**record, "result": hand.result}


STRAIGHT_AND_BOMB = "3H 4H 5H 6H 7H 8H 9H 10H JH QH KH KS KC KD AH 2S"


def test_a_review_marks_a_blunder_beyond_its_uncertainty_and_names_the_better_move(monkeypatch):
    monkeypatch.setattr(reviewing, "_BUDGETS_A_HAND", 4)
    progress = []
    record = played_out(laomazi_record(STRAIGHT_AND_BOMB, (0, {"do": "play", "cards": ["3"]})))
    review = finish(reviewing.review(record, 0, progress.append))
    opening = review["decisions"][0]
    best, made = opening["values"][0], next(each for each in opening["values"] if each["move"] == opening["move"])
    assert (opening["step"], opening["mistake"], opening["best"]) == (0, True, best["move"])
    assert len(best["move"]["cards"]) >= 5
    assert best["value"] - made["value"] > 2 * made["error"] > 0
    assert "lone 3" in made["does"]["en"]
    assert len(opening["values"]) == len(opening["legal"])
    assert progress == sorted(progress)
    assert (progress[-1], review["complete"], review["score"]) == (1, True, record["result"]["scores"][0])


@pytest.mark.parametrize("game_id", SEARCHED)
def test_a_review_has_each_of_the_seats_choices_and_marks_no_move_within_its_uncertainty(game_id, monkeypatch):
    monkeypatch.setattr(reviewing, "_BUDGETS_A_HAND", 1)
    record, met = play(GAMES[game_id], Random(5), bot_share=0.5)
    decisions = finish(reviewing.review(record, 1))["decisions"]
    assert [each["step"] for each in decisions] == [len(each.record["moves"]) for each in met if each.known.seat == 1]
    for decision in decisions:
        values = [each["value"] for each in decision["values"]]
        [made] = [each for each in decision["values"] if each["move"] == decision["move"]]
        assert values == sorted(values, reverse=True)
        assert sorted(made["move"].get("cards", [])) == sorted(record["moves"][decision["step"]].get("cards", []))
        assert not decision["mistake"] or values[0] - made["value"] > 2 * made["error"]


def test_what_happened_later_does_not_change_the_review_of_a_decision(monkeypatch):
    monkeypatch.setattr(reviewing, "_MOST_BUDGETS_A_DECISION", QUICK)
    opening = (0, {"do": "play", "cards": ["3"]})
    record = laomazi_record(STRAIGHT_AND_BOMB, opening)
    other = laomazi_record(STRAIGHT_AND_BOMB, opening)
    other["deal"]["hands"][1:] = other["deal"]["hands"][:0:-1]
    first, second = (finish(reviewing.review(played_out(each), 0))["decisions"] for each in (record, other))
    assert first[0] == second[0]
    assert first != second


def test_a_rule_that_was_corrected_since_cuts_a_review_short(monkeypatch):
    monkeypatch.setattr(reviewing, "_MOST_BUDGETS_A_DECISION", QUICK)
    record = played_out(laomazi_record(STRAIGHT_AND_BOMB))
    record["moves"][1] = {"seat": 1, "do": "play", "cards": ["2"]}
    review = finish(reviewing.review(record, 0))
    assert (review["complete"], [each["step"] for each in review["decisions"]]) == (False, [0])
