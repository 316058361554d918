"""The shard supervisor: warm actors, placement, failover, rebalancing and draining."""

from actors.shard_supervisor.supervisor import ShardSupervisor

__all__ = ["ShardSupervisor"]
