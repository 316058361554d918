"""Players' sockets, and the way between each of them and its room."""
