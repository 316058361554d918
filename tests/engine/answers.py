"""The recorded cases, and the comparison of a judge's answer with a case's `expect`."""

import json
from pathlib import Path

CASES_DIR = Path(__file__).parent / "cases"
CASE_GAMES = sorted(path.stem for path in CASES_DIR.glob("*.jsonl"))

_UNORDERED_KEYS = {"legal", "cards", "groups", "titles"}


def read_cases(game_id):
    lines = (CASES_DIR / f"{game_id}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def canonical(value, key=None):
    """JSON text that is the same for values which differ only in an order that never matters."""
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{name}": {canonical(value[name], name)}' for name in sorted(value)) + "}"
    if isinstance(value, list):
        items = [canonical(item, "cards" if key == "groups" else None) for item in value]
        return "[" + ", ".join(sorted(items) if key in _UNORDERED_KEYS else items) + "]"
    return json.dumps(value)


def differences(expect, answer):
    """One line for each key of `expect` that the answer gets wrong. The answer and its result may hold more keys."""
    found = []
    for key, wanted in expect.items():
        if key not in answer:
            found.append(f"no {key} in {canonical(answer)[:300]}")
        elif key in ("reason", "error"):
            continue
        elif key == "result" and wanted is not None and answer[key] is not None:
            found += differences(wanted, answer[key])
        elif canonical(wanted, key) != canonical(answer[key], key):
            found.append(_difference(key, wanted, answer[key]))
    return found


def _difference(key, wanted, got):
    if key != "legal":
        return f"{key} is {canonical(got, key)}, not {canonical(wanted, key)}"
    wanted_moves, moves = set(map(canonical, wanted)), set(map(canonical, got))
    missing, extra = sorted(wanted_moves - moves), sorted(moves - wanted_moves)
    return f"legal has {len(got)} moves for {len(wanted)}: missing {missing}, extra {extra}"
