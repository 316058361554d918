"""Rooms, for operators."""

from typing import Annotated, Literal

from cluster.store.operators.directory import ROOM_LISTS
from gateway.http.models.accounts import EntryKind
from gateway.http.models.answers import Answer, Time, one_of, sometimes_absent
from gateway.http.models.clubs import Named
from gateway.http.models.common import GAME_NAMES, CloseReason, GameId, Options, Pay, StrongBot, TimePage, TimePageQuery
from gateway.http.models.inputs import LARGEST_SERIAL, Input, digits, path_id, query_choice, query_text, switch
from gateway.http.models.operators.actions import OptionalReason
from gateway.http.models.operators.clubs import ClubName
from gateway.monitoring.history import PHASES

_LIST_NAMES = {"open": "进行中", "flagged": "有标记", "closed": "已结束", "all": "全部"}


class RoomPath(Input):
    id: Annotated[str, path_id("房间号或牌局编号")]
    """Its match's id, or its code."""


class RoomSearch(TimePageQuery):
    q: Annotated[str | None, query_text("搜索内容")] = None
    """The start of a code, a match's id, or what finds its club, its host or one of its players, then or now."""
    past_names: Annotated[str, query_choice("曾用名的范围", {"recent": "最近", "all": "全部"})] = "recent"
    """Has no effect: `q` is compared with the names that players had at the time in all rooms."""
    show: Annotated[str, query_choice("显示范围", {name: _LIST_NAMES[name] for name in ROOM_LISTS})] = "open"
    game: Annotated[str | None, query_choice("游戏", GAME_NAMES)] = None
    shard: Annotated[int | None, digits("分片编号", 0, LARGEST_SERIAL)] = None
    club: Annotated[str | None, query_text("亲友圈号")] = None


class RoomEnding(Input):
    charge: Annotated[bool, switch("扣除房卡")]
    reason: OptionalReason = None


class RoomSeat(Answer):
    player: str
    name: str
    bot: bool
    level: StrongBot = sometimes_absent()
    online: bool


class Vote(Answer):
    id: int
    by: int
    answers: list[bool | None]
    deadlines: list[Time | None]


class Room(Answer):
    id: str
    """Its match's id."""
    code: str
    game: GameId
    started: bool
    state: Literal["waiting", "playing", "between", "started", "set_aside", "closed"]
    """`started` stands for `playing` or `between` while the room's shard does not answer."""
    hands: int | None
    hands_played: int
    seats: list[RoomSeat | None]
    totals: list[int]
    vote: Vote | None
    flag: str | None
    shard: int | None
    created_at: Time
    closed_at: Time | None
    reason: CloseReason | None
    charged: bool | None
    host: Named | None
    """Null at a club's table."""
    for_others: bool
    """The host does not sit."""
    club: ClubName | None
    payer: str | None
    """The id of the account that pays: the host's, or the club's fund. Null if the seats split the price."""
    spectators: bool
    auto_play_s: int | None


class RoomPage(TimePage):
    rooms: list[Room]
    past_names_since: Time | None
    """Always null, since all rooms are searched."""


class LiveSeat(RoomSeat):
    ready: bool
    score: int


class LiveRoom(Answer):
    phase: Annotated[str, one_of(PHASES)]
    hand: int
    vote: Vote | None
    seats: list[LiveSeat | None]
    set_aside: bool


class RoomLedgerEntry(Answer):
    id: int
    at: Time
    kind: EntryKind
    amount: int
    player: str
    """The account's id."""
    name: str | None
    """The player's, or for a fund its club's."""
    club: str | None
    """For a fund, its club's id."""


class RoomInFull(Room):
    options: Options
    pay: Pay
    price: int
    history_pruned: bool
    ledger: list[RoomLedgerEntry]
    live: LiveRoom | None
    """Null if the room is closed, or its shard does not answer."""


class EndedRoom(Answer):
    charged: bool


class ClearedFlag(Answer):
    id: str
