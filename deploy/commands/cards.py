"""`paizhuo cards`: the room cards of players and of clubs' funds."""

import re
from typing import Annotated
from urllib.parse import urlencode

import typer

from deploy.commands.support.operating import OperatorsApi, UrlOption, local_time, print_json, print_line, print_table
from deploy.commands.support.options import ConfigOption, DataOption, JsonOption
from deploy.errors import CommandError
from engine.game import Json

PlayerArgument = Annotated[
    str, typer.Argument(help="An id, an external id, a name that only one player has, or club-ID for a club's fund.")
]
AmountArgument = Annotated[int, typer.Argument(min=1, help="How many cards.")]
ReasonOption = Annotated[str, typer.Option("--reason", help="It goes on the statement.")]

_MOST_PAGES = 50
_MOST_NAMESAKES_SHOWN = 5

cards = typer.Typer(no_args_is_help=True, help="Show, grant and correct room cards on a running cluster.")


@cards.command()
def show(
    player: PlayerArgument,
    entries: Annotated[int, typer.Option(min=1, max=100, help="How many of the latest entries.")] = 20,
    data: DataOption = None,
    url: UrlOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """The cards and statement of a player or a fund."""
    api = OperatorsApi(url, data, config)
    path, found = _account(api, player)
    statement = api.get(f"{path}/statement?limit={entries}")["entries"]
    if as_json:
        print_json({**found, "entries": statement})
        return
    print_line(f"{found['name']} ({found['id']}) has {found['cards']:,} cards, {found['held']:,} of them held.")
    print_table(
        ["when", "entry", "cards>", "for"],
        ([local_time(entry["at"]), entry["kind"], entry["amount"], _purpose(entry)] for entry in statement),
    )


@cards.command()
def grant(
    player: PlayerArgument,
    amount: AmountArgument,
    reason: ReasonOption,
    data: DataOption = None,
    url: UrlOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give cards to a player or a fund."""
    _change(OperatorsApi(url, data, config), player, amount, reason, as_json)


@cards.command()
def correct(
    player: PlayerArgument,
    amount: AmountArgument,
    reason: ReasonOption,
    data: DataOption = None,
    url: UrlOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take cards back. Those held for an open room cannot be taken."""
    _change(OperatorsApi(url, data, config), player, -amount, reason, as_json)


@cards.command()
def usage(
    days: Annotated[int, typer.Option(min=1, max=366, help="How many days, today included.")] = 14,
    data: DataOption = None,
    url: UrlOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Cards used and active players, by day in the site's time zone."""
    told = OperatorsApi(url, data, config).get(f"/usage?days={days}")
    if as_json:
        print_json(told)
    else:
        headings = [name if name == "day" else f"{name.replace('_', ' ')}>" for name in told["days"][0]]
        print_table(headings, (list(day.values()) for day in told["days"]))


def _change(api: OperatorsApi, player: str, amount: int, reason: str, as_json: bool) -> None:
    path, found = _account(api, player)
    owned = api.post(f"{path}/cards", {"amount": amount, "reason": reason})["cards"]
    if as_json:
        print_json({"id": found["id"], "name": found["name"], "amount": amount, "cards": owned})
    else:
        print_line(f"{found['name']} ({found['id']}): {amount:+,}, and now has {owned:,} cards.")


def _purpose(entry: Json) -> str:
    if club := entry.get("club"):
        return f"the fund of {club['name']} (club-{club['id']})"
    if manager := entry.get("by"):
        return f"from {manager['name']} ({manager['player']})"
    return entry["reason"] or f"room {entry['room']}"


def _account(api: OperatorsApi, words: str) -> tuple[str, Json]:
    """Its owner's path in the API, and the owner."""
    if fund := re.fullmatch(r"club-([0-9]{7})", words.strip()):
        return f"/clubs/{fund[1]}", api.get(f"/clubs/{fund[1]}")
    player = _find(api, words)
    return f"/players/{player['id']}", player


def _find(api: OperatorsApi, words: str) -> Json:
    """Anyone can take another's id as a name, so an id outranks an external id, and that a name."""
    found: list[Json] = []
    query = {"q": words.encode(errors="replace"), "limit": 100}
    for _ in range(_MOST_PAGES if words.strip() else 0):
        page = api.get(f"/players?{urlencode(query)}")
        found += page["players"]
        if page["next"] is None:
            break
        query["before"] = page["next"]
    else:
        raise CommandError(f"Too many players match {words!r}: give the id")
    for key in ("id", "external_id", "name"):
        if len(exact := [player for player in found if player[key] == words.strip()]) == 1:
            return exact[0]
    near = ", ".join(f"{player['id']} ({player['name']})" for player in (exact or found)[:_MOST_NAMESAKES_SHOWN])
    problem = f"{len(exact)} players are called {words!r}" if exact else f"There is no player {words!r}"
    raise CommandError(f"{problem}. Give an id, such as: {near}" if near else problem)
