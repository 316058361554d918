"""What is measured: each page and search over HTTP, and each query that runs on a timer."""

import time
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from cluster.days import Calendar, date_of
from cluster.settings import Settings
from cluster.store.clubs import hall, strays
from cluster.store.db.retention import prune_some
from cluster.store.feed import webhooks
from cluster.store.operators import reports, usage
from cluster.store.rooms import due, hosting, mismatches, shards
from cluster.store.schema import operator_log, rooms
from cluster.store.search import indexing
from deploy.benchmarks.old_store.history import COMPANION, FORMER_NAME, HOST, LARGEST_CLUB, REGULAR

# From nothing, through the rare, to what a tenth of all names have.
_WORDS = (
    "没有这个人",
    "nobodyhere",
    "ana4",
    FORMER_NAME,
    "娀",
    "凈",
    "偤",
    "梅",
    "王",
    "小王",
    "jackrose",
    "emi",
    "a",
    "4",
)


class Request(NamedTuple):
    path: str
    token: str | None = None
    """None for the operator's."""


def made_at(db: Connection) -> float:
    return float(db.execute(select(func.max(rooms.c.created_at))).scalar_one())


def requests(db: Connection) -> dict[str, Request]:
    """By a name that is the same for stores of any size."""
    now, calendar = made_at(db), Calendar()
    latest = select(rooms.c.id, rooms.c.code).where(rooms.c.host_id == HOST, rooms.c.closed_at.is_not(None))
    match, code = db.execute(latest.order_by(rooms.c.closed_at.desc()).limit(1)).one()
    today = calendar.day_of(now)
    values = {
        "match": match,
        "code": code,
        "club": LARGEST_CLUB,
        "player": REGULAR,
        "other": COMPANION,
        "host": HOST,
        "deep": f"before={now - 300 * 86400!r}_0",
        "deep_id": f"before={db.execute(select(func.max(operator_log.c.id))).scalar_one() // 6}",
        "day": f"from={date_of(today - 1)}&to={date_of(today - 1)}",
        "year": f"from={date_of(today - 365)}&to={date_of(today)}",
        "long_ago": date_of(today - 300),
        "last_day": f"days={calendar.day_of(time.time()) - today + 2}",
    }
    callers = {None: [f"/admin{path}" for path in _operators_paths()], REGULAR: _PLAYERS_PATHS, HOST: _HOSTS_PATHS}
    return {path: Request(path.format(**values), token) for token, paths in callers.items() for path in paths}


def _operators_paths() -> list[str]:
    lists = ("rooms?show=open", "rooms?show=closed", "players?show=all", "clubs?show=all", "log?skip=sign_in_link")
    filtered = (
        *("rooms?show=all&{deep}", "rooms?show=flagged", "rooms?shard=1", "rooms?show=all&game=baifen"),
        *("rooms?show=all&club={club}", "rooms?club={club}", "players?show=banned", "players?{deep}"),
        *("clubs?show=suspended", "log?action=ban", "log?to={long_ago}", "log?{deep_id}", "log?target={club}"),
    )
    return [
        *(f"/{each}&limit=25{q}" for each in lists for q in ("", *(f"&q={words}" for words in _WORDS))),
        *(f"/{each}&limit=25{q}" for each in filtered for q in ("", "&q=没有这个人", "&q=偤", "&q=王")),
        *(f"/rooms?show=all&limit=25&q={q}" for q in ("0", "42", "424", "{code}", "{match}", "{player}", "{club}")),
        *(f"/rooms?show=all&limit=25&q={q}" for q in ("{host}", "电脑", "亲友圈")),
        *(f"/log?limit=25&q={q}" for q in ("{player}", "grant_fund", "weekly", "小李", "wx", "&action=erase")),
        *("/rooms/{code}", "/matches/{match}", "/players/{player}", "/players/{host}/statement"),
        *("/players/{player}/companions", "/players/{player}/with/{other}", "/usage?days=30", "/usage?days=366"),
        *(f"/clubs/{{club}}{page}" for page in ("", "/members", "/statement", "/usage?days=30", "/usage?days=366")),
        *(f"/reports?{which}" for which in ("show=open", "show=resolved", "show=all&player={player}")),
        *("/timeline", "/events", "/status", "/export/usage.csv?days=366"),
        *(f"/export/players.csv{query}" for query in ("", "?q=没有这个人", "?q=a")),
        *(f"/export/ledger.csv{query}" for query in ("", "?{last_day}", "?days=200", "?player={host}&days=200")),
        *("/export/matches.csv?{day}", "/export/matches.csv?{year}"),
    ]


_PLAYERS_PATHS = [
    *("/me", "/me/account", "/me/clubs", "/me/export", "/matches"),
    *(f"/clubs/{{club}}{page}" for page in ("", "/members", "/log", "/statement", "/apart")),
    *(f"/clubs/{{club}}/{page}?{{day}}" for page in ("report", "matches")),
    *(f"/clubs/{{club}}/{page}?{{year}}" for page in ("report", "matches", "report.csv", "matches.csv")),
    *("/clubs/{club}/matches?{year}&player={other}", "/clubs/{club}/matches?{year}&{deep}"),
]
_HOSTS_PATHS = ["/me/statement", "/me/rooms", "/me/hosted", "/me/hosted?{deep}", "/matches/{match}"]


def rounds(now: float, settings: Settings) -> dict[str, Callable[[Connection], object]]:
    """Some of them write, so roll each back."""
    return {
        "status, with every shard down": lambda db: reports.summary(db, now, range(1, 9)),
        "shards": shards.list_shards,
        "presence": lambda db: mismatches.on_page(db, mismatches.Gateways([], True), "", 5000),
        "absent guests": lambda db: due.overdue_guests(db, now, [due.ShardTime(now)], 2000),
        "due rooms": lambda db: due.due_rooms(db, [due.ShardTime(now)], 2000),
        "clubs' strays": lambda db: strays.on_page(db, "", 1000),
        "a hall": lambda db: (hall.tables(db, LARGEST_CLUB), hall.present_members(db, LARGEST_CLUB)),
        "webhooks": lambda db: webhooks.due(db, now),
        "retention": lambda db: prune_some(db, now - 3600, settings),
        "search index": indexing.is_behind,
        "a day's totals": lambda db: usage.count_a_day(db, Calendar(), now),
        "a host's open rooms, in a create": lambda db: hosting.open_rooms(db, HOST),
    }
