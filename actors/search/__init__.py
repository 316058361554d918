"""The search pool: actors that do nothing but search, for strong bots and reviews."""
