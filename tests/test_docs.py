"""The docs say what the code does."""

import asyncio
import re
import sys
from pathlib import Path

import pytest

from cluster.settings import Settings
from tests.support.local_cluster import LocalCluster

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+)` \| `?(.*?)`? \|", (CHECKOUT / "docs/settings.md").read_text(), re.MULTILINE))

    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    assert listed == {name: "" if value in (None, []) else str(value).lower() for name, value in defaults.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"(?:\]\(|src=\")(?!https?:|#)([^)\"#]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []


async def test_the_clients_example_plays_a_hand(tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python-client.md").read_text(), re.DOTALL)
    async with LocalCluster(tmp_path) as cluster:
        program = example.replace("http://127.0.0.1:8080", cluster.url)
        run = await asyncio.create_subprocess_exec(sys.executable, "-c", program, stdout=asyncio.subprocess.PIPE)
        printed, _ = await run.communicate()

    scores = [int(score) for score in re.findall(rb"-?\d+", printed)]
    assert (run.returncode, len(scores), sum(scores)) == (0, 3, 0)
