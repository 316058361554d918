"""Chat, voice and positions. They reach that table's seats alone, and are never journaled.

For reports, the store keeps what was said and which warnings were given, but no position or address.
"""

from orjson import dumps

from actors.room.committer import Committer
from actors.room.live import LiveRoom
from cluster.messages.envelopes import Mark
from cluster.wiring import Wiring
from engine.game import Json
from engine.room.frames import with_ack
from engine.room.nearby import nearby
from engine.saving import dumps_to_keep

_REMEMBERED_TALK = 16


def say(
    wiring: Wiring, committer: Committer, live: LiveRoom, index: int, said: Json, talk_id: str, ack: str | None
) -> None:
    """A repeat of `talk_id` is acknowledged, and the table does not hear it again."""
    frame = dumps({"t": "talk", "seat": index, **said})
    talk_id = f"{live.room.seat(index).player}:{talk_id}"
    repeated = talk_id in live.talk_ids
    if not repeated:
        live.talk_ids = (*live.talk_ids[1 - _REMEMBERED_TALK :], talk_id)
        if wiring.settings.chat_days:
            line = {"room_id": live.id, "player_id": live.room.seat(index).player, "seat": index, "at": wiring.clock()}
            committer.changes().chat.append({**line, "said": {"voice": True} if "clip" in said else said})
    for listener, route in live.routes.items():
        if listener == index and ack is not None:
            committer.send(route, live.id, Mark.OTHER, with_ack(frame, ack), ack)
        elif not repeated:
            committer.send(route, live.id, Mark.OTHER, frame)


def show_nearby(
    committer: Committer, live: LiveRoom, close_m: float, asker: int | None = None, ack: str | None = None
) -> None:
    """The table is told of a change. The asker is told in any case, if there is something to tell or to answer."""
    routes = [live.routes.get(index) for index in range(len(live.room.seats))]
    positions = [None if route is None else route.position for route in routes]
    shown = nearby(positions, [None if route is None else route.network for route in routes], close_m)
    _keep_warnings(committer, live, shown["pairs"])
    frame = dumps_to_keep(shown)
    earlier, live.nearby_json = live.nearby_json, frame if shown["pairs"] or any(positions) else None
    for index, route in live.routes.items():
        if index == asker and (ack or live.nearby_json):
            committer.send(route, live.id, Mark.OTHER, with_ack(frame, ack), ack)
        elif live.nearby_json != earlier:
            committer.send(route, live.id, Mark.OTHER, frame)


def _keep_warnings(committer: Committer, live: LiveRoom, pairs: list[Json]) -> None:
    for pair in pairs:
        one_id, other_id = sorted(live.room.seat(index).player for index in pair["seats"])
        for kind in ("same_network", "close"):
            if pair[kind] and (one_id, other_id, kind) not in live.warned:
                live.warned |= {(one_id, other_id, kind)}
                row = {"room_id": live.id, "one_id": one_id, "other_id": other_id, "kind": kind}
                committer.changes().pair_warnings.append(row)
