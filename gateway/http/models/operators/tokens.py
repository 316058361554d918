"""Operators' own tokens."""

from typing import Annotated

from cluster.store.operators.tokens import SIGN_IN
from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.http.models.answers import Answer, Time
from gateway.http.models.inputs import Input, choice, line, switch


class TokenName(Input):
    name: Annotated[str, line("令牌名称", MOST_NAME_CHARACTERS, "bad_name")]


class NewToken(TokenName):
    read_only: Annotated[bool, switch("只读")]
    scope: Annotated[str | None, choice("用途", {SIGN_IN: "玩家登录"})] = None
    """With `sign_in`, the token can call `POST /admin/sign-in` and nothing else."""


class Operator(Answer):
    name: str
    read_only: bool


class CurrentOperator(Operator):
    manages_tokens: bool


class NamedToken(Operator):
    scope: str | None
    created_at: Time


class NamedTokenList(Answer):
    tokens: list[NamedToken]


class IssuedToken(Operator):
    scope: str | None
    token: str
