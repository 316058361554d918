"""Pings quiet sockets, and drops those that stay silent."""

import asyncio
from collections.abc import Iterable

from gateway.sockets.websocket import WebSocketWire

_PING_AFTER = 0.4
"""The share of `socket_silence_s` after which a silent socket is pinged."""
_LAP = 0.04
_SOCKETS_A_STEP = 200


async def check_silence(open_wires: Iterable[WebSocketWire], silence_s: float) -> None:
    """One lap, in even steps: a second's pings and pongs in one go would hold up every move behind them.

    Silence alone is not enough to drop a socket, because this gateway may itself have been stalled.
    """
    wires, clock = list(open_wires), asyncio.get_running_loop().time
    steps = range(0, max(1, len(wires)), _SOCKETS_A_STEP)
    for start in steps:
        now = clock()
        for wire in wires[start : start + _SOCKETS_A_STEP]:
            if now - wire.heard_at < _PING_AFTER * silence_s:
                continue
            if wire.pinged_at <= wire.heard_at:
                wire.pinged_at = now
                wire.ping()
            elif now - wire.pinged_at >= (1 - _PING_AFTER) * silence_s:
                wire.drop()
        await asyncio.sleep(_LAP * silence_s / len(steps))
