"""A rulebook as its page in docs/games."""

import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from engine.game import Game
from engine.options import Option, OptionValue
from engine.words import Text
from gateway.rulebook.source import Entry, Section, When, name_of, source_of

_WIDTH = 120


def page_of(game: Game) -> str:
    source = source_of(game)
    blocks = [
        f"# {game.name.zh} {game.name.en}",
        f"<!-- Written from engine/{game.id}/rulebook.toml by `python -m gateway.rulebook docs/games`. -->",
        _wrapped(source.about.en if source.about else game.words["tagline"].en),
        _wrapped(f"The game's id is `{game.id}`. {source.notation} In an example, `*` marks the card in question."),
    ]
    if game.options:
        blocks += ["## Options", _table(["key", "label", "values", "default", "needs"], map(_option_row, game.options))]
    for section in source.sections:
        blocks += [f"## {section.title.en}", *_section(game, section)]
    blocks += [
        "## For client authors",
        f"The moves, view, events and refusal codes are in [protocol/{game.id}.md](protocol/{game.id}.md).",
    ]
    return "\n\n".join(blocks) + "\n"


def _option_row(option: Option) -> list[str]:
    def choice(value: OptionValue, label: Text) -> str:
        speaks_for_itself = isinstance(value, bool) or str(value) in label.en
        return _code(value) if speaks_for_itself else f"{_code(value)} {_both(label)}"

    values = ", ".join(choice(value, label) for value, label in option.choices)
    needs = _condition({key: [value] for key, value in option.shown_if.items()})
    return [f"`{option.key}`", _both(option.label), values, _code(option.default), needs]


def _section(game: Game, section: Section) -> Iterator[str]:
    for are_rows, entries in groupby(section.entries, key=lambda entry: bool(entry.values)):
        if are_rows:
            head = ["name", "id", *(column.name.en for column in section.columns), "what it is"]
            yield _table(head, (_row(game, entry) for entry in entries))
            continue
        for entry in entries:
            name = name_of(game, entry)
            yield _wrapped(f"**{_both(name)}.** {_body(entry)}" if name else _body(entry))


def _row(game: Game, entry: Entry) -> list[str]:
    name = name_of(game, entry)
    ids = ", ".join(f"`{term}`" for term in entry.terms if term in game.words)
    values = [value.en if isinstance(value, Text) else value for value in entry.values]
    return [_both(name) if name else "", ids, *values, _body(entry)]


def _body(entry: Entry) -> str:
    condition = f"(With {_condition(entry.when)}.) " if entry.when else ""
    # No-break spaces keep a group on one line until the text has been wrapped.
    groups = ", ".join(f"`{group}`".replace(" ", "\xa0") for group in entry.cards.split(" | ") if group)
    return f"{condition}{entry.text.en} {groups}".strip()


def _condition(when: When) -> str:
    return " and ".join(f"`{key}` = {' or '.join(map(_code, values))}" for key, values in when.items())


def _code(value: OptionValue) -> str:
    return f"`{json.dumps(value)}`"


def _both(name: Text) -> str:
    return f"{name.en} ({name.zh})"


def _wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False).replace("\xa0", " ")


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without the columns that no row fills."""
    filled = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    names, *body = zip(*filled, strict=True)
    lines = (f"| {' | '.join(cells)} |" for cells in (names, ["---"] * len(names), *body))
    return "\n".join(lines).replace("\xa0", " ")
