"""WebSocket close codes. Those below 4000 are standard, and the others are this server's own."""

NORMAL = 1000
BROKE_A_RULE = 1008
TOO_LARGE = 1009
RESTARTING = 1012
TRY_LATER = 1013
SHUT_OUT = 4001
"""The token is not valid, or the player is banned."""
REPLACED = 4002
"""The player has opened a newer socket."""
