"""Today's code offers all that the release made public, and docs/public-interface.md lists it.

released.json is the record of a release. Never edit it to make a test pass: restore what it names.
"""

import asyncio
import json
import re
from pathlib import Path

import pytest

from tests.public.surface import CHECKOUT, read_surface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
PAGE = (CHECKOUT / "docs/public-interface.md").read_text()


@pytest.fixture(scope="module")
def today():
    return asyncio.run(read_surface())


def still_works(old, new):
    """Whether every use of `old` is a use of `new`. Lists may grow, and signatures may gain optional parameters."""
    if isinstance(old, list):
        return set(old) <= set(new)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return old == new
    count = len(old["positional"])
    added = [*new["positional"][count:], *set(new["keyword"]) - set(old["keyword"])]
    return (
        old["async"] == new["async"]
        and old["positional"] == new["positional"][:count]
        and set(old["keyword"]) <= set(new["keyword"])
        and all("=" in parameter or parameter.startswith("*") for parameter in added)
    )


@pytest.mark.parametrize("kind", sorted(RELEASED.keys() - {"abstract"}))
def test_the_code_offers_all_that_was_released(today, kind):
    offered = today[kind]
    broken = {
        name: (old, offered.get(name, "missing"))
        for name, old in RELEASED[kind].items()
        if name not in offered or not still_works(old, offered[name])
    }

    assert RELEASED[kind]
    assert broken == {}


def test_a_game_written_for_the_release_has_no_further_method_to_supply(today):
    for name, methods in RELEASED["abstract"].items():
        assert set(today["abstract"][name]) <= set(methods)


@pytest.mark.parametrize(
    ("change", "works"),
    [
        ({"positional": ["a", "b=1", "d=3"], "keyword": ["e=4", "c=2"]}, True),
        ({"positional": ["b=1", "a"]}, False),
        ({"positional": ["a", "b=2"]}, False),
        ({"keyword": []}, False),
        ({"keyword": ["c=2", "e"]}, False),
        ({"async": True}, False),
    ],
)
def test_only_optional_additions_count_as_compatible(change, works):
    old = {"async": False, "positional": ["a", "b=1"], "keyword": ["c=2"]}

    assert still_works(old, old | change) == works


def row_of(name):
    """The words in the page's table row whose first cell holds `name` as code."""
    [row] = re.findall(rf"^\| [^|]*`{re.escape(name)}(?:`|\(| [A-Z\[]).*", PAGE, re.MULTILINE)
    return set(re.findall(r"[\w-]+", row))


def parameter_names(signature):
    written = [*signature["positional"], *signature["keyword"]] if signature else []
    return {each.lstrip("*").partition("=")[0] for each in written} - {"self", "_"}


def test_the_page_lists_the_python_names_with_their_arguments():
    for name, signature in RELEASED["python"].items():
        owner, _, member = name.rpartition(".")
        assert {member, *parameter_names(signature)} <= row_of(owner if owner in RELEASED["python"] else name), name


def test_the_page_lists_the_commands_with_their_flags():
    for name, signature in RELEASED["commands"].items():
        assert {flag.partition("=")[0] for flag in signature["keyword"]} <= row_of(name), name
    for name, flags in RELEASED["programs"].items():
        assert set(flags) <= row_of(f"python -m {name}"), name


def test_the_page_lists_the_browsers_parts():
    for name, parts in RELEASED["browser"].items():
        assert set(parts) <= row_of(name), name


def test_the_page_lists_the_rest_or_links_to_it():
    quoted = set(re.findall(r"`([^`]+)`", PAGE))
    game_parts = {part for parts in RELEASED["games"].values() for part in parts}

    assert {*RELEASED["metrics"], *RELEASED["paths"], *RELEASED["games"]} <= quoted
    assert {f"make {target}" for target in RELEASED["make"]} <= quoted
    assert game_parts <= set(re.findall(r"\w+", " ".join(quoted)))
    assert {"settings.md", "protocol.md", "operating.md"} <= set(re.findall(r"\]\(([\w.-]+)", PAGE))
