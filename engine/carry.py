"""Checking a carry: what one hand of a match passes on to the next, such as the seats' stacks."""

from typing import Any

from engine.words import BadSetup, Text


def carry_object(given: object) -> dict[str, Any]:
    """The carry as it was given, provided that it is a JSON object."""
    if not isinstance(given, dict):
        raise bad_carry("上一局带来的数据格式不对", "`carry` must be an object")
    return given


def carry_with_defaults(given: object, **defaults: object) -> dict[str, Any]:
    """The carry with every key of `defaults` and no other. The game must still check the values."""
    carry = carry_object(given)
    for key in carry:
        if key not in defaults:
            known = f"there are: {', '.join(defaults)}" if defaults else "this game carries nothing from hand to hand"
            raise bad_carry("上一局带来的数据里有这个游戏用不到的内容", f"Unknown carry key {ascii(key)[:40]}; {known}")
    return defaults | carry


def bad_carry(zh: str, en: str) -> BadSetup:
    return BadSetup("bad_carry", Text(zh, en))
