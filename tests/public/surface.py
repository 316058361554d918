"""Reads the public interface from the code on the import path. docs/public-interface.md says what belongs to it.

To record a release, run this file with `python -P` and that release's checkout in PYTHONPATH, and save what it prints.
"""

import asyncio
import inspect
import json
import pkgutil
import re
import tempfile
from importlib import import_module
from pathlib import Path

import typer.main
from prometheus_client.parser import text_string_to_metric_families

import engine
from cluster.settings import Settings
from deploy.cli import _build_app
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.operating import fetch

CHECKOUT = Path(engine.__file__).parents[1]
WEB = CHECKOUT / "gateway/web"

# Each importable name, with its public members.
PYTHON = {
    "deploy.client.Client": "sign_up request create_room join ready move send until state token __aenter__ __aexit__",
    "deploy.client.Refused": "code status",
    "engine.judge.judge": "",
    "engine.game.Game": "id name seat_counts options words calls version plays_pot deck hand_sizes start load bot "
    "seats stake first_dealer read_carry",
    "engine.game.Hand": "events decision result waiting legal apply _apply public_view private_view view summary save "
    "on_clock",
    "engine.game.Deal": "dealer hands wall cut",
    "engine.claim.Claim": "waiting legal takers save load",
    "engine.moves.read_move": "",
    "engine.options.Option": "",
    "engine.shuffle.Draws": "below",
    "engine.words.Text": "",
    "engine.words.IllegalMove": "",
    "engine.words.BadSetup": "",
    "engine.registry._PACKAGES": "",
    "tests.browser.conftest.visit": "",
    "tests.browser.layout.check_layout": "",
    "tests.browser.player.Player": "page create_room start_with_bots play_hand",
}
PROGRAMS = [
    *(f"deploy.benchmarks.{name}" for name in ("dashboard", "engines", "failover", "soak", "startup")),
    *("tests.simulation", "tests.real.time_presence", "tests.stored.make_store"),
]
EXPORTS = {
    "core/dom.js": "h svg patch",
    "core/i18n.js": "tr text signed dateTime clock language setLanguage",
    "core/api.js": "get post request useToken Refused",
    "core/dialog.js": "openDialog confirmed tell toast orToast",
    "core/widgets.js": "mark facts points avatar choiceRow iconButton",
    "core/icons.js": "icon",
    "table/frame.js": "frame chip spoken stamp backs",
    "table/hand.js": "handRow cardButton cardRow",
    "table/pickers.js": "moveButton actionButton picker",
    "table/calls.js": "calls",
    "table/summary.js": "summarySheet section",
    "table/table.js": "keyed sameMove",
    "table/poker.js": "pokerCard cardInText suitSign",
}
TABLE_MEMBERS = (
    "view legal events options seats you seq replaying word name place openHand moves isLegal picked pick selected "
    "send hinted isHinted draft memory redraw"
)
PATHS = (
    "deploy/Dockerfile deploy/compose deploy/kubernetes deploy/kubernetes/settings.yaml "
    "deploy/kubernetes/gateways.yaml deploy/monitoring deploy/monitoring/alerts.yml gateway/web/games "
    "gateway/web/styles/calls.css gateway/web/styles/table.css tests/engine tests/engine/cases "
    "tests/engine/test_cases.py tests/browser tests/stored"
)


async def read_surface():
    """For each kind of thing, those that the code offers. A value describes how the thing is used."""
    return {
        "python": dict(_python()),
        "abstract": {
            name: sorted(pkgutil.resolve_name(name).__abstractmethods__)
            for name in ("engine.game.Game", "engine.game.Hand")
        },
        "games": {game: sorted(_game_parts(game)) for game in GAMES},
        "programs": dict(_programs()),
        "commands": dict(_commands("paizhuo", typer.main.get_command(_build_app([])))),
        "make": dict.fromkeys(
            re.findall(r"^(install|run|test|check):", (CHECKOUT / "Makefile").read_text(), re.MULTILINE)
        ),
        "settings": {name: str(field.default) for name, field in Settings.model_fields.items()},
        **await _served(),
        "browser": dict(_browser()),
        "paths": {path: None for path in PATHS.split() if (CHECKOUT / path).exists()},
    }


