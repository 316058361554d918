"""The form of a move, which is the same in every game."""

from collections.abc import Hashable
from typing import Any

from engine.words import IllegalMove, Text

Move = dict[str, Any]
"""`do`, and `cards`, `groups` or `value` as the game says. Never `seat`."""

_MOST_CARDS = 32
_MOST_LETTERS = 16


def read_move(raw: object) -> Move:
    """A copy of a move from outside, with every field of the right type. `seat` is dropped."""
    if not isinstance(raw, dict) or not _is_word(raw.get("do")):
        raise _malformed("这个动作没有说明要做什么", "A move is an object with a `do` verb")
    move: Move = {}
    for key, value in raw.items():
        if key == "do":
            move[key] = value
        elif key == "cards":
            move[key] = _read_cards(value)
        elif key == "groups":
            if not isinstance(value, list) or len(value) > _MOST_CARDS:
                raise _malformed("牌组的格式不对", "`groups` must be a list of lists of cards")
            move[key] = [_read_cards(group) for group in value]
        elif key == "value":
            if not _is_word(value) and not (type(value) is int and abs(value) < 2**31):
                raise _malformed(
                    "动作所带的值必须是整数或简短的名称", "`value` must be a whole number or a short string"
                )
            move[key] = value
        elif key != "seat":
            name = ascii(key)[:40]
            raise _malformed("这个动作带有多余的内容", f"A move has no field {name}")
    return move


def move_key(move: Move) -> Hashable:
    """Equal for two moves that differ only in the order of their cards and groups."""
    cards, groups = move.get("cards"), move.get("groups")
    return (
        move["do"],
        None if cards is None else tuple(sorted(cards)),
        None if groups is None else tuple(sorted(tuple(sorted(group)) for group in groups)),
        move.get("value"),
        move.get("choose"),
    )


def find_move(move: Move, legal: list[Move]) -> Move | None:
    """The entry of `legal` that means the same as `move`."""
    if move in legal:
        return move
    key = move_key(move)
    return next((entry for entry in legal if entry["do"] == move["do"] and move_key(entry) == key), None)


def _is_word(value: object) -> bool:
    return type(value) is str and len(value) <= _MOST_LETTERS and value.isascii()


def _read_cards(value: object) -> list[str]:
    if not isinstance(value, list) or len(value) > _MOST_CARDS or not all(map(_is_word, value)):
        raise _malformed("牌的格式不对", "Cards must be a list of card names")
    return list(value)


def _malformed(zh: str, en: str) -> IllegalMove:
    return IllegalMove("bad_move", Text(zh, en))
