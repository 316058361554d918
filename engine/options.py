"""The choices that a room's creator makes, with their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.words import BadSetup, Text

OptionValue = bool | int | str
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Option:
    key: str
    label: Text
    choices: Sequence[tuple[OptionValue, Text]]
    default: OptionValue
    shown_if: Mapping[str, OptionValue] = field(default_factory=dict)
    """The values that other options must have for this one to be shown and to take effect."""

    def allows(self, value: object) -> bool:
        # Types are compared too, since True == 1 and 1 == 1.0.
        return any(type(value) is type(choice) and value == choice for choice, _ in self.choices)

    def json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "label": self.label.json(),
            "type": {bool: "boolean", int: "integer", str: "string"}[type(self.default)],
            "choices": [{"value": value, "label": label.json()} for value, label in self.choices],
            "default": self.default,
            "shown_if": dict(self.shown_if),
        }


def switch(key: str, label: Text, default: bool, shown_if: Mapping[str, OptionValue] | None = None) -> Option:
    """An option that is on or off."""
    return Option(key, label, ((True, Text("开", "On")), (False, Text("关", "Off"))), default, shown_if or {})


def read_options(schema: Sequence[Option], given: object) -> dict[str, Any]:
    """Every option of the schema, with defaults for those left out."""
    if not isinstance(given, dict):
        raise BadSetup("bad_options", Text("玩法选项必须是一个对象", "options must be an object"))
    known = {option.key: option for option in schema}
    for key, value in given.items():
        if key not in known:
            raise BadSetup("bad_options", _unknown_option(key, schema))
        if not known[key].allows(value):
            raise BadSetup("bad_options", _bad_choice(known[key]))
    return {option.key: given.get(option.key, option.default) for option in schema}


def _unknown_option(key: object, schema: Sequence[Option]) -> Text:
    labels, keys = "、".join(option.label.zh for option in schema), ", ".join(option.key for option in schema)
    return Text(f"没有这个选项，可选：{labels or '无'}", f"Unknown option {ascii(key)[:40]}; there are: {keys}")


def _bad_choice(option: Option) -> Text:
    labels = "、".join(label.zh for _, label in option.choices)
    values = ", ".join(_as_json(value) for value, _ in option.choices)
    return Text(f"“{option.label.zh}”只能是：{labels}", f"Option {option.key} takes one of: {values}")


def _as_json(value: OptionValue) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value).lower()
