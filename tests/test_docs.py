"""The docs say what the code does."""

import asyncio
import re
import runpy
import sys
from itertools import islice
from pathlib import Path
from random import Random
from subprocess import PIPE, STDOUT

import pytest

from cluster.settings import Settings
from deploy.drills.random_play import first_hands
from engine.moves import read_move
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.real_cluster import environment_with

CHECKOUT = Path(__file__).parents[1]
PAGES = [*sorted(CHECKOUT.glob("README*.md")), *sorted((CHECKOUT / "docs").rglob("*.md"))]


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| `?(.*?)`? \|", (CHECKOUT / "docs/settings.md").read_text(), re.MULTILINE))

    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    shown = {name: str(value).lower() if type(value) is bool else str(value) for name, value in defaults.items()}
    assert listed == {name: "" if defaults[name] in (None, []) else text for name, text in shown.items()}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"(?:\]\(|src=\")(?!https?:)([^)\"]+)", page.read_text())

    assert list(filter(is_broken, links)) == []


@pytest.fixture
def examples(tmp_path):
    """A folder with the two programs of the Python client's page."""
    programs = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python-client.md").read_text(), re.DOTALL)
    for name, program in zip(("play.py", "sign_in.py"), programs, strict=True):
        (tmp_path / name).write_text(program)
    return tmp_path


async def run_example(cluster, path, *arguments):
    """Its exit status, and all that it printed."""
    play = path.with_name("play.py")
    play.write_text(play.read_text().replace("http://127.0.0.1:8080", cluster.url))
    environment = environment_with(admin_token=cluster.admin_token)
    run = await asyncio.create_subprocess_exec(
        sys.executable, path, *arguments, env=environment, stdout=PIPE, stderr=STDOUT
    )
    try:
        printed, _ = await asyncio.wait_for(run.communicate(), 200)
    finally:
        if run.returncode is None:
            run.kill()
    return run.returncode, printed.decode()


def check_match(game, status, printed):
    assert status == 0, printed
    hands, *scores = map(int, re.findall(r"-?\d+", printed))
    assert hands == 2 or game.plays_pot
    assert len(scores) in game.seat_counts
    assert sum(scores) == 0


@pytest.mark.parametrize("game", GAMES)
async def test_the_clients_example_plays_a_match_of_two_hands(examples, game):
    async with LocalCluster(examples / "data", bot_pause_s=0.001) as cluster:
        check_match(GAMES[game], *await run_example(cluster, examples / "play.py", game, "2"))


async def test_the_clients_second_example_plays_where_sign_up_is_closed(examples):
    async with LocalCluster(examples / "data", bot_pause_s=0.001, open_signup=False) as cluster:
        status, printed = await run_example(cluster, examples / "play.py", "laomazi", "2")
        assert (status, "signup_closed" in printed) == (1, True)

        check_match(GAMES["laomazi"], *await run_example(cluster, examples / "sign_in.py", "laomazi", "2"))


def test_the_clients_example_picks_legal_moves_and_fills_in_templates(examples):
    """A match against bots may never give the example's seat a `choose` move, so here it plays every seat."""
    pick_move, templates = runpy.run_path(examples / "play.py")["pick_move"], 0
    for game in GAMES.values():
        options = {option.key: option.default for option in game.options}
        for hand in islice(first_hands(Random(1), game, options), 5):
            while hand.result is None:
                seat = hand.waiting()[0]
                templates += "choose" in hand.legal(seat)[0]
                hand.apply(seat, read_move(pick_move({"legal": hand.legal(seat), "view": hand.view(seat)})))

    assert templates > 0
