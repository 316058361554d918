"""Operators' own tokens."""

from typing import Annotated

from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.http.models.answers import Answer, Time
from gateway.http.models.inputs import Input, line, switch


class TokenName(Input):
    name: Annotated[str, line("令牌名称", MOST_NAME_CHARACTERS, "bad_name")]


class NewToken(TokenName):
    read_only: Annotated[bool, switch("只读")]


class Operator(Answer):
    name: str
    read_only: bool


class CurrentOperator(Operator):
    manages_tokens: bool


class NamedToken(Operator):
    created_at: Time


class NamedTokenList(Answer):
    tokens: list[NamedToken]


class IssuedToken(Operator):
    token: str
