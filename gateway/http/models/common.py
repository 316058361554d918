"""Models and fields that many routes share."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, RootModel

from cluster.store.operators.directory import Cursor
from engine import words
from engine.registry import GAMES
from engine.room import state
from engine.room.texts import MOST_NAME_CHARACTERS
from gateway.http.models.answers import Answer, Time, one_of, sometimes_absent
from gateway.http.models.inputs import LARGEST_SERIAL, Input, Rule, digits, line, must, whole_number

GAME_NAMES = {game.id: game.name.zh for game in GAMES.values()}
PAY_NAMES = {"owner": "房主支付", "split": "AA支付"}

GameId = Annotated[str, one_of(GAMES)]
Pay = Annotated[str, one_of(PAY_NAMES)]
CloseReason = state.CloseReason
StrongBot = Annotated[Literal["strong"], Field(description="Only for a strong bot.")]
OptionValue = bool | int | str
PlayerName = Annotated[str, line("昵称", MOST_NAME_CHARACTERS, "bad_name")]
ShownPrice = Annotated[int | None, whole_number("房费", 0, 10**9)]

_PageSize = Annotated[int, digits("每页条数", 1, 100)]
_DEFAULT_PAGE_SIZE = 20
_TIME_CURSOR = re.compile(r"([0-9]{1,12}\.[0-9]{1,20})_([A-Za-z0-9_-]{1,64})")
_MOST_KEY_CHARACTERS = 200


class Text(Answer):
    zh: str
    en: str


class Error(Answer):
    code: str
    message: str
    """In Chinese."""
    message_en: str
    price: int = sometimes_absent()
    """With `insufficient_cards` for a seat: the room cards that it takes. With `price_changed`: the new price."""
    balance: int = sometimes_absent()
    """With `insufficient_cards`: the player's free cards."""
    room: str = sometimes_absent()
    """With `player_in_room`: its code."""
    until: Time = sometimes_absent()
    """With `muted`."""


class Refusal(Answer):
    error: Error


class Empty(Answer):
    pass


class Options(RootModel[dict[str, OptionValue]]):
    """A game's options, by key."""


class OpenApiDocument(RootModel[dict[str, Any]]):
    """OpenAPI 3.1."""


class PostHeaders(Input):
    idempotency_key: Annotated[
        str | None,
        Rule(
            "请求编号",
            words.Text(f"最多 {_MOST_KEY_CHARACTERS} 个字符", f"has at most {_MOST_KEY_CHARACTERS} characters"),
            # pydantic's own `max_length` would also refuse a header whose bytes are not UTF-8.
            (
                Field(json_schema_extra={"minLength": 1, "maxLength": _MOST_KEY_CHARACTERS}),
                must(lambda key: len(key) <= _MOST_KEY_CHARACTERS),
            ),
            is_blank=lambda key: not key,
        ),
        Field(alias="Idempotency-Key"),
    ] = None
    """Repeated with its key within a day, a request has one effect and the same answer."""


class PageQuery(Input):
    before: Annotated[int | None, digits("翻页位置", 0, LARGEST_SERIAL)] = None
    """The `next` of the page before."""
    limit: _PageSize = _DEFAULT_PAGE_SIZE


class Page(Answer):
    next: int | None
    """The `before` of the following page."""


def _read_cursor(text: str) -> Cursor:
    if (found := _TIME_CURSOR.fullmatch(text)) is None:
        raise ValueError("not a cursor")
    return Cursor(float(found[1]), found[2])


class TimePageQuery(Input):
    before: Annotated[
        Cursor | None,
        Rule(
            "翻页位置",
            words.Text("必须取自上一页", "must be the `next` of the page before"),
            (PlainValidator(_read_cursor, json_schema_input_type=str),),
        ),
    ] = None
    """The `next` of the page before."""
    limit: _PageSize = _DEFAULT_PAGE_SIZE


class TimePage(Answer):
    next: str | None
    """The `before` of the following page."""
