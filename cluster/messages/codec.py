"""Messages as JSON. Unknown fields are ignored, so a release can read what the next one sends."""

from functools import cache
from typing import Any, TypeVar

import orjson
from pydantic import TypeAdapter

T = TypeVar("T")


def encode(message: object) -> bytes:
    return orjson.dumps(message, default=_as_list)


def _as_list(values: tuple[object, ...] | frozenset[str]) -> list[object]:
    """orjson has no form for these. A set is sorted, so that a message has the same bytes in every process."""
    return [*(values if isinstance(values, tuple) else sorted(values))]


def parse(cls: type[T], raw: object) -> T:
    """Raises `ValueError` if the JSON value does not have that shape."""
    parsed: T = _adapter(cls).validate_python(raw)  # type: ignore[arg-type]
    return parsed


def decode(cls: type[T], payload: bytes) -> T:
    return parse(cls, orjson.loads(payload))


@cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls)
