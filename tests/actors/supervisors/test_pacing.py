"""How much a supervisor looks at and sends in one round."""

import asyncio
from collections import Counter

from actors.supervisors.looking import AGAIN_S, Suspects, Sweep
from actors.supervisors.pacing import Errand, Pacer
from engine.room.commands import FreeSeats, Lapse
from tests.support.virtual_time import on_virtual_time


def lapses(shard_id, numbers):
    return [Errand(f"{shard_id}-{each}", shard_id, f"{shard_id}-{each}", [Lapse()]) for each in numbers]


@on_virtual_time
async def test_a_shard_gets_more_only_as_it_commits_and_holds_up_no_other():
    pacer, due = Pacer(), lapses(1, range(400)) + lapses(2, range(3))
    assert Counter(shard_id for shard_id, _, _ in pacer.pick(due)) == {1: 50, 2: 3}
    assert (pacer.pick(due), pacer.has_backlog) == ([], True)
    assert [room_id for _, room_id, _ in pacer.pick(due[10:])] == [f"1-{each}" for each in range(50, 60)]


@on_virtual_time
async def test_rooms_that_stay_due_take_turns_and_a_new_command_does_not_wait():
    pacer, due, sent = Pacer(), lapses(1, range(75)), Counter()
    for _ in range(4):
        sent.update(room_id for _, room_id, _ in pacer.pick(due))
        await asyncio.sleep(0.6)
    assert (sent.total(), min(sent[errand.room_id] for errand in due)) == (200, 2)

    assert pacer.pick(due[:1]) and not pacer.pick(due[:1])
    assert pacer.pick([due[0]._replace(commands=[FreeSeats()])]) == [(1, "1-0", FreeSeats())]


@on_virtual_time
async def test_a_suspect_is_kept_until_a_later_look_finds_it_right():
    suspects, looks = Suspects(), []
    suspects.name(["right", "wrong"])
    for wrong in (["wrong"], ["wrong"], None, [], []):
        looks.append(sorted(suspects.take(10)))
        if wrong is not None:
            suspects.judge(wrong)
        assert suspects.take(10) == []
        await asyncio.sleep(AGAIN_S)
    assert looks == [["right", "wrong"], ["right", "wrong"], ["wrong"], ["wrong"], []]


@on_virtual_time
async def test_a_sweep_that_is_hurried_half_way_passes_every_row_without_a_pause():
    sweep = Sweep(1, 9)
    assert sweep.page() == ("", 9)
    sweep.passed(None)
    assert sweep.page() is None
    await asyncio.sleep(AGAIN_S)
    assert sweep.page() == ("", 1)
    sweep.hurry()
    sweep.passed("a")
    for after, last in (("a", None), ("", "m"), ("m", None)):
        assert sweep.page() == (after, 9)
        sweep.passed(last)
    assert sweep.page() is None
