"""A sampled hand is one that the seat cannot tell from the real one, and the real one is never ruled out."""

from collections import Counter
from importlib import import_module

import pytest

from engine.game import Deal
from engine.laomazi.cards import tally_of
from engine.moves import move_key
from engine.registry import GAMES
from engine.search.knowledge import Observer
from engine.search.redealing import IMPOSSIBLE, NoDealFits, redeal
from engine.shuffle import Draws
from tests.engine.harness import is_listed, sight, wire
from tests.engine.search.positions import SEARCHED, positions, sampler_of


def samples(game_id, every=1):
    for position in positions(game_id)[::every]:
        yield position, sampler_of(game_id, position.known).sample(position.known.draws())


@pytest.mark.parametrize("game_id", SEARCHED)
def test_a_sample_looks_like_the_real_hand_to_its_seat(game_id):
    for (known, _, _), saved in samples(game_id):
        seen = sight(GAMES[game_id].load(saved), known.seat)
        # Suits are left out of 捉老麻子's samples, since its rules never look at them.
        view = {key: value for key, value in known.view.items() if key != "faces"}
        assert seen == wire({"view": view, "legal": known.legal})


@pytest.mark.parametrize("game_id", [each for each in SEARCHED if each != "laomazi"])
def test_a_sample_has_every_card_once(game_id):
    game, probe = GAMES[game_id], import_module(f"tests.engine.{game_id}.probe")
    for _, saved in samples(game_id, every=3):
        assert Counter(probe.all_cards(game.load(saved))) == Counter(game.deck())


@pytest.mark.parametrize("game_id", SEARCHED)
def test_the_choices_are_the_legal_moves_and_each_can_be_played_out(game_id):
    for (known, real, _), saved in samples(game_id, every=9):
        sampler, hand = sampler_of(game_id, known), GAMES[game_id].load(real)
        saved, choices = sampler.sample(known.draws()), sampler.choices()
        keys = [move_key(choice.move) for choice in choices]
        assert len(set(keys)) == len(keys)
        assert {move_key(move) for move in known.legal if "choose" not in move} <= set(keys)
        assert min(choice.lag for choice in choices) == 0
        assert all(is_listed(choice.move, hand, known.seat) for choice in choices)
        before = wire(saved)
        assert sampler.play_out(saved, choices[-1].move) == sampler.play_out(saved, choices[-1].move)
        assert saved == before


def real_piles(game_id, sampler, known, real):
    """The hidden cards as the sampler's `_misfit` takes them."""
    others = [seat for seat in range(len(known.view["counts"])) if seat != known.seat]
    if game_id == "laomazi":
        return [(seat, tally_of(real["hands"][seat])) for seat in others]
    if game_id == "paohuzi":
        return [(seat, real["seats"][seat]["hand"]) for seat in others]
    if game_id == "baifen":
        face_down = [] if "buried" in known.view else real["buried"] or real["kitty"]
        return [*((seat, real["hands"][seat]) for seat in others), (4, face_down)]
    once_squeezed = len(real["squeezes"]) <= 1
    piles = [real["hands"][seat] + real["discards"][seat] for seat in sampler._others]
    return list(enumerate(piles)) if once_squeezed else []


@pytest.mark.parametrize("game_id", ["laomazi", "baifen", "xianhuahua", "paohuzi"])
def test_the_real_cards_are_never_ruled_out(game_id):
    for known, real, _ in positions(game_id, 60):
        sampler = sampler_of(game_id, known)
        assert all(sampler._misfit(*pile) < IMPOSSIBLE for pile in real_piles(game_id, sampler, known, real))


