"""The parts that all games share: options, the form of a move, claims, the shuffle and the deal."""

import hashlib
import itertools
import math
from collections import Counter
from random import Random

import pytest

from deploy.drills.random_play import random_options
from engine.claim import Claim
from engine.dealing import deal_hand
from engine.moves import find_move, move_key, read_move
from engine.options import Option, read_options, switch
from engine.registry import GAMES, find_game
from engine.shuffle import Draws, commitment
from engine.words import BadSetup, IllegalMove, Text
from tests.engine.harness import wire

LABEL = Text("名", "name")
SCHEMA = (Option("base", LABEL, ((1, LABEL), (2, LABEL)), 1), switch("flush", LABEL, True, {"base": 2}))
SEED = "5e" * 32


def test_options_left_out_take_their_defaults():
    assert read_options(SCHEMA, {}) == {"base": 1, "flush": True}
    assert read_options(SCHEMA, {"flush": False}) == {"base": 1, "flush": False}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "must be an object"),
        ({"bass": 1}, "Unknown option 'bass'; there are: base, flush"),
        *(({"base": value}, "base takes one of: 1, 2") for value in (3, True, 1.0, "1", None, [1])),
        ({"flush": 1}, "flush takes one of: true, false"),
    ],
)
def test_bad_options_are_refused_with_the_cause(given, cause):
    with pytest.raises(BadSetup, match=cause) as refusal:
        read_options(SCHEMA, given)
    assert refusal.value.code == "bad_options"


def test_an_option_describes_itself_for_a_form():
    described = wire(SCHEMA[1].json())
    assert (described["type"], described["default"], described["shown_if"]) == ("boolean", True, {"base": 2})
    assert described["choices"][1] == {"value": False, "label": {"zh": "关", "en": "Off"}}


@pytest.mark.parametrize("game_id", GAMES)
def test_a_games_options_are_consistent(game_id):
    game = find_game(game_id)
    options = {option.key: option for option in game.options}
    assert (game.id, len(options)) == (game_id, len(game.options))
    for option in game.options:
        assert option.allows(option.default)
        assert all(options[key].allows(value) for key, value in option.shown_if.items())


@pytest.mark.parametrize("game_id", ["chess", None, ["baifen"]])
def test_an_unknown_game_is_refused(game_id):
    with pytest.raises(BadSetup, match="is one of: "):
        find_game(game_id)


def test_a_move_is_read_as_a_copy_without_its_seat():
    raw = {"seat": 1, "do": "chi", "cards": ["a"], "groups": [["b"]], "value": 5}
    move = read_move(raw)
    raw["cards"].clear()
    raw["groups"][0].clear()
    assert move == {"do": "chi", "cards": ["a"], "groups": [["b"]], "value": 5}


@pytest.mark.parametrize(
    "raw",
    [
        *(None, "pass", {}, {"do": 1}, {"do": "过"}, {"do": "x" * 17}, {"do": "bury", "choose": 6}),
        *({"do": "play", "cards": cards} for cards in ("3H", None, [3], [["3H"]], ["3H"] * 33)),
        *({"do": "chi", "groups": groups} for groups in ("s1", ["s1"], [[1]], [[]] * 33)),
        *({"do": "bid", "value": value} for value in (True, 80.0, None, [80], 2**31, "x" * 17)),
    ],
)
def test_a_malformed_move_is_refused(raw):
    with pytest.raises(IllegalMove) as refusal:
        read_move(raw)
    assert refusal.value.code == "bad_move"


def test_moves_are_the_same_in_any_order_and_differ_in_all_else():
    listed = {"do": "chi", "groups": [["a", "b"], ["c", "d"]]}
    legal = [{"do": "pass"}, listed, {"do": "play", "cards": ["a", "a", "b"]}]
    assert find_move({"do": "chi", "groups": [["d", "c"], ["b", "a"]]}, legal) is listed
    assert move_key({"do": "play", "cards": ["b", "a", "a"]}) == move_key(legal[2])
    for other in (
        {"do": "chi", "groups": [["a", "c"], ["b", "d"]]},
        {"do": "play", "cards": ["a", "b", "b"]},
        {"do": "pass", "cards": []},
        {"do": "pass", "value": 0},
    ):
        assert find_move(other, legal) is None


STRENGTH = {"pass": 0, "chi": 2, "peng": 4, "hu": 6}


def strength(seat, move):
    return STRENGTH[move["do"]]


def takers_once_all_answer(answers):
    best = max(STRENGTH[move["do"]] for move in answers.values())
    return [seat for seat in sorted(answers) if STRENGTH[answers[seat]["do"]] == best > 0]


def test_a_claim_settles_exactly_when_no_missing_answer_matters():
    rng, met = Random(0), Counter()
    for _ in range(1500):
        seats = rng.sample(range(4), rng.randint(1, 3))
        verbs = {seat: ["pass", *rng.sample(["chi", "peng", "hu"], rng.randint(1, 3))] for seat in seats}
        offers = {seat: [{"do": verb} for verb in verbs[seat]] for seat in seats}
        answers = {seat: rng.choice(offers[seat]) for seat in seats if rng.random() < 0.6}
        missing = [seat for seat in seats if seat not in answers]
        endings = [
            takers_once_all_answer({**answers, **dict(zip(missing, moves, strict=True))})
            for moves in itertools.product(*(offers[seat] for seat in missing))
        ]
        settled = endings.count(endings[0]) == len(endings)
        claim = Claim(offers, answers)
        assert claim.takers(strength) == (endings[0] if settled else None)
        assert claim.waiting() == missing == [seat for seat in [*seats, 4] if claim.legal(seat)]
        met[settled, bool(missing)] += 1
    assert len(met) == 3


