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


def feature(name: str) -> str:
    return f"feature:{name}"


HINTS_OFF = feature("hints_off")
REMATCH = feature("rematch")
SPECTATORS = feature("spectators")
AUTO_PLAY = feature("auto_play")
ROOMS_FOR_OTHERS = feature("rooms_for_others")
CLUBS = feature("clubs")
LIVE_SETTINGS = feature("live_settings")
CLIPS_IN_MEMORY = feature("clips_in_memory")
MOVING_ROOMS = feature("moving_rooms")
STRONG_BOTS = feature("strong_bots")
PRACTICE = feature("practice")
FEATURES = (
    HINTS_OFF,
    REMATCH,
    SPECTATORS,
    AUTO_PLAY,
    ROOMS_FOR_OTHERS,
    CLUBS,
    LIVE_SETTINGS,
    CLIPS_IN_MEMORY,
    MOVING_ROOMS,
    STRONG_BOTS,
    PRACTICE,
)
"""What a new room or an operator may ask for, and a release without it would silently ignore."""
