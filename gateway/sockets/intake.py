"""The checks on a signed-in socket's frame, before any of it goes further."""

from collections.abc import Callable

import orjson

from cluster.shard_clocks import ShardClocks
from cluster.store.accounts.players import must_not_be_muted
from engine.room import capabilities
from engine.room.client_frames import bad_frame, command_id, read_command
from engine.room.commands import AddBot, Ping, PlayerCommand, SharePosition, Talk
from engine.room.frames import error_frame
from engine.room.refusals import refusal
from engine.words import Refusal, Text
from gateway.limits import Limits, RateLimited
from gateway.sockets.session import Session

MOST_FRAME_BYTES = 16 * 1024
MOST_UNANSWERED = 32


def checked_command(
    session: Session,
    frame: str | bytes,
    limits: Limits,
    clock: Callable[[], float],
    clocks: ShardClocks,
    offers: Callable[[str], bool],
) -> PlayerCommand | None:
    """None if the frame has been answered here."""
    raw = parse(frame)
    try:
        limits.commands.take(session.player_id)
        if (
            len(frame) > MOST_FRAME_BYTES // 4
            and len(frame.encode() if type(frame) is str else frame) > MOST_FRAME_BYTES
        ):
            raise frame_too_large()
        if raw is None:
            raise bad_frame("每一帧必须是 JSON 文本", "A frame must be text that holds one JSON object")
        command = read_command(raw)
        if isinstance(command, Ping):
            now = clocks.time_of(None if session.seating is None else session.seating.shard_id)
            session.wire.send(orjson.dumps({"t": "pong", "now": now, "ack": command.id}))
            return None
        if command.id not in session.pending:
            if len(session.pending) >= MOST_UNANSWERED:
                raise RateLimited(Text("操作", "unanswered commands"), 1)
            if not offers(capabilities.command(command.t)):
                raise refusal("unsupported")
            if isinstance(command, AddBot) and command.level == "strong" and not offers(capabilities.STRONG_BOTS):
                raise refusal("unsupported")
            if isinstance(command, Talk):
                must_not_be_muted(session.muted_until, clock())
            if isinstance(command, Talk) or (isinstance(command, SharePosition) and command.position is not None):
                limits.talk.take(session.player_id)
            if isinstance(command, SharePosition):
                session.position = command.position
    except Refusal as refused:
        _refuse(session, command_id(raw), refused, limits)
        return None
    return command


def parse(frame: str | bytes) -> object:
    try:
        return orjson.loads(frame) if type(frame) is str else None
    except orjson.JSONDecodeError:
        return None


def frame_too_large() -> Refusal:
    return Refusal("too_large", Text("一帧最多 16 KB", "A frame may have at most 16 KB"))


def count_noise(session: Session, limits: Limits) -> None:
    """Refused frames and WebSocket pings cost time too. A socket that sends little else is closed."""
    try:
        limits.flood.take(session.player_id)
    except RateLimited:
        session.wire.close_for_flooding()


def _refuse(session: Session, refused_id: str | None, why: Refusal, limits: Limits) -> None:
    count_noise(session, limits)
    # An earlier copy is on its way and may yet be applied, so that one's answer is the answer.
    if refused_id not in session.pending:
        session.wire.send(error_frame(why, refused_id))
