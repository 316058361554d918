"""Rooms in the store: shards, journals, snapshots, listings and finished matches."""
