from cluster.store.operators import timeline
from cluster.store.operators.draining import draining_since, start_draining, stop_draining
from cluster.store.operators.timeline import Event, present_nodes, recent_events, record_events


async def test_events_written_twice_are_kept_once(database):
    events = [Event(1798185600.123456, "failover", "actor_died", shard, "a", "b", 7, 0.25) for shard in (1, 2)]
    await database.write(record_events, events[:1])
    await database.write(record_events, events)
    assert await database.read(recent_events) == events[::-1]


async def test_old_events_go_but_the_nodes_present_are_still_known(database, monkeypatch):
    monkeypatch.setattr(timeline, "_KEPT_EVENTS", 3)
    comings = [Event(1, "node_joined", "started", to_node=node) for node in "ab"]
    moves = [Event(10 + number, "move", "operator", number) for number in range(6)]
    await database.write(record_events, [*comings, Event(2, "node_left", "lost", from_node="a"), *moves])
    assert [event.shard_id for event in await database.read(recent_events) if event.kind == "move"] == [5, 4, 3]
    assert await database.read(present_nodes) == ["b"]


async def test_a_drain_asked_for_twice_keeps_its_first_time(database):
    for node, now in [("a", 1.0), ("a", 2.0), ("b", 3.0)]:
        await database.write(start_draining, node, now)
    await database.write(stop_draining, "b")
    assert await database.read(draining_since) == {"a": 1.0}