def test_a_claim_survives_json_and_shares_nothing_with_its_save():
    claim = Claim({2: [{"do": "hu"}, {"do": "pass"}], 0: [{"do": "peng"}, {"do": "pass"}]}, {0: {"do": "peng"}})
    saved = claim.save()
    assert Claim.load(wire(saved)) == claim
    loaded = Claim.load(saved)
    saved["offers"][0][1].clear()
    saved["answers"][0][1].clear()
    assert loaded == claim
    assert (len(claim.offers[2]), claim.answers[0]) == (2, {"do": "peng"})


class NaiveDraws:
    """The shuffle once more, over a plain string of bytes."""

    def __init__(self, seed, entropy, purpose):
        key = hashlib.sha256()
        for text in [purpose, seed, *entropy]:
            key.update(hashlib.sha256(b"" if text is None else text.encode("utf-8")).digest())
        self.stream = b"".join(hashlib.sha256(key.digest() + bytes([0, 0, 0, n])).digest() for n in range(256))

    def below(self, bound):
        while True:
            word, self.stream = int.from_bytes(self.stream[:4], "big"), self.stream[4:]
            if word // bound < 2**32 // bound:
                return word % bound

    def shuffled(self, cards):
        pool, drawn = sorted(cards), []
        while len(pool) > 1:
            place = self.below(len(pool))
            drawn.append(pool[place])
            pool[place] = pool[-1]
            pool.pop()
        return pool + drawn[::-1]


def test_the_commitment_is_the_sha256_of_the_seed_as_text():
    assert commitment("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


@pytest.mark.parametrize("entropy", [[], [None, None, None], ["好运", None, "x", ""]])
def test_the_shuffle_matches_an_independent_implementation(entropy):
    for game in GAMES.values():
        fast, naive = Draws(SEED, entropy, "deck"), NaiveDraws(SEED, entropy, "deck")
        assert fast.shuffled(game.deck()) == naive.shuffled(game.deck())
        # Just above 2**31, nearly half of all words are thrown away.
        bounds = [1, 3, 2**31 + 1, 2**32] * 10
        assert list(map(fast.below, bounds)) == list(map(naive.below, bounds))


def test_every_input_changes_the_shuffle_but_the_order_of_the_cards_does_not():
    deck = [f"c{number}" for number in range(40)]
    inputs = [(SEED, entropy, "deck") for entropy in (["ab", ""], ["a", "b"], ["", "ab"], [None, None])]
    inputs += [("6f" * 32, [None, None], "deck"), (SEED, [None, None], "dealer")]
    assert len({tuple(Draws(*given).shuffled(deck)) for given in inputs}) == len(inputs)
    assert Draws(*inputs[0]).shuffled(deck) == Draws(*inputs[0]).shuffled(reversed(deck))


def assert_uniform(counts, outcomes):
    """Chi-squared, within five standard deviations of its mean."""
    expected, freedom = counts.total() / outcomes, outcomes - 1
    assert len(counts) == outcomes
    assert sum((seen - expected) ** 2 / expected for seen in counts.values()) < freedom + 5 * math.sqrt(2 * freedom)


def test_every_order_of_a_small_deck_is_equally_likely():
    assert_uniform(Counter(tuple(Draws(f"{n:064x}", [], "deck").shuffled("abcde")) for n in range(12_000)), 120)


def test_every_card_is_equally_likely_in_every_place():
    deck = [f"c{number}" for number in range(20)]
    decks = (Draws(SEED, [str(n)], "deck").shuffled(deck) for n in range(4000))
    assert_uniform(Counter(spot for shuffled in decks for spot in enumerate(shuffled)), 400)


def test_a_large_bound_does_not_favour_small_numbers():
    draws = Draws(SEED, [], "dealer")
    assert_uniform(Counter(draws.below(3 * 2**30) >> 30 for _ in range(3000)), 3)


@pytest.mark.parametrize("game_id", GAMES)
def test_cards_are_dealt_one_at_a_time_from_the_dealer_round(game_id):
    game, rng = GAMES[game_id], Random(9)
    for _ in range(12):
        options, seed = random_options(rng, game), rng.randbytes(32).hex()
        seats = game.seats(options)
        dealer, entropy = rng.randrange(seats), ["luck", *[None] * (seats - 1)]
        deck, sizes = NaiveDraws(seed, entropy, "deck").shuffled(game.deck()), game.hand_sizes(options, dealer)
        hands = [[] for _ in sizes]
        for turn in range(dealer, dealer + seats * max(sizes)):
            if len(hands[turn % seats]) < sizes[turn % seats]:
                hands[turn % seats].append(deck.pop(0))
        deal = deal_hand(game, options, seed, entropy, dealer)
        assert deal.json() == {"dealer": dealer, "hands": hands, "wall": deck}


@pytest.mark.parametrize("game_id", GAMES)
def test_the_first_dealer_is_any_seat_alike_and_does_not_disturb_the_deck(game_id):
    game = GAMES[game_id]
    options = read_options(game.options, {})
    entropy = [None] * game.seats(options)
    dealers = Counter(game.first_dealer(options, Draws(f"{n:064x}", entropy, "dealer"))[0] for n in range(600))
    assert_uniform(dealers, len(entropy))
    first = deal_hand(game, options, SEED, entropy, None)
    assert (first.dealer, first.cut) == game.first_dealer(options, Draws(SEED, entropy, "dealer"))
    assert first.hands == deal_hand(game, options, SEED, entropy, first.dealer).hands
