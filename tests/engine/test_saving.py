"""Hands load from the saves of other releases, which may have more fields or fewer."""

from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from engine.judge import read_seat_move, start_record
from engine.moves import read_move
from engine.registry import GAMES
from engine.saving import Saved
from engine.words import Refusal
from tests.engine.answers import read_cases
from tests.engine.harness import Trial, outward_state, wire
from tests.engine.skeleton_games import SKELETON_GAMES


def with_unknown_fields(value):
    """The JSON with one more field in every object, at every level."""
    if isinstance(value, dict):
        return {"added_later": {"secret": ["3H"]}, **{key: with_unknown_fields(part) for key, part in value.items()}}
    return [with_unknown_fields(part) for part in value] if isinstance(value, list) else value


def without_options(saved):
    return {key: value for key, value in saved.items() if key != "options"}


def shown(hand, seats):
    return {**outward_state(hand, seats), "saved": None}


@pytest.fixture(scope="module", params=SKELETON_GAMES)
def trial(request):
    return Trial(GAMES[request.param], probe=None, matches=4, samples=40)


def positions(trial):
    """Every position of the seeded matches, and the last of each recorded case, since those reach the rare rules."""
    for played in trial.hands:
        yield from played.positions()
    for case in read_cases(trial.game.id):
        with suppress(Refusal):
            _, hand = start_record(case)
            for move in case["moves"][: case["expect"].get("illegal")]:
                hand.apply(*read_seat_move(move, len(case["deal"]["hands"])))
            yield hand, case["name"]


def test_loading_drops_unknown_fields_and_nothing_else(trial):
    met = set()
    for hand, where in positions(trial):
        saved = hand.save()
        newer = with_unknown_fields(saved)
        assert without_options(trial.game.load(newer).save()) == without_options(saved), where
        met |= {name for name in hand.state.NESTED if newer[name] != saved[name]}
    assert met == set(hand.state.NESTED), "no position had anything in one of the nested fields"


def test_a_hand_saved_with_unknown_fields_goes_on_alike(trial):
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        loaded = trial.game.load(with_unknown_fields(hand.save()))
        assert shown(loaded, played.seats) == shown(hand, played.seats), where
        for seat, move in played.moves[index:]:
            hand.apply(seat, read_move(move))
            loaded.apply(seat, read_move(move))
            assert wire(loaded.events) == wire(hand.events), where
        assert shown(loaded, played.seats) == shown(hand, played.seats), where


@dataclass(slots=True)
class Pile(Saved):
    cards: list[str]
    turned: bool = False
    size: int = field(init=False, default=0)


def test_a_field_that_an_older_save_lacks_takes_its_default():
    assert Pile.load({"cards": ["3H"]}).save() == {"cards": ["3H"], "turned": False}


def test_a_save_that_lacks_a_field_with_no_default_does_not_load():
    with pytest.raises(TypeError, match="cards"):
        Pile.load({"turned": True})
