"""Matches that have been played, with their replays and reviews."""

from typing import Annotated, Any

from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import CloseReason, GameId, Options, Page, Pay, ShownPrice, StrongBot, Text, TimePage
from gateway.http.models.inputs import Input, digits, path_id, switch

_HandNumber = Annotated[int, digits("局号", 1, 10**6)]


class MatchPath(Input):
    id: Annotated[str, path_id("牌局编号")]


class HandPath(MatchPath):
    n: _HandNumber


class SharedMatchPath(Input):
    share_code: Annotated[str, path_id("分享码")]


class SharedHandPath(SharedMatchPath):
    n: _HandNumber


class RematchWishes(Input):
    bots: Annotated[bool, switch("带上机器人")] = False
    """If this request opens the successor, the match's bots sit down in it too."""
    price: ShownPrice = None
    """The whole price that the player was shown. If it is now another, the answer is `price_changed`."""


class Rematched(Answer):
    code: str
    match: str
    seat: int


class FairDeal(Answer):
    commitment: str
    seed: str
    entropy: list[str | None]


class Hand(FairDeal):
    number: int
    game: GameId
    options: Options
    carry: dict[str, Any] | None
    """What the hand before passed on."""
    deal: dict[str, Any]
    """As in docs/judge.md."""
    moves: list[dict[str, Any]]
    """As in docs/judge.md."""
    result: dict[str, Any]
    """`scores`, with a number for each seat, and the game's own keys."""
    summary: dict[str, Any]
    """The game's own."""
    auto: list[int] = sometimes_absent()
    """Which of `moves` auto-play made, counted from 0."""
    rules_version: int
    ended_at: Time


class VoidedHand(FairDeal):
    hand: int


class MatchSeat(Answer):
    name: str
    bot: bool
    level: StrongBot = sometimes_absent()
    player: str = sometimes_absent()
    """Not in a shared match."""


class ListedMatch(Answer):
    id: str
    room: str
    game: GameId
    options: Options
    seats: list[MatchSeat | None]
    you: int | None
    """The caller's seat, if the caller played."""
    club: str | None
    totals: list[int]
    hands_played: int
    created_at: Time
    closed_at: Time | None
    reason: CloseReason | None
    practice: bool


class MatchPage(Page):
    matches: list[ListedMatch]


class HostedMatch(ListedMatch):
    cards: int
    """What its payer was charged."""


class HostedMatchPage(TimePage):
    matches: list[HostedMatch]


class RematchOffer(Answer):
    room: str | None
    """The successor's code. Null until somebody opens it."""
    pay: Pay
    price: int
    """The successor's whole price, in room cards."""


class Match(ListedMatch):
    stake: int
    """What one point of a hand's `scores` is worth in `totals`."""
    hands: list[Hand]
    """Finished hands only."""
    voided: VoidedHand | None
    share_code: str | None
    rematch: RematchOffer | None = sometimes_absent()
    """Only for the match's own players. Null if it has no open successor and can have none."""


class ReplayStep(Answer):
    move: dict[str, Any] | None
    """Null for the deal."""
    events: list[dict[str, Any]]
    """The game's own."""
    view: dict[str, Any]
    """The public part of the game's view."""
    seats: list[dict[str, Any]]
    """Each seat's private part."""
    auto: bool = sometimes_absent()
    """Auto-play made this move."""


class Replay(Answer):
    steps: list[ReplayStep]
    complete: bool
    summary: dict[str, Any]
    """The game's own."""


class ChoiceValue(Answer):
    move: dict[str, Any]
    value: float
    """The seat's expected score for the hand."""
    error: float
    """A standard error: of the first choice's value, and for any other, of its gap to the first."""
    play_outs: int
    label: Text
    does: Text


class ReviewedDecision(Answer):
    step: int
    """The replay's step at which the seat was choosing. The hand's `moves` has the move at this index."""
    legal: list[dict[str, Any]]
    move: dict[str, Any]
    """The one that was made, as it stands in `values`."""
    best: dict[str, Any]
    mistake: bool
    values: list[ChoiceValue]
    """The best first."""
    auto: bool = sometimes_absent()
    """Auto-play made this move."""


class Review(Answer):
    seat: int
    decisions: list[ReviewedDecision]
    """Those at which the seat had a choice."""
    score: int
    """What it really scored."""
    complete: bool
    """False if a rule that was corrected since has cut the review short."""


class ReviewUnderWay(Answer):
    progress: float
    """From 0 to 1."""


class ShareCode(Answer):
    share_code: str
