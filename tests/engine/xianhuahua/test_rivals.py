"""The search reads a rival's hand from the moves that it chose to make."""

from random import Random

from engine.registry import GAMES
from engine.xianhuahua.bot import Outlook
from engine.xianhuahua.rivals import TEMPERS
from tests.engine.search.positions import play, sampler_of

GAME = GAMES["xianhuahua"]


def rivals_tells(hands):
    """Each tell of the normal bots' rivals, with the decision that it was known at."""
    rng = Random(4)
    for position in (each for _ in range(hands) for each in play(GAME, rng, bot_share=1)[1]):
        sampler = sampler_of(GAME.id, position.known)
        for seat in sampler._others:
            yield from ((position, sampler, seat, tell) for tell in sampler._tells[seat])


def fits(sampler, seat, tell, saved, temper=Outlook):
    return tell.fits(temper, saved["hands"][seat] + sampler._played[seat][::-1])


def test_a_normal_bots_real_hand_fits_its_folds_and_lifts():
    fitting = [
        (tell.event["e"], fits(sampler, seat, tell, position.saved))
        for position, sampler, seat, tell in rivals_tells(60)
        if tell.event["e"] != "play"
    ]
    assert set(fitting) == {("fold", True), ("lift", True)}


def test_a_seat_that_lifted_is_dealt_a_hand_worth_lifting_with():
    told = untold = 0
    lifts = [each for each in rivals_tells(60) if each[3].event["e"] == "lift"]
    for position, sampler, seat, tell in lifts:
        saved = sampler.sample(position.known.draws())
        told += any(fits(sampler, seat, tell, saved, temper) for temper in TEMPERS)
        blind = sampler_of(GAME.id, position.known)
        blind._tells = [[], [], []]
        saved = blind.sample(position.known.draws())
        untold += any(fits(sampler, seat, tell, saved, temper) for temper in TEMPERS)
    assert told > 0.8 * len(lifts) > untold
