from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from cluster.placement import (
    READY_ACTORS,
    Move,
    NodeCapacity,
    ShardLoad,
    default_actor_limit,
    plan_drain,
    plan_rebalance,
    plan_starts,
    runs_hot,
)

examples = settings(deadline=None, derandomize=True, database=None, max_examples=150)
seldom = st.sampled_from([False, False, False, True])


@st.composite
def clusters(draw):
    sites = [
        NodeCapacity(
            f"n{number}",
            cores=draw(st.sampled_from([1, 2, 4, 16])),
            limit=draw(st.integers(1, 10)),
            idle=draw(st.integers(-2, 4)),
            draining=draw(seldom),
            doubted=draw(seldom),
        )
        for number in range(draw(st.integers(1, 4)))
    ]
    facts = st.tuples(st.sampled_from([site.id for site in sites]), st.integers(0, 2000), st.floats(0, 1), seldom)
    shards = [
        ShardLoad(number, node, rooms, used, not pinned)
        for number, (node, rooms, used, pinned) in enumerate(draw(st.lists(facts, max_size=14)))
    ]
    counts = Counter(shard.node for shard in shards)
    return [replace(site, shards=counts[site.id] + max(0, -site.idle)) for site in sites], shards


def after(shards, moves):
    targets = {move.shard_id: move.to_node for move in moves}
    return [replace(shard, node=targets.get(shard.id, shard.node)) for shard in shards]


def shares(sites, shards):
    weights = {site: sum(shard.weight for shard in shards if shard.node == site.id) for site in sites if site.open}
    return sorted((round(weight / site.cores, 9) for site, weight in weights.items()), reverse=True)


def settle(sites, shards):
    """Fails if a layout ever comes back."""
    seen = [shards]
    while moves := plan_rebalance(sites, shards, 1):
        shards = after(shards, moves)
        assert shards not in seen
        seen.append(shards)
    return shards


@examples
@given(clusters(), st.integers(0, 4))
def test_a_rebalance_moves_a_few_movable_shards_between_open_nodes_within_their_limits(cluster, most):
    sites, shards = cluster
    moves = plan_rebalance(sites, shards, most)
    open_sites = {site.id: site for site in sites if site.open}
    counts = Counter(shard.node for shard in after(shards, moves))
    assert len({move.shard_id for move in moves}) == len(moves) <= most
    for move in moves:
        shard = shards[move.shard_id]
        assert shard.movable and shard.rooms and shard.node in open_sites and shard.node != move.to_node
        assert counts[move.to_node] <= open_sites[move.to_node].limit


@examples
@given(clusters())
def test_every_move_leaves_the_busiest_nodes_better_off(cluster):
    sites, shards = cluster
    for move in plan_rebalance(sites, shards, 3):
        before, shards = shards, after(shards, [move])
        assert shares(sites, shards) < shares(sites, before)


@examples
@given(clusters(), st.data())
def test_rebalancing_ends_and_noise_never_sends_a_shard_straight_back(cluster, data):
    sites, shards = cluster
    settle(sites, shards)
    for move in plan_rebalance(sites, shards, 1):
        noisy = [
            replace(shard, cores_used=shard.cores_used * data.draw(st.floats(0.85, 1.15)))
            for shard in after(shards, [move])
        ]
        assert Move(move.shard_id, shards[move.shard_id].node) not in plan_rebalance(sites, noisy, 1)


@examples
@given(st.integers(2, 5), st.integers(1, 20))
def test_like_shards_end_up_spread_over_like_nodes(nodes, count):
    sites = [NodeCapacity(f"n{number}", 2, 20) for number in range(nodes)]
    counts = Counter(shard.node for shard in settle(sites, [ShardLoad(n, "n0", 100, 0.2) for n in range(count)]))
    assert min(counts[site.id] for site in sites) + 1 >= 0.8 * max(counts.values())
    assert len(counts) == min(nodes, count)


@examples
@given(clusters())
def test_a_drain_empties_its_nodes_whatever_the_limits_and_touches_no_others(cluster):
    sites, shards = cluster
    draining, open_nodes = {site.id for site in sites if site.draining}, {site.id for site in sites if site.open}
    leaving = {shard.id for shard in shards if shard.node in draining and shard.movable and shard.rooms}
    moved = []
    while moves := plan_drain(sites, shards, 2):
        assert len(moves) <= 2 and {move.to_node for move in moves} <= open_nodes
        shards, moved = after(shards, moves), moved + [move.shard_id for move in moves]
    assert sorted(moved) == (sorted(leaving) if open_nodes else [])


@examples
@given(clusters(), st.integers(0, 12), st.integers(0, 50))
def test_starts_cover_orphans_standbys_and_new_rooms_and_then_stop(cluster, orphans, waiting):
    sites, _ = cluster
    starts = Counter(plan_starts(sites, orphans, waiting))
    grown = [replace(site, idle=site.idle + starts[site.id]) for site in sites]
    hosts = [site for site in grown if site.open]
    assert plan_starts(grown, orphans, waiting) == []
    assert all(site.idle >= 1 for site in grown if not site.draining)
    assert sum(max(0, site.idle) for site in hosts or grown) >= orphans
    at_their_limits = all(site.shards + site.idle > site.limit for site in hosts)
    assert at_their_limits or sum(site.ready for site in hosts) >= READY_ACTORS + waiting
    for site in grown:
        if starts[site.id] and not orphans:
            assert site.idle <= 1 or site.shards + site.idle <= site.limit + 1


def test_a_new_cluster_starts_a_standby_a_node_and_two_more():
    assert plan_starts([NodeCapacity("a", 2, 8), NodeCapacity("b", 2, 8)], 0, 0) == ["a", "b", "a", "b"]


def test_the_default_limit_follows_cores_and_for_lone_rooms_memory():
    gigabyte = 2**30
    assert default_actor_limit(2, 8 * gigabyte, 2000) == 4
    assert default_actor_limit(2, 64 * gigabyte, 1) == 64
    assert default_actor_limit(16, 4 * gigabyte, 1) == 17
    assert default_actor_limit(0.1, 1, 1) == 1


def test_only_measured_load_makes_a_node_hot():
    site = NodeCapacity("a", 2, 8)
    assert runs_hot(site, [ShardLoad(1, "a", 1, 0.8), ShardLoad(2, "a", 1, 0.7)])
    assert not runs_hot(site, [ShardLoad(1, "a", 50_000, 0.8), ShardLoad(2, "b", 1, 0.9)])
