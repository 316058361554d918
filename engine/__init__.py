"""The rules: the games, the room, the shuffle and the bots. No I/O, clock or randomness of its own."""
