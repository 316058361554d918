"""The back office's feed of events, and its webhooks."""

from typing import Annotated

from cluster.store.feed.events import EventKind
from gateway.http.models.accounts import EntryKind
from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import CloseReason, GameId, Pay
from gateway.http.models.inputs import LARGEST_SERIAL, Input, digits, path_id, web_address
from gateway.http.models.rooms import HostedSeat


class EventQuery(Input):
    after: Annotated[int | None, digits("起始位置", 0, LARGEST_SERIAL)] = None
    """An earlier `next`. Without it, from the oldest event that is kept."""
    limit: Annotated[int, digits("每页条数", 1, 500)] = 100


class FeedEvent(Answer):
    id: int
    """Each is one more than the last."""
    kind: EventKind
    at: Time
    match: str | None = sometimes_absent()
    """With `match_closed`, and with `cards_moved` the match that they moved for."""
    room: str = sometimes_absent()
    """From here to `closed_at`: with `match_closed`."""
    game: GameId = sometimes_absent()
    club: str | None = sometimes_absent()
    seats: list[HostedSeat | None] = sometimes_absent()
    totals: list[int] = sometimes_absent()
    hands_played: int = sometimes_absent()
    started: bool = sometimes_absent()
    pay: Pay = sometimes_absent()
    price: int = sometimes_absent()
    charged: bool = sometimes_absent()
    practice: bool = sometimes_absent()
    created_at: Time = sometimes_absent()
    closed_at: Time = sometimes_absent()
    reason: CloseReason | str | None = sometimes_absent()
    """Why the match closed, or the cards moved."""
    entry: int = sometimes_absent()
    """From here to `amount`: with `cards_moved`. The ledger's id for it."""
    entry_kind: EntryKind = sometimes_absent()
    account: str = sometimes_absent()
    amount: int = sometimes_absent()
    """Always above 0. `entry_kind` says which way."""
    player: str | None = sometimes_absent()
    """With `player_added`, and with `cards_moved` unless the account is a club's fund."""
    name: str = sometimes_absent()
    """This and `external_id`: with `player_added`, as they are now."""
    external_id: str | None = sometimes_absent()


class EventPage(Answer):
    events: list[FeedEvent]
    next: int
    """The `after` of the next request, also when there were no events."""


class WebhookPath(Input):
    id: Annotated[str, path_id("回调编号")]


class NewWebhook(Input):
    url: Annotated[str, web_address("回调地址")]


class IssuedWebhook(Answer):
    id: str
    url: str
    secret: str
    """It signs each delivery, and is not shown again."""


class ListedWebhook(Answer):
    id: str
    url: str
    """For a named token, without its path and query."""
    created_at: Time
    delivered_at: Time | None
    waiting: int
    """Events that it has yet to take."""
    failures: int
    """Tries in a row that have failed."""
    error: str | None
    due_at: Time
    """No try is made before this."""


class WebhookList(Answer):
    webhooks: list[ListedWebhook]