def _python():
    for name, members in PYTHON.items():
        found = pkgutil.resolve_name(name)
        yield name, _signature(found)
        for member in members.split():
            if hasattr(found, member):
                yield f"{name}.{member}", _signature(getattr(found, member))
            elif member in inspect.get_annotations(found) or re.search(rf"self\.{member}\b", inspect.getsource(found)):
                yield f"{name}.{member}", None


def _signature(found):
    """The parameters, as they are written but without their types. None for what is not a function or a class."""
    if not (inspect.isclass(found) or inspect.isfunction(found) or inspect.ismethod(found)):
        return None
    parameters = inspect.signature(found).parameters.values()
    return {
        "async": inspect.iscoroutinefunction(found),
        "positional": [
            str(each.replace(annotation=each.empty)) for each in parameters if each.kind < each.KEYWORD_ONLY
        ],
        "keyword": [str(each.replace(annotation=each.empty)) for each in parameters if each.kind >= each.KEYWORD_ONLY],
    }


def _game_parts(game):
    yield from {"GAME"} & set(dir(import_module(f"engine.{game}")))
    yield from {"all_cards", "redeal"} & set(dir(import_module(f"tests.engine.{game}.probe")))
    yield from {"draw", "summary", "emblem"} & _exports(f"games/{game}.js")
    if (CHECKOUT / f"tests/engine/cases/{game}.jsonl").exists():
        yield "cases"


def _programs():
    for name in PROGRAMS:
        module = import_module(name)
        source = inspect.getsource(import_module(f"{name}.__main__") if hasattr(module, "__path__") else module)
        if '__name__ == "__main__"' in source:
            yield name, re.findall(r'add_argument\(\s*"(--[\w-]+)"', source)


def _commands(name, command):
    if hasattr(command, "commands"):
        for child_name, child in command.commands.items():
            yield from _commands(f"{name} {child_name}", child)
        return
    positional, keyword = [], []
    for parameter in command.params:
        default = "" if parameter.required else f"={parameter.default}"
        if parameter.param_type_name == "argument":
            # An argument's name is not part of a command line.
            positional.append(f"ARGUMENT{'...' * (parameter.nargs < 0)}{default}")
        else:
            keyword += [f"{flag}{default}" for flag in (*parameter.opts, *parameter.secondary_opts)]
    yield name, {"async": False, "positional": positional, "keyword": keyword}


async def _served():
    with tempfile.TemporaryDirectory() as folder:
        async with LocalCluster(Path(folder)) as cluster:
            routes = [route for route in cluster.runners[0].app.router.routes() if route.method != "HEAD"]
            _, text = await fetch(f"{cluster.url}/metrics", cluster.admin_token)
    # The name of a path's variable is not part of a request.
    paths = sorted(re.sub(r"{\w+}", "{}", f"{route.method} {route.resource.canonical}") for route in routes)
    types = dict(re.findall(r"# TYPE (\w+) (\w+)", text.decode()))
    metrics = {name: {f"a {kind}"} for name, kind in types.items()}
    for family in text_string_to_metric_families(text.decode()):
        name = family.name if family.name in types else f"{family.name}_total"
        metrics[name].update(label for sample in family.samples for label in sample.labels)
    return {"routes": dict.fromkeys(paths), "metrics": {name: sorted(facts) for name, facts in metrics.items()}}


def _exports(file):
    pattern = r"^export (?:(?:async )?function|const|class|{) (\w+)"
    return set(re.findall(pattern, (WEB / file).read_text(), re.MULTILINE))


def _browser():
    for file, names in EXPORTS.items():
        yield file, [name for name in names.split() if name in _exports(file)]
    table, frame, summary = ((WEB / f"table/{name}.js").read_text() for name in ("table", "frame", "summary"))
    members = re.findall(r"^  (?:get |async )?(\w+)(?:\(| = )", table, re.MULTILINE)
    yield "table", [name for name in TABLE_MEMBERS.split() if name in members]
    # `npm run check` holds the code to these type comments.
    yield "frame(table, parts)", re.findall(r"@property {.*} \[(\w+)\]", frame)
    yield "summarySheet(table, parts)", re.findall(r"@param {.*} \[?parts\.(\w+)", summary)


if __name__ == "__main__":
    print(json.dumps(asyncio.run(read_surface()), indent=1, ensure_ascii=False))
