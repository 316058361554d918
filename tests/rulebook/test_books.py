"""Each rulebook explains every word of its game, and the docs are written from it."""

import re
from pathlib import Path

import pytest

from engine.registry import GAMES
from gateway.http.pages import WEB
from gateway.rulebook.book import book_of, picture_of
from gateway.rulebook.markdown import page_of
from gateway.rulebook.source import read_source

DOCS = Path(__file__).parents[2] / "docs/games"
CHINESE = re.compile(r"[一-鿿]")
each_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


def entries_of(game):
    return [entry for section in book_of(game)["sections"] for entry in section["entries"]]


def unexplained(game, ids):
    terms = {term for entry in entries_of(game) for term in entry["terms"]}
    families = tuple(term[:-1] for term in terms if term.endswith("*"))
    return sorted(one for one in ids if one not in terms and not one.startswith(families))


def ids_written_in(paths):
    """The ids that scripts spell out for `term` and `explains`. The browser tests see those that they work out."""
    calls = re.compile(r'\b(?:term|explains)\(\s*(?:\{[^}]*\}|[\w.]+),\s*("[\w:]+"|\[[^\]]*\])')
    return {one for path in paths for ids in calls.findall(path.read_text()) for one in re.findall(r'"([\w:]+)"', ids)}


@each_game
def test_the_docs_are_not_stale(game):
    written = (DOCS / f"{game.id}.md").read_text()

    assert written == page_of(game), "Run: python -m gateway.rulebook docs/games"


@each_game
def test_every_word_call_and_option_is_explained(game):
    words = {word for word in (*game.words, *game.calls) if not re.fullmatch(r"tagline|rules_\d+", word)}

    assert unexplained(game, words | {f"option:{option.key}" for option in game.options}) == []


@each_game
def test_every_term_that_the_client_names_is_explained(game):
    own = ids_written_in([WEB / f"games/{game.id}.js", *(WEB / "games" / game.id).rglob("*.js")])
    on_every_table = ids_written_in([WEB / "table/frame.js", WEB / "table/summary.js"])

    assert on_every_table
    assert unexplained(game, own | on_every_table) == []


def test_a_term_of_the_table_that_a_game_explains_in_its_own_way_has_only_that_entry():
    scores = {
        game: [entry["name"]["en"] for entry in entries_of(GAMES[game]) if "score" in entry["terms"]]
        for game in ("huashui", "laomazi")
    }

    assert scores == {"huashui": ["Stack"], "laomazi": ["Score"]}


@each_game
def test_every_entry_is_in_both_languages_and_depends_on_real_options(game):
    options, sections = {option.key: option for option in game.options}, book_of(game)["sections"]

    assert len({section["id"] for section in sections} | {"brief", "options"}) == len(sections) + 2
    for entry in entries_of(game):
        assert CHINESE.search(entry["text"]["zh"]), entry
        assert re.search(r"[a-z]{2}", entry["text"]["en"]), entry
    for part in (*entries_of(game), *(column for section in sections for column in section["columns"])):
        assert all(options[key].allows(value) for key, values in part["when"].items() for value in values)


def test_a_picture_has_groups_signs_and_ringed_cards():
    assert picture_of("K > 2 3* | 9r") == [
        {"sign": "", "cards": ["K"], "ringed": []},
        {"sign": ">", "cards": ["2", "3"], "ringed": [1]},
        {"sign": "", "cards": ["9r"], "ringed": []},
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('zh = "牌"', r"entries\.0\.en\s+Field required"),
        ('zh = "牌"\nen = "Cards"\ncard = "K"', r"entries\.0\.card\s+Extra inputs"),
        ('zh = "牌"\nen = "Cards"\nvalues = ["1"]', "one value for each column"),
        ('zh = "{deck}张"\nen = "Cards"', "`facts` has no 'deck'"),
        ("zh = 牌", "line 5"),
    ],
)
def test_a_faulty_rulebook_is_refused_with_its_path_and_the_cause(tmp_path, entry, cause):
    path = tmp_path / "rulebook.toml"
    path.write_text(f'[[sections]]\nid = "cards"\ntitle = ["牌", "Cards"]\n[[sections.entries]]\n{entry}\n')

    with pytest.raises(ValueError, match=f"(?s){re.escape(str(path))} is not a rulebook.*{cause}"):
        read_source(path)
