"""The codes with which a socket is closed."""

BROKE_A_RULE = 1008
TOO_LARGE = 1009
RESTARTING = 1012
TRY_LATER = 1013
SHUT_OUT = 4001
REPLACED = 4002
