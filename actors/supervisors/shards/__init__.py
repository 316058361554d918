"""The shard supervisor: warm actors, placement, failover, rebalancing and draining."""

from actors.supervisors.shards.supervisor import ShardSupervisor

__all__ = ["ShardSupervisor"]
