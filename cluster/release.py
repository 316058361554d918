"""Which other releases this one can work beside."""

FORMAT = 2
"""Releases of one format can share a store and a bus. Raising it means an upgrade with a full stop."""
