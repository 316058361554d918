from hypothesis import given
from hypothesis import strategies as st

from engine.room.command_ids import REMEMBERED_COMMANDS, CommandIds

IDS = st.text(alphabet='a,"\\\nn牌', min_size=1, max_size=4)


@given(st.lists(IDS, max_size=10), st.lists(IDS, max_size=10), st.integers(0, 80), st.lists(IDS))
def test_it_knows_exactly_the_latest_ids_whatever_they_hold(carried, added, more, others):
    ids, added = CommandIds(carried), added + [str(number) for number in range(more)]
    for each in added:
        ids.add(each)

    latest = (carried + added)[-REMEMBERED_COMMANDS:]
    assert ids.listed() == latest
    assert CommandIds(ids.listed()) == ids
    for each in [*carried, *added, *others, None]:
        assert (each in ids) == (each in latest)
