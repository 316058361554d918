"""The tables. A change here needs a migration; a test compares the two. Times are Unix seconds."""

from cluster.store.schema.account_tables import accounts, active_days, connections, deferred, ledger, players, tokens
from cluster.store.schema.base import metadata
from cluster.store.schema.club_tables import club_apart, club_log, club_members, club_presets, club_results, clubs
from cluster.store.schema.operator_tables import draining_nodes, operator_log, operator_tokens, timeline
from cluster.store.schema.room_tables import (
    clips,
    hands,
    idempotency,
    invitations,
    journal,
    participants,
    rooms,
    seat_exits,
    seats,
    shards,
    snapshots,
)

__all__ = [
    "accounts",
    "active_days",
    "clips",
    "club_apart",
    "club_log",
    "club_members",
    "club_presets",
    "club_results",
    "clubs",
    "connections",
    "deferred",
    "draining_nodes",
    "hands",
    "idempotency",
    "invitations",
    "journal",
    "ledger",
    "metadata",
    "operator_log",
    "operator_tokens",
    "participants",
    "players",
    "rooms",
    "seat_exits",
    "seats",
    "shards",
    "snapshots",
    "timeline",
    "tokens",
]
