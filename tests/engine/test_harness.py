"""Every registered game against every check of the harness. `-k <game id>` picks one game."""

from importlib import import_module

import pytest

from engine.registry import GAMES
from tests.engine import harness_rules, harness_secrecy
from tests.engine.harness import Trial


@pytest.fixture(scope="module", params=list(GAMES))
def trial(request):
    return Trial(GAMES[request.param], import_module(f"tests.engine.{request.param}.probe"))


@pytest.mark.parametrize("check", harness_rules.CHECKS + harness_secrecy.CHECKS, ids=lambda check: check.__name__)
def test_contract(trial, check):
    check(trial)
