"""The format of `rulebook.toml`. docs/games/rulebooks.md describes it for authors."""

import inspect
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from engine.game import Game
from engine.options import OptionValue
from engine.words import Text

OPTION = "option:"
"""What the term for an option starts with."""

When = dict[str, list[OptionValue]]
"""For each option named, the values under which something applies."""


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Entry(_Part):
    """A paragraph, or with `values` a row of its section's table."""

    zh: str
    en: str
    terms: list[str] = []
    """The ids that it explains. One that ends in `*` stands for all that start so."""
    name: Text | None = None
    """By default, the game's word for the first term."""
    values: list[str | Text] = []
    cards: str = ""
    """A picture: cards in groups, parted by `|` or by a sign. A card that ends in `*` is ringed."""
    when: When = {}
    facts: dict[str, Any] = {}
    """What an example takes and gives. The text quotes them as `{name}`, and the tests put them to the engine."""

    @property
    def text(self) -> Text:
        return Text(self.zh.format_map(self.facts), self.en.format_map(self.facts))

    @model_validator(mode="after")
    def _quotes_its_facts(self) -> Self:
        try:
            _ = self.text
        except LookupError as missing:
            raise ValueError(f"`facts` has no {missing}") from None
        return self


class Column(_Part):
    name: Text
    when: When = {}


class Section(_Part):
    id: str
    title: Text
    columns: list[Column] = []
    entries: list[Entry]

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        for entry in self.entries:
            if entry.values and len(entry.values) != len(self.columns):
                raise ValueError(f"{self.id}: the row {entry.en[:30]!r} needs one value for each column")
        return self


class Source(_Part):
    about: Text | None = None
    notation: str = ""
    """How the cards are written. Only the docs say it, since the client draws them."""
    sections: list[Section] = []


def read_source(path: Path) -> Source:
    try:
        return Source.model_validate(tomllib.loads(path.read_text(encoding="utf-8")))
    except ValueError as error:
        raise ValueError(f"{path} is not a rulebook: {error}") from None


def source_of(game: Game) -> Source:
    """Empty for a game that has no `rulebook.toml` beside its class."""
    path = Path(inspect.getfile(type(game))).with_name("rulebook.toml")
    return read_source(path) if path.exists() else Source()


def shared_source() -> Source:
    """The terms that every table shows."""
    return read_source(Path(__file__).with_name("shared.toml"))


def name_of(game: Game, entry: Entry) -> Text | None:
    if entry.name is not None or not entry.terms:
        return entry.name
    names = {**game.calls, **game.words, **{OPTION + option.key: option.label for option in game.options}}
    if entry.terms[0] not in names:
        raise ValueError(f"{game.id} has no word for {entry.terms[0]!r}, so its entry in the rulebook needs a `name`")
    return names[entry.terms[0]]
