"""A club's hall, moves and report under load, with the same tables outside a club for comparison."""

import argparse
import json
import sys
from statistics import median

import uvloop

from cluster.runtime.open_files import allow_many_sockets
from cluster.store.clubs.refusals import MOST_MEMBERS
from deploy.benchmarks.clubs.evening import Plan, measure
from deploy.errors import CommandError
from engine.game import Json
from engine.registry import GAMES


async def compare(plan: Plan, rounds: int) -> Json:
    """The two kinds of run take turns, since a machine's speed drifts."""
    runs: dict[str, list[Json]] = {"outside": [], "club": []}
    for number in range(rounds):
        for where, done in runs.items():
            print(f"Round {number + 1} of {rounds}: {where}", file=sys.stderr, flush=True)
            done.append(await measure(plan, where == "club"))
    outside, club = (median(run["p99_ms"] for run in done) for done in runs.values())
    return {**runs, "p99_ratio": club / outside}


def show(report: Json) -> None:
    for where in ("outside", "club"):
        for key in report[where][0]:
            print(f"{where:<9}{key:<20}" + "".join(f"{round(run[key], 1):>10,}" for run in report[where]))
    print(f"The median p99 in the club is {report['p99_ratio']:.2f} times that outside it.")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m deploy.benchmarks.clubs", description=__doc__)
    parser.add_argument("--members", type=int, default=MOST_MEMBERS, help="members online (1000)")
    parser.add_argument("--tables", type=int, default=200, help="tables in play (200)")
    parser.add_argument("--matches", type=int, default=20_000, help="matches in the month's report (20000)")
    parser.add_argument("--seconds", type=float, default=20, help="how long each run times moves (20)")
    parser.add_argument("--warm-up", type=float, default=30, help="seconds of play before that (30)")
    parser.add_argument("--every", type=float, default=1, help="seconds between a table's moves (1)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each kind (3)")
    parser.add_argument("--game", choices=GAMES, default="laomazi")
    parser.add_argument("--postgres", action="store_true", help="use a PostgreSQL of its own in place of SQLite")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the table")
    got = parser.parse_args(arguments)
    plan = Plan(
        GAMES[got.game], got.members, got.tables, got.matches, got.seconds, got.every, got.postgres, got.warm_up
    )
    if min(got.tables, got.matches, got.rounds) < 1 or not 0 < got.every <= got.seconds:
        parser.error("--tables, --matches and --rounds must be 1 or more, and --every above 0 and within --seconds")
    if not plan.seated < plan.members <= MOST_MEMBERS:
        parser.error(f"--members must be more than the {plan.seated} who sit, and at most {MOST_MEMBERS}")
    allow_many_sockets()
    try:
        report = uvloop.run(compare(plan, got.rounds))
    except CommandError as error:
        sys.exit(str(error))
    if got.json:
        print(json.dumps(report))
    else:
        show(report)


if __name__ == "__main__":
    main()
