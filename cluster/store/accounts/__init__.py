"""Players, their connections, and the ledger of room cards."""
