"""Looking after players: reports about them, who plays with whom, and their own data."""
