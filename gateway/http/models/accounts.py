"""Signing up and in, and a player's own account."""

from typing import Annotated

from cluster.store.accounts.ledger import BALANCES
from gateway.http.models.answers import Answer, Time, one_of
from gateway.http.models.common import Page, PlayerName
from gateway.http.models.inputs import Input, line
from gateway.http.models.rooms import QrCodeQuery

EntryKind = Annotated[str, one_of(BALANCES)]
_ORIGIN = QrCodeQuery.rules()["origin"]


class NewName(Input):
    name: PlayerName


class Recovery(Input):
    recovery_code: Annotated[str, line("恢复码", 100)]


class RecoveryCodeCheck(Recovery):
    origin: Annotated[str | None, _ORIGIN] = None
    """The site's address as the browser knows it. With it, the answer has a QR code."""


class SignInLinkUse(Input):
    link: Annotated[str, line("登录链接", 100)]
    """What follows `#link=` in its address."""


class TokenRevocation(Input):
    id: Annotated[str | None, line("令牌编号", 64)] = None
    """Without it, every token but the current one is revoked."""


class SignedIn(Answer):
    id: str
    token: str


class SignedUp(SignedIn):
    recovery_code: str


class Me(Answer):
    id: str
    name: str
    cards: int
    held: int
    room: str | None


class Account(Answer):
    wechat: bool
    external: bool
    """The operator's own site signs this player in."""
    name_locked: bool
    muted_until: Time | None


class Renamed(Answer):
    name: str


class RecoveryCode(Answer):
    recovery_code: str


class RecoveryCodeVerdict(Answer):
    current: bool
    qr: list[list[int]] | None
    """The QR code of a link that signs in with this code, row by row, with 1 for a dark square."""


class Entry(Answer):
    id: int
    at: Time
    kind: EntryKind
    amount: int
    reason: str | None
    room: str | None
    match: str | None


class Statement(Page):
    entries: list[Entry]


class PlayerToken(Answer):
    id: str
    created_at: Time
    current: bool


class PlayerTokenList(Answer):
    tokens: list[PlayerToken]


class Revoked(Answer):
    revoked: int
