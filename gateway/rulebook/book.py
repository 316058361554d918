"""A rulebook as the web client reads it. gateway/web/rulebook/book.js has the same shapes."""

import re

from engine.game import Game, Json
from engine.words import Text
from gateway.rulebook.source import Entry, Section, name_of, shared_source, source_of


def book_of(game: Game) -> Json:
    source = source_of(game)
    own = {term for section in source.sections for entry in section.entries for term in entry.terms}
    shared = [
        section.model_copy(update={"entries": [entry for entry in section.entries if own.isdisjoint(entry.terms)]})
        for section in shared_source().sections
    ]
    return {
        "about": source.about and source.about.json(),
        "sections": [_section(game, section) for section in (*source.sections, *shared)],
    }


def picture_of(cards: str) -> list[Json]:
    """Each group's `cards`, the places of those that are `ringed`, and the `sign` before it."""
    parts = re.split(r" ([|<>=+→]) ", cards)
    return [
        {
            "sign": sign.strip("|"),
            "cards": group.replace("*", "").split(),
            "ringed": [place for place, card in enumerate(group.split()) if card.endswith("*")],
        }
        for sign, group in zip(["", *parts[1::2]], parts[::2], strict=True)
        if group
    ]


def _section(game: Game, section: Section) -> Json:
    return {
        "id": section.id,
        "title": section.title.json(),
        "columns": [{"name": column.name.json(), "when": column.when} for column in section.columns],
        "entries": [_entry(game, entry, f"{section.id}-{place}") for place, entry in enumerate(section.entries)],
    }


def _entry(game: Game, entry: Entry, key: str) -> Json:
    name = name_of(game, entry)
    return {
        "key": key,
        "terms": entry.terms,
        "name": name and name.json(),
        "text": entry.text.json(),
        "values": [(value if isinstance(value, Text) else Text(value, value)).json() for value in entry.values],
        "picture": picture_of(entry.cards),
        "when": entry.when,
    }
