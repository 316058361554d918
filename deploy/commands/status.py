"""`paizhuo status`: is everything well?"""

import typer

from deploy.commands.support.operating import OperatorsApi, UrlOption, local_time, print_json, print_line, print_table
from deploy.commands.support.options import ConfigOption, DataOption, JsonOption
from engine.game import Json

_VERDICTS = {
    "ok": ("All is well.", "bold green"),
    "warning": ("Something needs attention.", "bold yellow"),
    "critical": ("Players are affected.", "bold red"),
}


def status(
    data: DataOption = None, url: UrlOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show a running cluster's health, load and parts. Exits with 1 if players are affected."""
    told = OperatorsApi(url, data, config).get("/status")
    if as_json:
        print_json(told)
    else:
        _print_health(told)
        _print_parts(told)
    if told["health"]["level"] == "critical":
        raise typer.Exit(1)


def _print_health(told: Json) -> None:
    print_line(*_VERDICTS[told["health"]["level"]])
    for problem in told["health"]["problems"]:
        touched = ", ".join(f"{whom}: {problem[whom]:,}" for whom in ("rooms", "players") if problem[whom])
        print_line(f"  {problem['level']}: {problem['text']['en']}{touched and f' ({touched})'}")
    figures = told["figures"]
    latencies = [_milliseconds(figures[f"{of}_{rank}_s"]) for of in ("move", "commit") for rank in ("p50", "p99")]
    print_table(
        ["players>", "rooms>", "moves/s>", "move p50>", "p99>", "commit p50>", "p99>"],
        [[figures["players"], figures["rooms"], figures["moves_per_s"], *latencies]],
    )


def _print_parts(told: Json) -> None:
    if told["map_is_stale"]:
        print_line("\nThe nodes and shards below may be out of date.", "yellow")
    print_table(
        ["node", "address", "state", "shards>", "rooms>", "load>"],
        (
            [node["id"][:8], node["address"], _node_state(node), node["shards"], node["rooms"], f"{node['load']:.0%}"]
            for node in told["nodes"]
        ),
    )
    if removable := [node["id"][:8] for node in told["nodes"] if _node_state(node) == "removable"]:
        print_line(f"\nThe cluster is quiet. You may drain and stop: {', '.join(removable)}")
    if told["shards"]:
        print_table(
            ["shard>", "node", "state", "pid>", "epoch>", "rooms>", "load>"],
            (
                [
                    shard["id"],
                    shard["node"] and shard["node"][:8],
                    f"giving rooms to {taker}" if (taker := shard.get("giving_to")) else shard["state"],
                    *(shard[key] for key in ("pid", "epoch", "rooms")),
                    f"{shard['load']:.0%}",
                ]
                for shard in told["shards"]
            ),
        )
    parts = [
        *((f"gateway {each['id'][:8]}", each, each["sockets"]) for each in told["gateways"]),
        *((f"supervisor {each['name']}", each, None) for each in told["supervisors"]),
        ("NATS", told["nats"], None),
        (f"database ({told['store']['kind']})", told["store"], None),
    ]
    silence = "down" if told["nats"]["up"] else "unheard"
    print_table(
        ["part", "state", "pid>", "sockets>", "node", "standbys>"],
        (
            [
                name,
                "up" if part["up"] else silence if "pid" in part else "down",
                part.get("pid"),
                sockets,
                part.get("node") and part["node"][:8],
                part.get("standbys"),
            ]
            for name, part, sockets in parts
        ),
    )
    if events := told["latest_events"][:5]:
        print_table(
            ["when", "event", "cause", "shard>", "rooms>", "took>"],
            (
                [
                    local_time(event["at"]),
                    *(event[key] for key in ("kind", "cause", "shard", "rooms")),
                    _milliseconds(event["duration_s"]),
                ]
                for event in events
            ),
        )


def _node_state(node: Json) -> str:
    if node["silent"]:
        return "silent"
    if node["draining"]:
        return "drained" if node["empty"] else "draining"
    # An older release says none of these.
    return next((state for state in ("stranded", "removable", "parked") if node.get(state)), "open")


def _milliseconds(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds * 1000:,.1f} ms"
