import random

import pytest

from cluster.spreading import reason_to_even_out, rooms_differ
from tests.cluster.placing import PaperCluster


def within(share, values):
    mean = sum(values) / len(values)
    return all(abs(value - mean) <= share * mean for value in values)


def test_six_hundred_rooms_in_four_shards_spread_over_a_third_and_a_fifth_node():
    cluster = PaperCluster([150, 150], [150, 150], cores=1, limit=2)
    cluster.add_node(1, 2)
    assert (cluster.even_out(), cluster.rooms(), cluster.moved) == (1, [200] * 3, 200)
    cluster.add_node(1, 2), cluster.add_node(1, 2)
    assert (cluster.even_out(), cluster.rooms(), cluster.moved) == (1, [120] * 5, 440)
    assert cluster.layout()[2:] == [[120]] * 3


def test_a_node_gets_rooms_for_its_cores():
    cluster = PaperCluster([900], cores=1)
    cluster.add_node(cores=8)
    cluster.even_out()
    assert cluster.rooms() == [100, 800]


def test_any_cluster_ends_within_15_percent_or_as_near_as_whole_rooms_allow_and_stays():
    for seed in range(200):
        rng = random.Random(seed)
        most = rng.choice([1, 3, 40, 1500])
        nodes = [[rng.randint(1, most) for _ in range(rng.randint(0, 4))] for _ in range(rng.randint(2, 7))]
        cluster = PaperCluster(*nodes)
        assert cluster.even_out() <= 3
        rooms = cluster.rooms()
        assert within(0.15, rooms) or max(rooms) - min(rooms) <= 1, (seed, rooms)
        assert sum(rooms) == sum(map(sum, nodes))
        assert max(map(len, cluster.layout())) <= 4, seed
        # No room travels twice.
        assert cluster.moved == sum(max(0, sum(before) - after) for before, after in zip(nodes, rooms, strict=True))
        cluster.reshape()
        assert (cluster.rooms(), reason_to_even_out(cluster.sites, cluster.loads)) == (rooms, None)


@pytest.mark.parametrize(("rooms_per_actor", "layout"), [(2000, [[1] * 4, [3, 1]]), (1, [[1] * 6, [1, 1]])])
def test_a_lone_room_keeps_its_actor_within_the_budget_and_always_if_rooms_may_not_share(rooms_per_actor, layout):
    cluster = PaperCluster([1] * 8, limit=8, rooms_per_actor=rooms_per_actor)
    cluster.add_node(limit=2)
    cluster.even_out()
    assert cluster.layout() == layout


def test_rooms_that_differ_much_are_evened_out_by_load_and_then_left_alone():
    cluster = PaperCluster([(300, 0.61)], [(300, 0.02)], [(300, 0.02)])
    assert reason_to_even_out(cluster.sites, cluster.loads) == "uneven"
    cluster.even_out()
    assert within(0.15, cluster.work()) and not within(0.15, cluster.rooms())
    assert reason_to_even_out(cluster.sites, cluster.loads) is None


@pytest.mark.parametrize(
    "nodes",
    [
        ([(1000, 0.2)], [(250, 0.08)]),
        ([(200, 0.22)], [(200, 0.1)]),
        ([(300, 0.06)], [(300, 0.01)]),
        ([(1000, 0.6)], [(1, 0.01)]),
        ([], []),
    ],
    ids=["a small shard is dearer", "a busy machine is slower", "noise", "one idle room on a new node", "no rooms"],
)
def test_rooms_are_counted_unless_they_really_differ(nodes):
    cluster = PaperCluster(*nodes)
    assert not rooms_differ(cluster.sites, cluster.loads)


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        (([400], [100]), "uneven"),
        (([280], [220]), None),
        (([40], [10]), None),
        (([(10, 0.8), (10, 0.8)], [(20, 0.1)]), "hot_node"),
        (([(10, 0.8), (10, 0.8)], [(10, 0.7), (10, 0.7)]), None),
    ],
)
def test_only_a_hot_node_or_a_busy_and_clearly_uneven_cluster_is_evened_out_unasked(nodes, reason):
    cluster = PaperCluster(*nodes)
    assert reason_to_even_out(cluster.sites, cluster.loads) == reason


def test_no_room_goes_to_a_closed_unfit_or_full_node():
    cluster = PaperCluster([100, 100, 100, 100], [], [], [], [], rooms_per_actor=100)
    cluster.add_node(limit=1)
    cluster.mark("n1", draining=True), cluster.mark("n2", doubted=True), cluster.mark("n3", parked=True)
    for shard in cluster.loads:
        cluster.change(shard.id, unfit_nodes=frozenset({"n4"}))
    cluster.even_out()
    assert cluster.rooms() == [300, 0, 0, 0, 0, 100]


@pytest.mark.parametrize(("shards", "rooms"), [([100, 100], [100, 100]), ([200], [200, 0])])
def test_a_shard_that_cannot_be_divided_goes_whole_if_that_helps(shards, rooms):
    cluster = PaperCluster(shards, [])
    for shard in cluster.loads:
        cluster.change(shard.id, divisible=False)
    cluster.even_out()
    assert cluster.rooms() == rooms


def test_new_rooms_take_actors_of_their_own_and_then_gather_in_one_shard():
    cluster = PaperCluster([])
    cluster.create(1000)
    assert (cluster.layout(), cluster.reshape()) == ([[997, 1, 1, 1]], [])


def test_new_rooms_go_to_the_node_with_the_fewest_for_its_cores():
    cluster = PaperCluster([60], [2], cores=1, limit=1)
    cluster.add_shard(cluster.add_node(cores=3, limit=1), 2)
    cluster.create(136)
    assert cluster.rooms() == [60, 35, 105]


def test_new_rooms_avoid_a_node_whose_rooms_are_heavy_and_a_shard_that_is_hot():
    cluster = PaperCluster([(100, 0.7)], [(100, 0.05)], limit=1)
    cluster.create(100)
    assert cluster.rooms() == [100, 200]
    cluster = PaperCluster([(500, 0.8), 1], limit=2)
    cluster.create(10)
    assert cluster.layout() == [[500, 11]]
