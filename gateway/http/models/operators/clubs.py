"""Clubs and their funds, for operators."""

from typing import Annotated

from cluster.store.clubs.access import Role
from cluster.store.operators.clubs import CLUB_LISTS
from gateway.http.models.answers import Answer, Time
from gateway.http.models.clubs import Named
from gateway.http.models.common import TimePage, TimePageQuery
from gateway.http.models.inputs import Input, query_choice, query_text
from gateway.http.models.operators.actions import Reason

_LIST_NAMES = {"all": "全部", "open": "未解散", "suspended": "已暂停", "closed": "已解散"}


class ClubSearch(TimePageQuery):
    q: Annotated[str | None, query_text("搜索内容")] = None
    """A club's id, part of its name, or what finds its owner."""
    show: Annotated[str, query_choice("显示范围", {name: _LIST_NAMES[name] for name in CLUB_LISTS})] = "all"


class SuspensionReason(Input):
    reason: Reason
    """Only the audit log keeps it."""


class ClubName(Answer):
    id: str
    name: str


class ListedClub(ClubName):
    notice: str
    owner: Named
    members: int
    tables: int
    """The open ones."""
    cards: int
    """In the fund. Held cards are included."""
    held: int
    suspended: bool
    created_at: Time
    closed_at: Time | None


class ClubPage(TimePage):
    clubs: list[ListedClub]


class _Place(Answer):
    role: Role
    suspended: bool
    """From play, by the club's managers."""
    since: Time


class ListedMember(Named, _Place):
    pass


class ListedMembers(Answer):
    members: list[ListedMember]


class PlayersClub(ClubName, _Place):
    pass


class SuspensionState(Answer):
    suspended: bool


class ClubDay(Answer):
    day: str
    """YYYY-MM-DD, in the site's time zone."""
    players: int
    matches: int
    """Those that settled a hand, on the day that they ended."""
    cards_used: int
    cards_deposited: int
    """By the club's managers."""
    cards_granted: int
    cards_corrected: int


class ClubUsage(Answer):
    days: list[ClubDay]
