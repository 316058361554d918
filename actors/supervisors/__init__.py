"""The supervisors of shards, votes and presence."""
