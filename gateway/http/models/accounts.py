"""Signing up and in, and a player's own account."""

from typing import Annotated

from cluster.store.accounts.ledger import BALANCES
from gateway.http.models.answers import Answer, Time, one_of
from gateway.http.models.common import Page, PlayerName
from gateway.http.models.inputs import Input, line

EntryKind = Annotated[str, one_of(BALANCES)]


class NewName(Input):
    name: PlayerName


class Recovery(Input):
    recovery_code: Annotated[str, line("恢复码", 100)]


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


class Renamed(Answer):
    name: str


class RecoveryCode(Answer):
    recovery_code: str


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
