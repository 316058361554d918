"""Each game's rulebook: one source, `rulebook.toml` in its package, for the client's 玩法 and for docs/games."""
