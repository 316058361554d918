"""The browser linter finds each kind of thing that the oldest browsers lack, and passes what has a fallback."""

import json
import re
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]

BAD_SCRIPTS = [
    "[1].at(-1);",
    '"a".at(0);',
    "[1].findLast(Boolean);",
    "[1].toSorted();",
    "new Uint8Array(1).at(0);",
    'JSON.parse("[]").cards.at(-1);',
    'Object.hasOwn({}, "a");',
    "Object.groupBy([], String);",
    "new Map().values().map(String);",
    "structuredClone({});",
    "crypto.randomUUID();",
    "AbortSignal.timeout(1);",
    "new Intl.Segmenter();",
    'new BroadcastChannel("a");',
    "requestIdleCallback(() => {});",
    "speechSynthesis.cancel();",
    "navigator.share({});",
    'document.createElement("dialog").showModal();',
    'document.createElement("form").requestSubmit();',
    'document.createElement("canvas").getContext("2d")?.roundRect(0, 0, 1, 1);',
    "document.body.inert = true;",
    "document.body.checkVisibility();",
    'document.querySelector("p:has(b)");',
    'document.body.addEventListener("click", () => {}, { signal: new AbortController().signal });',
    "document.body.animate([{ scale: 1 }, { opacity: 0 }]);",
    'h("div", { inert: true });',
    'h("div", { style: { "aspect-ratio": 1 } });',
    "await null;",
    "/(?<=a)b/;",
    "class Block { static {} }",
    "class Brand { #mark; static is(one) { return #mark in one; } }",
]
GOOD_SCRIPTS = [
    "const own = { at: (index) => index, inert: true }; own.at(own.inert);",
    "async function later() { await null; }",
    '"a".replaceAll("a", "b"); document.body.replaceChildren();',
    "if (navigator.vibrate) navigator.vibrate(1);",
    "document.body.showPopover?.();",
    "// compat-ignore: the caller has checked\n[1].with(0, 2);",
]
BAD_STYLES = [
    "a { width: 10cqw; }",
    "a { height: 100dvh; }",
    "a { height: 100vh; height: calc(100dvh - var(--bar)); }",
    "a { --high: 1vh; --high: 1svh; }",
    "a { container-type: size; }",
    "a { inset: 0; }",
    "a { aspect-ratio: 1; }",
    "a { translate: 1px; }",
    "a { margin-inline: auto; }",
    "a { user-select: none; }",
    "a { overflow: clip; }",
    "a { display: flex; justify-content: end; }",
    "a { overflow-wrap: anywhere; }",
    "a { color: color-mix(in srgb, red, blue); }",
    "a:has(b) { color: red; }",
    ":is(a, b) { color: red; }",
    "a:not(.b, .c) { color: red; }",
    "a:hover, a:focus-visible { color: red; }",
    "a { & b { color: red; } }",
    "@container (min-width: 1px) { a { color: red; } }",
    "@layer base { a { color: red; } }",
    "@media (width < 400px) { a { color: red; } }",
]
GOOD_STYLES = [
    "a { display: flex; gap: 1px; width: min(1px, 1vw); transform: scale(2); clip-path: inset(50%); }",
    "a { height: 100vh; height: 100dvh; }",
    "a { -webkit-user-select: none; user-select: none; }",
    "a { display: grid; justify-content: end; }",
    "a { overscroll-behavior: contain; }",
    "a:focus-visible { color: red; }",
    "@supports (aspect-ratio: 1) { a { aspect-ratio: 1; } }",
]


def lint(folder, scripts, styles):
    """The exit status, and the lines that were reported."""
    files = {"sample.js": ["export const h = (tag, props) => [tag, props];", *scripts], "sample.css": styles}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines))
    shutil.copy(CHECKOUT / "gateway/web/tsconfig.json", folder)
    run = subprocess.run(["node", CHECKOUT / "tests/compat/lint.js", folder], capture_output=True, text=True)
    assert run.stderr == ""
    places = re.findall(r"(sample\.\w+):(\d+):", run.stdout)
    return run.returncode, {(folder / name).read_text().splitlines()[int(line) - 1] for name, line in places}


def test_each_unsupported_line_is_reported(tmp_path):
    status, reported = lint(tmp_path, BAD_SCRIPTS, BAD_STYLES)
    assert reported == {*BAD_SCRIPTS, *BAD_STYLES}
    assert status == 1


def test_supported_features_and_fallbacks_pass(tmp_path):
    assert lint(tmp_path, GOOD_SCRIPTS, GOOD_STYLES) == (0, set())


def test_the_notice_for_older_browsers_is_es3():
    parse = [CHECKOUT / "node_modules/.bin/acorn", "--ecma3", "--silent"]
    assert subprocess.run([*parse, CHECKOUT / "gateway/web/too-old.js"]).returncode == 0
    assert subprocess.run([*parse, CHECKOUT / "gateway/web/main.js"]).returncode == 1


def test_the_notice_tests_for_what_came_with_exactly_the_oldest_browsers():
    script = """
        import { data, lacking, OLDEST } from "./tests/compat/browsers.js";
        const probes = {
            chrome: data.api.Element.replaceChildren,
            safari_ios: data.javascript.builtins.BigInt64Array,
            firefox: data.api.HTMLElement.enterKeyHint,
        };
        console.log(JSON.stringify(Object.entries(probes).map(([browser, probe]) =>
            [probe.__compat.support[browser].version_added, OLDEST.get(browser), lacking(probe)])));
    """
    printed = subprocess.check_output(["node", "--input-type=module", "--eval", script], cwd=CHECKOUT)
    for added, oldest, lacking in json.loads(printed):
        assert (float(added), lacking) == (float(oldest), [])
