"""The base of every model that validates a request, and the rules that its fields are declared with.

    class NewNote(Input):
        text: Annotated[str, line("备注", 200)]
        stars: Annotated[int | None, whole_number("星级", 1, 5)] = None

A rule holds a field's checks, its Chinese label and the refusal for a bad value. `message` calls the field by the
label, and `message_en` by its name. A field without a rule is an error when its model is defined.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationError,
)

from cluster.web_addresses import is_web_address
from engine.room.texts import is_line
from engine.words import Refusal, Text

LARGEST_SERIAL = 10**18 - 1
"""The largest number that a path or a query may hold. It fits a database's 64-bit integer."""

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True, eq=False)
class Rule:
    label: str
    """The field's name in Chinese."""
    requirement: Text
    """The rest of the sentence that starts with the field's label or name."""
    checks: tuple[object, ...] = ()
    """pydantic's constraints and validators."""
    _: KW_ONLY
    code: str | None = "bad_request"
    """None if the checks accept every value."""
    is_blank: Callable[[Any], bool] = lambda _: False
    """Which values, besides null, count as leaving the field out."""

    def refusal(self, name: str) -> Refusal:
        assert self.code is not None, f"`{name}` accepts every value"
        return Refusal(self.code, Text(f"{self.label}{self.requirement.zh}", f"`{name}` {self.requirement.en}"))

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(Annotated[source, *self.checks] if self.checks else source)


class Input(BaseModel):
    # A docstring here or on a subclass would become the schema's description, which clients read.
    model_config = ConfigDict(strict=True, frozen=True, use_attribute_docstrings=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.rules()

    @classmethod
    @cache
    def rules(cls) -> Mapping[str, Rule]:
        """Each field's rule, under the name that the field has in a request."""
        rules = {}
        for name, field in cls.model_fields.items():
            rule = next((each for each in field.metadata if isinstance(each, Rule)), None)
            if rule is None:
                raise TypeError(f"{cls.__name__}.{name} needs a Rule, which gives it a Chinese label")
            rules[field.alias or name] = rule
        return rules

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Raises the `Refusal` of the first bad field. Unknown fields are ignored, and null counts as left out."""
        rules = cls.rules()
        present = {
            name: value
            for name, rule in rules.items()
            if (value := given.get(name)) is not None and not rule.is_blank(value)
        }
        try:
            return cls.model_validate(present)
        except ValidationError as invalid:
            name = str(invalid.errors()[0]["loc"][0])
            raise rules[name].refusal(name) from None


def must(holds: Callable[[Any], object]) -> AfterValidator:
    """A check for a `Rule`, made of a predicate."""

    def check(value: object) -> object:
        if not holds(value):
            raise ValueError("the field's rule says why")
        return value

    return AfterValidator(check)


# Rules for the fields of a JSON body.


def line(label: str, most_characters: int, code: str = "bad_request") -> Rule:
    """One line of visible text. White space around it is dropped before it is measured."""
    requirement = Text(
        f"必须是 1 到 {most_characters} 个字的一行文字",
        f"must be one line of text, of 1 to {most_characters} characters",
    )
    checks = (
        Field(min_length=1, max_length=most_characters),
        BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value),
        must(lambda text: is_line(text, most_characters)),
    )
    return Rule(label, requirement, checks, code=code)


def paragraph(label: str, most_characters: int) -> Rule:
    """Text that may be empty, or have several lines."""
    requirement = Text(
        f"必须是最多 {most_characters} 个字的文字", f"must be text of up to {most_characters} characters"
    )
    checks = (
        Field(max_length=most_characters),
        BeforeValidator(lambda value: value.replace("\r\n", "\n").strip() if isinstance(value, str) else value),
        must(
            lambda text: all(not each.strip(" \u3000") or is_line(each, most_characters) for each in text.split("\n"))
        ),
    )
    return Rule(label, requirement, checks)


def ids(label: str, least: int, most: int) -> Rule:
    requirement = Text(f"必须是 {least} 到 {most} 个不同的编号", f"must be a list of {least} to {most} different ids")
    are_ids = must(lambda given: len(set(given)) == len(given) and all(map(_ID.fullmatch, given)))
    return Rule(label, requirement, (Field(min_length=least, max_length=most), are_ids))


def whole_number(label: str, least: int, most: int, code: str = "bad_request") -> Rule:
    requirement = Text(f"必须是 {least} 到 {most} 的整数", f"must be a whole number from {least} to {most}")
    return Rule(label, requirement, (Field(ge=least, le=most),), code=code)


def web_address(label: str, may_be_empty: bool = False) -> Rule:
    requirement = Text("必须是完整的网址", "must be an address that starts with https:// or http://")
    trimmed = BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)
    return Rule(label, requirement, (trimmed, must(lambda url: is_web_address(url) or (may_be_empty and not url))))


def switch(label: str) -> Rule:
    return Rule(label, Text("只能选是或否", "must be true or false"))


def choice(label: str, choices: Mapping[str, str], code: str = "bad_request") -> Rule:
    """`choices` gives each value's Chinese label."""
    requirement = Text(f"只能是：{'、'.join(choices.values())}", f"must be one of: {', '.join(choices)}")
    checks = (Field(json_schema_extra={"enum": [*choices]}), must(lambda value: value in choices))
    return Rule(label, requirement, checks, code=code)


# Rules for a path or a query, where every value arrives as text.


def digits(label: str, least: int, most: int) -> Rule:
    """A whole number in ASCII digits, without a sign or spaces."""
    rule = whole_number(label, least, most)
    as_number = BeforeValidator(lambda text: int(text) if re.fullmatch(r"[0-9]{1,18}", text) else text)
    return replace(rule, checks=(*rule.checks, as_number))


def query_text(label: str) -> Rule:
    """A form sends its empty boxes too, so blank text counts as left out."""
    return replace(line(label, 200), is_blank=lambda text: not text.strip())


def query_choice(label: str, choices: Mapping[str, str]) -> Rule:
    return replace(choice(label, choices), is_blank=lambda text: not text)


def path_id(label: str, clean: Callable[[str], str] = lambda text: text if _ID.fullmatch(text) else "") -> Rule:
    """Text that cannot be an id becomes "", the id of nothing. It then gets the same 404 as an unknown id."""
    return Rule(label, Text("不正确", "is not an id"), (BeforeValidator(clean),), code=None)
