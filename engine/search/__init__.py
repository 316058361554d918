"""The search behind strong bots, advice and reviews. docs/bots.md describes it."""
