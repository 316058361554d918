from itertools import islice
from random import Random

from deploy.drills.chaos.faults import kinds
from deploy.drills.chaos.schedule import rounds

KINDS = kinds(on_postgres=True)


def first_rounds(seed):
    return list(islice(rounds(Random(seed), KINDS), 100))


def test_a_seed_fixes_the_faults():
    assert first_rounds(1) == first_rounds(1) != first_rounds(2)


def test_every_kind_comes_before_any_comes_again():
    planned = [each.kind.name for faults in first_rounds(1) for each in faults]
    assert sorted(planned[: len(KINDS)]) == sorted(kind.name for kind in KINDS)


def test_faults_come_alone_at_once_and_during_a_recovery():
    assert {len(faults) for faults in first_rounds(1)} == {1, 2, 3}
    delays = [faults[1].after_s for faults in first_rounds(1) if faults[1:]]
    assert min(delays) < 0.2 and max(delays) > 2


def test_a_burst_fixes_the_size_of_every_round():
    assert {len(faults) for faults in islice(rounds(Random(1), KINDS, burst=8), 20)} == {8}
