"""Puts a rulebook's pictures, values and facts to the game's engine."""

import re
from collections import Counter

from engine.options import read_options
from engine.words import Text
from gateway.rulebook.book import picture_of
from gateway.rulebook.source import source_of


class Example:
    """An entry, which notes what has been checked, so that a new figure cannot go unchecked."""

    def __init__(self, game, section, entry):
        self.game, self.section, self.entry = game, section.id, entry
        self.columns = section.columns
        self.term = entry.terms[0] if entry.terms else None
        self.picture = picture_of(entry.cards)
        self.unchecked = {*entry.facts, *(part for part in ("values", "cards") if getattr(entry, part))}

    def __repr__(self):
        return f"{self.section}-{self.term or self.entry.en[:24]}"

    @property
    def groups(self):
        self.unchecked.discard("cards")
        return [group["cards"] for group in self.picture]

    @property
    def cards(self):
        return [card for group in self.groups for card in group]

    @property
    def ringed(self):
        [card] = [group["cards"][place] for group in self.picture for place in group["ringed"]]
        return card

    @property
    def values(self):
        self.unchecked.discard("values")
        return [value.en if isinstance(value, Text) else value.replace("−", "-") for value in self.entry.values]

    def options(self, **more):
        chosen = {key: values[0] for key, values in self.entry.when.items()}
        return read_options(self.game.options, chosen | more)

    def given(self, name, default=None):
        self.unchecked.discard(name)
        return self.entry.facts.get(name, default)

    def agrees(self, **by_engine):
        """Compare those of these facts that the entry states."""
        stated = {name: self.given(name) for name in by_engine if name in self.entry.facts}
        assert stated == {name: by_engine[name] for name in stated}

    def agrees_on_order(self, beats):
        """Each `>` and `=` between two groups."""
        for one, other in zip(self.picture, self.picture[1:], strict=False):
            if other["sign"] in (">", "="):
                found = beats(one["cards"], other["cards"]), beats(other["cards"], one["cards"])
                assert found == (other["sign"] == ">", False), (one, other)
                self.unchecked.discard("cards")


def examples_of(game):
    every = (Example(game, section, entry) for section in source_of(game).sections for entry in section.entries)
    return [example for example in every if example.unchecked]


def check(example, by_engine):
    game, options = example.game, example.options()
    deck, sizes = Counter(game.deck()), game.hand_sizes(options, 0)
    # Groups side by side may be separate examples, but each by itself must be in the deck.
    assert all(Counter(group["cards"]) <= deck for group in example.picture)
    example.agrees(deck=deck.total(), dealer_cards=sizes[0], hand_cards=sizes[1])
    by_engine(example)
    assert example.unchecked == set()


def rows_of(game, section_id):
    """The terms of a section's rows."""
    [section] = [section for section in source_of(game).sections if section.id == section_id]
    return {term for entry in section.entries if entry.values for term in entry.terms if re.fullmatch(r"\w+", term)}
