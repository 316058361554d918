"""Saving a hand's state as plain JSON, and loading it again.

After a rollback, or during a rolling upgrade, a hand may have been saved by a newer release that has more fields.
Loading drops those at every level. If they were kept, a view could show one that was meant to be secret. The room's
options are copied whole, since the rules only look up the ones that they know.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, Protocol, Self

import orjson

from engine.game import Json

_PLAIN = (str, int, type(None), bool, float)


class Loader(Protocol):
    """What turns one saved JSON object back into a part of the state: `Keys`, or a class such as `Claim`."""

    def load(self, saved: Json) -> object: ...


class Keys:
    """The keys of a part that the state holds as a plain dict. A keyword names a key that holds further dicts."""

    def __init__(self, *plain: str, **nested: Loader) -> None:
        self._loaders: dict[str, Loader | None] = {**dict.fromkeys(plain), **nested}

    def load(self, saved: Json) -> Json:
        return {key: loaded(value, self._loaders[key]) for key, value in saved.items() if key in self._loaders}


@dataclass(slots=True)
class Saved:
    """A dataclass that saves each field under its name, except for those declared with `init=False`.

    The names are a stored format. Never rename a field, and give a new one a default so that older saves still load.
    """

    NESTED: ClassVar[Mapping[str, Loader]] = {}
    """The loader for each field that holds dicts or objects, alone or in lists. Other fields are copied whole."""

    def save(self) -> Json:
        return {name: as_json(getattr(self, name)) for name in saved_fields(type(self))}

    @classmethod
    def load(cls, saved: Json) -> Self:
        return cls(**{name: loaded(saved[name], cls.NESTED.get(name)) for name in saved_fields(cls) if name in saved})


saved_fields: Callable[[type], list[str]] = cache(lambda cls: [each.name for each in fields(cls) if each.init])


def as_json(value: Any) -> Any:
    """A deep copy as plain JSON. Any object that is not JSON already must have a `save` method."""
    if isinstance(value, list):
        return [part if type(part) in _PLAIN else as_json(part) for part in value]
    if isinstance(value, dict):
        return {key: part if type(part) in _PLAIN else as_json(part) for key, part in value.items()}
    return value if isinstance(value, _PLAIN) else value.save()


def dumps_to_keep(value: object) -> bytes:
    """JSON for a room to hold. orjson's own result keeps its whole buffer, which has 4 KB or more."""
    return bytes(memoryview(orjson.dumps(value)))


def loaded(value: Any, loader: Loader | None) -> Any:
    """A deep copy of saved JSON, in which `loader` has read each outermost object."""
    if loader is None:
        return as_json(value)
    if isinstance(value, list):
        return [loaded(part, loader) for part in value]
    return loader.load(value) if isinstance(value, dict) else value
