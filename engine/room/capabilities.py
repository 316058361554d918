"""Names for what a room may need of a process, and what a release may have or lack. Heartbeats list them."""


def game(game_id: str) -> str:
    return f"game:{game_id}"


def rules(game_id: str, version: int) -> str:
    """A release has every version of a game's rules up to its own."""
    return f"rules:{game_id}:{version}"


def snapshot(snapshot_format: int) -> str:
    return f"snapshot:{snapshot_format}"


def command(kind: str) -> str:
    return f"command:{kind}"
