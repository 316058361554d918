from cluster.runtime.gathering import Gathering


def waits(rooms, moves_per_s, seconds=2, gathering=None, start=0):
    gathering, found = gathering or Gathering(0.02), []
    for move in range(seconds * moves_per_s):
        now = start + move / moves_per_s
        gathering.left(now, [str(move % rooms)])
        found.append(round(gathering.until - now, 3))
    return found


def test_a_lone_table_never_waits_however_fast_it_plays():
    assert set(waits(1, 2000)) == {0}


def test_many_slow_tables_never_wait():
    assert set(waits(1000, 40)) == {0}


def test_busy_tables_wait_a_tick_and_no_longer_once_it_is_quiet():
    gathering = Gathering(0.02)
    assert set(waits(1000, 1000, gathering=gathering)[600:]) == {0.02}
    assert set(waits(1, 10, gathering=gathering, start=3)) == {0}