def first_deal(game_id, known, record, saved):
    """The deal that leads to the sampled hands, if the seats made the same plays."""
    hands = [list(cards) for cards in saved["hands"]]
    if game_id == "laomazi":
        left = sorted(set(GAMES[game_id].deck()) - {card for cards in hands for card in cards}, reverse=True)
        for seat, ranks in known.view["plays"]:
            for rank in ranks:
                left.remove(card := next(card for card in left if card[:-1] == rank))
                hands[seat].append(card)
        holder = next(cards for cards in hands if "3H" in cards)
        opener = hands[known.view["opener"]]
        three = next(card for card in opener if card[0] == "3")
        holder[holder.index("3H")], opener[opener.index(three)] = three, "3H"
    else:
        for seat, cards in enumerate(hands):
            cards += saved["discards"][seat]
            cards += [card for event in known.events_of("play") if event["seat"] == seat for card in event["cards"]]
    return Deal(record["deal"]["dealer"], hands, [])


def public_plays(known):
    return [(event["e"], event["seat"], event.get("cards")) for event in known.events_of("play", "pass", "skip")]


def test_in_a_sample_of_laomazi_every_play_and_pass_so_far_was_allowed():
    game, bound = GAMES["laomazi"], 0
    for (known, _, record), saved in samples("laomazi"):
        observer = Observer(game.start(known.options, {}, first_deal("laomazi", known, record, saved)), known.options)
        wanted = public_plays(known)
        while len(done := list(observer.knowledge(0).events_of("play", "pass"))) < len(wanted):
            verb, seat, cards = wanted[len(done)]
            bound += bool(observer.hand.state.duties)
            observer.apply(seat, {"do": verb, "cards": cards} if cards else {"do": verb})
        assert public_plays(observer.knowledge(0))[: len(wanted)] == wanted
    assert bound > 100


def test_in_a_sample_of_xianhuahua_the_same_seats_are_skipped():
    game, skips = GAMES["xianhuahua"], 0
    for (known, _, record), saved in samples("xianhuahua"):
        if saved.get("squeezes") or saved["phase"] == "grab":
            continue
        hand = game.start(known.options, {}, first_deal("xianhuahua", known, record, saved))
        observer = Observer(hand, known.options)
        while hand.state.phase == "grab":
            observer.apply(hand.waiting()[0], {"do": "decline"})
        for move in (dict(move) for move in record["moves"] if move["do"] != "decline"):
            observer.apply(move.pop("seat"), move)
        assert public_plays(observer.knowledge(known.seat)) == public_plays(known)
        skips += len(list(known.events_of("skip")))
    assert skips > 100


def test_in_a_sample_of_baifen_nobody_holds_a_suit_that_they_failed_to_follow():
    voids = 0
    for (known, _, _), saved in samples("baifen"):
        plays = list(known.events_of("play"))

        def suit(card, trump=saved["trump"]):
            return trump if card in ("BJ", "LJ") else card[-1]

        for number, play in enumerate(plays):
            if (led := suit(plays[number // 4 * 4]["cards"][0])) != suit(play["cards"][0]):
                voids += 1
                assert led not in map(suit, saved["hands"][play["seat"]])
        if saved["called"] and not saved["sides_public"]:
            assert saved["helper"] not in (None, saved["declarer"])
    assert voids > 100


def test_in_a_sample_of_paohuzi_nobody_holds_a_kan_of_a_card_in_a_pile():
    for (known, _, _), saved in samples("paohuzi"):
        piled = {card for pile in known.view["piles"] for card in pile}
        assert not [card for seat in saved["seats"] for card in piled if seat["hand"].count(card) >= 3]


def test_a_redeal_favours_the_likely_and_never_gives_the_impossible():
    def misfit(pile, cards):
        return IMPOSSIBLE * (pile == 0 and "a" in cards) + 2.0 * (pile == 1 and "b" in cards)

    draws = Draws("seed", (), "test")
    deals = [redeal(draws, "abcdefghi", [3, 3, 3], misfit) for _ in range(400)]
    assert all(sorted(card for pile in piles for card in pile) == list("abcdefghi") for piles in deals)
    assert not any("a" in piles[0] for piles in deals)
    assert 0 < sum("b" in piles[1] for piles in deals) < sum("b" in piles[2] for piles in deals) / 3


def test_a_sampler_that_rules_out_every_deal_is_found_out():
    with pytest.raises(NoDealFits):
        redeal(Draws("seed", (), "test"), "ab", [1, 1], lambda pile, cards: IMPOSSIBLE)
