"""`paizhuo drain`: empty a node before it is stopped."""

import time
from typing import Annotated

import typer

from deploy.commands.support.operating import OperatorsApi, UrlOption, print_json, print_line
from deploy.commands.support.options import ConfigOption, DataOption, JsonOption
from deploy.errors import CommandError
from engine.game import Json

_LOOK_AGAIN_S = 0.25


def drain(
    node: Annotated[str, typer.Argument(help="The start of its id, or its address, as `paizhuo status` shows them.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let the node take rooms again.")] = False,
    wait_s: Annotated[
        float, typer.Option("--wait", metavar="SECONDS", min=0, help="The longest to wait; 0 returns at once.")
    ] = 120,
    force: Annotated[bool, typer.Option("--force", help="Even if no other node can take over.")] = False,
    data: DataOption = None,
    url: UrlOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Move a node's rooms to the others, with nobody disconnected, and wait until it may be stopped."""
    api = OperatorsApi(url, data, config)
    nodes = api.get("/status")["nodes"]
    chosen = _named(node, nodes)
    node_id, name = chosen["id"], chosen["id"][:8]
    has_heir = any(not other["draining"] and not other["silent"] for other in nodes if other is not chosen)
    if not (undo or has_heir or force):
        raise CommandError(
            f"No other node can take over from {name}, so nobody could create a room: add one, or --force"
        )
    api.post(f"/nodes/{node_id}/{'undrain' if undo else 'drain'}")
    is_empty = not undo and wait_s > 0 and _wait_until_empty(api, node_id, wait_s)
    if as_json:
        print_json({"node": node_id, "draining": not undo, "drained": is_empty})
    elif undo:
        print_line(f"Node {name} takes rooms again.")
    else:
        print_line(f"Node {name} is {'drained and may be stopped' if is_empty else 'draining'}.")
    if not undo and wait_s > 0 and not is_empty:
        raise CommandError(f"Node {name} is not empty after {wait_s:g} s. It goes on draining; see `paizhuo status`")


def _named(name: str, nodes: list[Json]) -> Json:
    found = [node for node in nodes if node["id"] == name]
    found = found or [node for node in nodes if name and (node["id"].startswith(name) or node["address"] == name)]
    if len(found) != 1:
        listed = ", ".join(node["id"][:8] for node in found or nodes) or "none is known"
        raise CommandError(f"{'Several nodes match' if found else 'No node matches'} {name!r}. Nodes: {listed}")
    return found[0]


def _wait_until_empty(api: OperatorsApi, node_id: str, wait_s: float) -> bool:
    """Only the shard supervisor's fresh word counts: a node that is stopped too soon pauses its rooms."""
    give_up_at = time.monotonic() + wait_s
    while True:
        told = api.get("/status")
        node = next((node for node in told["nodes"] if node["id"] == node_id), None)
        if not told["map_is_stale"] and node is not None and node["draining"] and node["empty"]:
            return True
        if time.monotonic() > give_up_at:
            return False
        time.sleep(_LOOK_AGAIN_S)
