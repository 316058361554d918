from collections import Counter

import pytest

from engine.registry import GAMES
from tests.simulation.run import run_seed

_REACHED = [
    *(f"{fault} of {part}" for fault in ("crashes", "freezes") for part in ("actors", "gateways")),
    *(
        f"{fault} of the {name} supervisor"
        for fault in ("crashes", "freezes")
        for name in ("shards", "votes", "presence")
    ),
    *("messages dropped", "messages delayed", "messages repeated", "bus disconnects", "bus restarts", "partitions"),
    *("commits failed", "commits slow to start", "commits after a crash", "fenced commits", "ambushes"),
    *("unknown commits kept", "unknown commits lost", "store outages", "store stalls", "store links cut"),
    *(
        "nodes lost",
        "nodes isolated",
        "split brains",
        "actors terminated",
        "clock steps",
        "clock jumps",
        "journaled: step_clock",
        "checked: lobbies that expired among jumps",
        "rooms deserted",
        "pauses announced",
    ),
    *("sockets dropped", "sockets gone silent", "sockets given up on", "requests repeated"),
    *(
        f"timeline: {kind}"
        for kind in ("failover", "move", "drained", "undrain", "node_left", "split", "merge", "park", "unpark")
    ),
    *("heads killed", "heads hung", "nodes that rejoined", "crashes of standbys", "rooms asked to move"),
    *(f"rooms {reason}" for reason in ("finished", "dissolved", "disbanded", "expired", "abandoned")),
    *("votes seen to open", "votes seen to fail", "seats left", "seats lost while offline"),
    *("guests removed", "invitations to a rematch", "refusals by stallers refused"),
    *(f"checked: {what}" for what in ("hands", "voided_hands", "moves", "refusals", "charges")),
    *(
        f"checked: {what}"
        for what in ("club_tables", "deposits", "rooms_for_others", "spectators_frames", "auto_moves")
    ),
    *("rematches at club tables", "club tables charged", "seats lost to a club's rules", "warnings of a low fund"),
    *("changes to a hall", "halls closed", "watches ended", "watches refused"),
    *("seats seen to go on auto-play", "seats seen to come off auto-play"),
    *(
        f"journaled: {kind}"
        for kind in (
            "move",
            "bot_move",
            "vote",
            "verdict",
            "presence",
            "resume",
            "kick",
            "free_seats",
            "count_stallers",
        )
    ),
    *(f"hands of {game}" for game in GAMES),
]


@pytest.mark.timeout(900)
def test_200_seeds_keep_every_promise_and_reach_every_kind_of_event():
    outcomes = [run_seed(seed) for seed in range(200)]
    if failed := [str(outcome) for outcome in outcomes if outcome.violations]:
        pytest.fail("\n".join(failed), pytrace=False)
    counts = sum((outcome.counts for outcome in outcomes), Counter())
    assert [name for name in _REACHED if not counts[name]] == []
