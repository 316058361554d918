import random

import pytest

from cluster.packing import is_crowded, spare_nodes
from tests.cluster.placing import PaperCluster


def spare(cluster, peak_per_core=0):
    return spare_nodes(cluster.sites, cluster.loads, cluster.rooms_per_actor, peak_per_core)


def crowded(cluster, peak_per_core=0):
    return is_crowded(cluster.sites, cluster.loads, cluster.rooms_per_actor, peak_per_core)


def test_twenty_rooms_in_fifteen_shards_on_five_nodes_pack_onto_two_until_the_load_returns():
    cluster = PaperCluster(*[[2, 1, 1]] * 5, cores=1, limit=3)
    cluster.pack(spare(cluster, peak_per_core=120))
    cluster.reshape()
    assert cluster.layout() == [[8, 1, 1], [8, 1, 1], [], [], []]
    cluster.create(200)
    assert not crowded(cluster, 120)
    cluster.create(30)
    assert crowded(cluster, 120)


def test_the_head_and_the_fullest_nodes_stay():
    cluster = PaperCluster([5], [9], [], [2])
    cluster.mark("n2", is_head=True)
    assert spare(cluster) == ["n3", "n0"]


@pytest.mark.parametrize(
    ("shard", "settings", "peak_per_core", "count"),
    [
        ([120], {}, 60, 0),
        ([120], {}, 600, 3),
        ([(5, 0.3)], {}, 0, 0),
        ([1, 1], {"rooms_per_actor": 1, "limit": 8}, 0, 1),
    ],
    ids=["at its peak", "far below its peak", "few but heavy rooms", "each room needs an actor"],
)
def test_a_node_is_spare_only_if_the_others_have_ample_space(shard, settings, peak_per_core, count):
    assert len(spare(PaperCluster(*[shard] * 5, **settings), peak_per_core)) == count


def test_packing_empties_the_spare_nodes_and_never_crowds_the_rest():
    packed = 0
    for seed in range(200):
        rng = random.Random(seed)
        most, rooms_per_actor = rng.choice([(1, 1), (1, 2000), (3, 4), (40, 2000)])
        nodes = [
            [(rng.randint(1, most), rng.uniform(0, 0.1)) for _ in range(rng.randint(0, 4))]
            for _ in range(rng.randint(1, 7))
        ]
        cluster = PaperCluster(*nodes, limit=rng.randint(4, 12), rooms_per_actor=rooms_per_actor)
        if parked := spare(cluster):
            packed += 1
            cluster.pack(parked)
            cluster.reshape()
            assert not crowded(cluster) and len(nodes) - len(parked) >= 2
            for site, shards in zip(cluster.sites, cluster.layout(), strict=True):
                assert len(shards) <= (0 if site.parked else site.limit), seed
    assert packed > 100


def test_a_shard_whose_rooms_cannot_leave_goes_whole_even_beyond_the_limit():
    cluster = PaperCluster([5], [5], [2], limit=1)
    cluster.change(3, divisible=False)
    cluster.pack(["n2"])
    assert cluster.layout() == [[5, 2], [5], []]


@pytest.mark.parametrize(
    ("shards", "settings", "layout", "causes"),
    [
        ([(250, 0.1)] * 4, {}, [1000], ["light_load"] * 3),
        ([(250, 0.3)] * 2, {}, [250, 250], []),
        ([900, 900], {}, [900, 900], []),
        ([40, 1, 1, 1], {}, [40, 1, 1, 1], []),
        ([1] * 6, {}, [3, 1, 1, 1], ["light_load"] * 2),
        ([1] * 6, {"rooms_per_actor": 1}, [1] * 6, []),
        ([(1000, 0.9), 1], {}, [500, 500, 1], ["hot_shard"]),
        ([(1000, 0.9), 1], {"limit": 2}, [501, 500], ["hot_shard"]),
        ([(1000, 0.9)], {"cores": 1}, [1000], []),
        ([(1, 0.9)], {}, [1], []),
        ([2000], {}, [1000, 1000], ["full_shard"]),
        ([2000, 1500], {"limit": 2}, [2000, 1500], []),
    ],
    ids=[
        "light shards merge",
        "together they would be too hot",
        "together they would be too full",
        "lone rooms keep their actors",
        "but not beyond the budget",
        "unless rooms may not share",
        "a hot shard splits",
        "into a lone room's shard once the budget is used",
        "but not without a core for it",
        "nor a single room",
        "a full shard splits",
        "but not for a small gain",
    ],
)
def test_a_node_keeps_as_few_shards_busy_as_its_load_needs(shards, settings, layout, causes):
    cluster = PaperCluster(shards, **settings)
    assert (cluster.reshape(), cluster.layout()) == (causes, [layout])


def test_splits_and_merges_come_to_an_end_and_noise_starts_no_split_after_a_merge():
    for seed in range(200):
        rng = random.Random(seed)
        cap = rng.choice([2, 10, 2000])
        shards = [(rng.choice([1, cap, rng.randint(1, cap)]), rng.random() ** 2) for _ in range(rng.randint(1, 6))]
        cluster = PaperCluster(shards, cores=rng.choice([1, 2, 8]), limit=rng.randint(1, 8), rooms_per_actor=cap)
        causes = cluster.reshape()
        assert cluster.rooms() == [sum(rooms for rooms, _ in shards)]
        if set(causes) == {"light_load"} and all(cores < 0.5 and rooms < cap for rooms, cores in shards):
            for shard in cluster.loads:
                cluster.change(shard.id, cores_used=shard.cores_used * 1.4)
            assert cluster.reshape() == []
