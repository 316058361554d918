"""Changing the live settings."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from cluster.days import is_time_zone
from cluster.live_settings import LiveSettings
from cluster.word_list import letters_of
from engine.game import Json
from engine.registry import GAMES
from engine.room.texts import is_line
from engine.words import Refusal, Text
from gateway.http.models.answers import Answer
from gateway.http.models.inputs import Input, Rule, line, must, paragraph, switch, web_address, whole_number

MOST_NOTICES = 10
MOST_WORDS = 5000
_MOST_WORD_CHARACTERS = 40
_YEAR_3000 = 32503680000
_AN_OBJECT = Text("必须是一个对象", "must be an object")
_ONLY_SHOWN = ("defaults", "changed", "logo")
"""A program may send back all that it has read."""

_CardsPerSeat = Annotated[int | None, whole_number("每座房卡数", 0, 1000)]


def _time(label: str) -> Rule:
    return Rule(label, Text("必须是一个时间", "must be a time in Unix seconds"), (Field(ge=0, le=_YEAR_3000),))


def _line_or_nothing(label: str, most: int) -> Rule:
    requirement = Text(f"必须是最多 {most} 个字的一行文字", f"must be one line of up to {most} characters")
    trimmed = BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)
    return Rule(
        label, requirement, (Field(max_length=most), trimmed, must(lambda text: not text or is_line(text, most)))
    )


def _words(label: str) -> Rule:
    def checked(given: object) -> object:
        if not isinstance(given, list) or not all(isinstance(word, str) for word in given):
            return given
        words = list(dict.fromkeys(word.strip() for word in given if word.strip()))
        for number, word in enumerate(words, 1):
            if not (is_line(word, most := _MOST_WORD_CHARACTERS) and letters_of(word)):
                zh = f"{label}的第 {number} 个必须有文字，且最多 {most} 个字"
                raise Refusal("bad_request", Text(zh, f"{word[:most]!r} must have 1 to {most} letters"))
        return words

    requirement = Text(f"必须是最多 {MOST_WORDS} 个词的列表", f"must be a list of up to {MOST_WORDS} words")
    return Rule(label, requirement, (Field(max_length=MOST_WORDS), BeforeValidator(checked)))


class _Exact(Input):
    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Here a misspelt key must not pass for a change that was made."""
        _must_be_among(given, cls.rules())
        return super().parse(given)

    @classmethod
    def nested(cls, given: object) -> object:
        return cls.parse(given) if isinstance(given, dict) else given


class NewPeriod(_Exact):
    since: Annotated[float | None, _time("开始时间"), Field(alias="from")] = None
    until: Annotated[float | None, _time("结束时间")] = None

    @model_validator(mode="after")
    def _must_end_after_its_start(self) -> Self:
        if self.since is not None and self.until is not None and self.until <= self.since:
            raise Refusal("bad_request", Text("结束时间必须晚于开始时间", "`until` must be after `from`"))
        return self


class NewNotice(NewPeriod):
    text: Annotated[str, line("公告内容", 200)]


class GameChanges(_Exact):
    open: Annotated[bool | None, switch("开放")] = None
    cards_per_seat: _CardsPerSeat = None


def _games(given: object) -> object:
    if not isinstance(given, dict):
        return given
    _must_be_among(given, GAMES)
    return {game_id: GameChanges.nested({} if each is None else each) for game_id, each in given.items()}


def _notices(given: object) -> object:
    return [NewNotice.nested(each) for each in given] if isinstance(given, list) else given


class SettingChanges(_Exact):
    """Only the keys to change. Null restores a setting's default, and an unknown key is refused."""

    games: Annotated[dict[str, GameChanges] | None, Rule("游戏设置", _AN_OBJECT, (BeforeValidator(_games),))] = None
    cards_per_seat: _CardsPerSeat = None
    hands_per_card: Annotated[int | None, whole_number("每张房卡的局数", 1, 1000)] = None
    free_period: Annotated[NewPeriod | None, Rule("免费时段", _AN_OBJECT, (BeforeValidator(NewPeriod.nested),))] = None
    welcome_cards: Annotated[int | None, whole_number("新人赠卡", 0, 10**6)] = None
    welcomes_per_address: Annotated[int | None, whole_number("每个地址每天的赠卡人数", 0, 10**6)] = None
    open_signup: Annotated[bool | None, switch("开放注册")] = None
    sign_in_url: Annotated[str | None, web_address("登录页地址", may_be_empty=True)] = None
    practice: Annotated[bool | None, switch("开放练习")] = None
    maintenance: Annotated[bool | None, switch("维护模式")] = None
    notices: Annotated[
        list[NewNotice] | None,
        Rule(
            "公告",
            Text(f"必须是最多 {MOST_NOTICES} 条的列表", f"must be a list of up to {MOST_NOTICES} objects"),
            (Field(max_length=MOST_NOTICES), BeforeValidator(_notices)),
        ),
    ] = None
    site_name: Annotated[str | None, _line_or_nothing("站点名称", 20)] = None
    operator_contact: Annotated[str | None, _line_or_nothing("联系方式", 200)] = None
    footer: Annotated[str | None, paragraph("页脚", 300)] = None
    time_zone: Annotated[
        str | None,
        Rule("时区", Text("必须是时区的名称", "must be a time zone's name, like Asia/Shanghai"), (must(is_time_zone),)),
    ] = None
    blocked_words: Annotated[list[str] | None, _words("屏蔽词")] = None
    reserved_names: Annotated[list[str] | None, _words("保留昵称")] = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        return super().parse({key: value for key, value in given.items() if key not in _ONLY_SHOWN})

    def by_path(self, given: Json) -> Json:
        """As the store keeps them. `given` is the body that this was parsed from, which alone shows the nulls."""
        values = self.model_dump(by_alias=True)
        changes = {key: values[key] for key in given if key in values and key != "games"}
        games = given.get("games", {})
        for game_id, keys in (dict.fromkeys(GAMES) if games is None else games).items():
            for key in GameChanges.model_fields if keys is None else keys:
                changes[f"games.{game_id}.{key}"] = None if keys is None else values["games"][game_id][key]
        return changes


def _must_be_among(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for key in given:
        if key not in known:
            meant, quoted = get_close_matches(key, known, n=1), repr(key[:40])
            advice = f". Did you mean `{meant[0]}`?" if meant else ""
            raise Refusal("bad_request", Text("没有这个设置项", f"There is no setting {quoted}{advice}"))


class ShownSettings(LiveSettings):
    defaults: LiveSettings
    """As this gateway is configured."""
    changed: list[str]
    """Those that an operator has set, as paths like `games.baifen.open`."""


class Logo(Answer):
    logo: str | None
