"""Every subject on the bus. They are made of ids that the cluster chose, never of users' text."""

ACTOR_HEARTBEATS = "paizhuo.beat.actor"
GATEWAY_HEARTBEATS = "paizhuo.beat.gateway"
SUPERVISOR_HEARTBEATS = "paizhuo.beat.supervisor"
ALL_GATEWAYS = "paizhuo.gateways"

SHARD_SUPERVISOR = "paizhuo.supervisor.shards"
VOTE_SUPERVISOR = "paizhuo.supervisor.votes"
PRESENCE_SUPERVISOR = "paizhuo.supervisor.presence"


def shard_commands(shard_id: int) -> str:
    """Players' commands, in batches."""
    return f"paizhuo.shard.{shard_id}.commands"


def shard(shard_id: int) -> str:
    return f"paizhuo.shard.{shard_id}"


def gateway_frames(gateway_id: str) -> str:
    """Seats' frames, in numbered batches."""
    return f"paizhuo.gateway.{gateway_id}.frames"


def gateway(gateway_id: str) -> str:
    return f"paizhuo.gateway.{gateway_id}"


def actor(actor_id: str) -> str:
    return f"paizhuo.actor.{actor_id}"


def replies(mailbox_id: str) -> str:
    return f"paizhuo.reply.{mailbox_id}"
