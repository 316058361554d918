"""What the operators' routes answer."""

from cluster.store.operators.reports import DAILY_FIGURES
from gateway.http.openapi.notation import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    TEXT,
    TIME,
    free,
    list_of,
    map_of,
    named,
    noted,
    one_of,
    or_null,
    record,
)
from gateway.http.openapi.players import ENDING, ENTRY_KIND, GAME_ID, OPTIONS, PAY
from gateway.monitoring.history import PHASES, RATES
from gateway.monitoring.parts import SHARD_STATES, SUPERVISORS

_NODE = record(
    id=STRING,
    address=STRING,
    cores=NUMBER,
    memory_bytes=NUMBER,
    actor_limit=INTEGER,
    draining=BOOLEAN,
    silent=BOOLEAN,
    empty=noted(BOOLEAN, "Stopping it would pause no room."),
    shards=INTEGER,
    rooms=INTEGER,
    load=noted(NUMBER, "The share of its cores that its shards use."),
)
_SHARD = record(
    id=INTEGER,
    node=or_null(STRING),
    actor=or_null(STRING),
    pid=or_null(INTEGER),
    epoch=INTEGER,
    rooms=INTEGER,
    load=noted(NUMBER, "The share of one core that its actor uses."),
    state=one_of(*SHARD_STATES),
)
_PLACED = {
    "nodes": list_of(named("Node", _NODE)),
    "shards": list_of(named("Shard", _SHARD)),
    "warm": list_of(record(id=STRING, node=STRING, pid=or_null(INTEGER))),
}
_GATEWAY = {"id": STRING, "pid": INTEGER, "sockets": INTEGER, "draining": BOOLEAN}
_SUPERVISOR = {"name": one_of(*SUPERVISORS), "pid": or_null(INTEGER)}
_HEARD = {"up": BOOLEAN, "age_s": noted(or_null(NUMBER), "Since its latest heartbeat.")}

CLUSTER = record(**_PLACED, gateways=list_of(record(**_GATEWAY)), supervisors=list_of(record(**_SUPERVISOR)))
EVENT = named(
    "Event",
    record(
        id=INTEGER,
        at=TIME,
        kind=one_of("failover", "move", "drain", "drained", "undrain", "node_joined", "node_left"),
        cause=STRING,
        shard=or_null(INTEGER),
        from_node=or_null(STRING),
        to_node=or_null(STRING),
        rooms=or_null(INTEGER),
        duration_s=noted(or_null(NUMBER), "How long the shard was unserved, or the drain took."),
    ),
)
_PROBLEM = record(
    level=one_of("critical", "warning", "notice"),
    code=STRING,
    text=TEXT,
    rooms=or_null(INTEGER),
    players=or_null(INTEGER),
    shards=list_of(INTEGER),
)
STATUS = named(
    "Status",
    record(
        {"history": free("Only in a push: as /admin/history, with the points that this stream has not had yet.")},
        now=TIME,
        gateway=noted(STRING, "The one that answers."),
        health=record(level=one_of("ok", "warning", "critical"), problems=list_of(_PROBLEM)),
        ready=BOOLEAN,
        nats=record(up=BOOLEAN),
        store=record(kind=one_of("sqlite", "postgresql"), up=or_null(BOOLEAN), answered_in_s=or_null(NUMBER)),
        figures=record(**{name: or_null(NUMBER) for name in ("players", "rooms", *RATES)}),
        phases=noted(map_of(map_of(INTEGER)), "Rooms by game, then by phase."),
        room_capacity=INTEGER,
        map_is_stale=noted(BOOLEAN, "NATS or the shard supervisor is away."),
        **_PLACED,
        gateways=list_of(record(**_GATEWAY, **_HEARD)),
        supervisors=list_of(record(**_SUPERVISOR, **_HEARD)),
        latest_events=list_of(EVENT),
    ),
)
HISTORY = record(columns=list_of(STRING), step_s=NUMBER, points=list_of(list_of(or_null(NUMBER))))

_SEAT = {"player": STRING, "name": STRING, "bot": BOOLEAN, "online": BOOLEAN}
_VOTE = or_null(
    named("Vote", record(id=INTEGER, by=INTEGER, answers=list_of(or_null(BOOLEAN)), deadlines=list_of(or_null(TIME))))
)
_ROOM = {
    "id": noted(STRING, "Its match's id."),
    "code": STRING,
    "game": GAME_ID,
    "started": BOOLEAN,
    "hands": or_null(INTEGER),
    "hands_played": INTEGER,
    "seats": list_of(or_null(record(**_SEAT))),
    "totals": list_of(INTEGER),
    "vote": _VOTE,
    "flag": or_null(STRING),
    "shard": or_null(INTEGER),
    "created_at": TIME,
    "closed_at": or_null(TIME),
    "reason": or_null(ENDING),
    "charged": or_null(BOOLEAN),
}
_LIVE = record(
    phase=one_of(*PHASES),
    hand=INTEGER,
    vote=_VOTE,
    seats=list_of(or_null(record(**_SEAT, ready=BOOLEAN, score=INTEGER))),
    set_aside=BOOLEAN,
)
ROOM = named("Room", record(**_ROOM))
ROOM_IN_FULL = record(
    **_ROOM,
    options=OPTIONS,
    pay=PAY,
    price=INTEGER,
    history_pruned=BOOLEAN,
    ledger=list_of(record(id=INTEGER, at=TIME, kind=ENTRY_KIND, amount=INTEGER, player=STRING, name=STRING)),
    live=noted(or_null(_LIVE), "Null if the room is closed, or its shard does not answer."),
)
PLAYER = named(
    "Player",
    record(
        {"tokens": noted(INTEGER, "Not in a list.")},
        id=STRING,
        name=STRING,
        external_id=or_null(STRING),
        cards=INTEGER,
        held=INTEGER,
        banned=BOOLEAN,
        online=BOOLEAN,
        room=or_null(STRING),
        match=or_null(STRING),
        created_at=TIME,
        connected_at=or_null(TIME),
    ),
)
DAY = record(day=noted(STRING, "YYYY-MM-DD, in UTC+8."), **dict.fromkeys(DAILY_FIGURES, INTEGER))
DEED = record(
    id=INTEGER,
    at=TIME,
    operator=STRING,
    action=STRING,
    target=or_null(STRING),
    player_name=or_null(STRING),
    detail=free("What was asked for. `unconfirmed` marks an action whose outcome is unknown."),
)
