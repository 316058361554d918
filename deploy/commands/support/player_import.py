"""Taking a sheet's rows into a store, in short transactions between which the tables can commit."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from sqlalchemy import Connection

from cluster.live_settings import LiveSettings
from cluster.store.accounts import importing
from cluster.store.accounts.importing import Arrival, Outcome
from cluster.store.accounts.ledger import MOST_CARDS
from cluster.store.db.database import Database, StoreUnavailable
from deploy.commands.support.player_sheet import BadRow, Row, Sheet
from engine.game import Json

ROWS_A_STEP = 150
PAUSE_S = 0.025
_ATTEMPTS = 5
_OPERATOR = "command line"


@dataclass
class Tally:
    rows: int
    bad: list[BadRow]
    done: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        return cls(len(sheet.rows) + len(sheet.bad), list(sheet.bad))

    @property
    def counts(self) -> dict[str, int]:
        done = {name: self.done[name] for name in ("added", "credited", "unchanged", "cards", "names_cleaned")}
        return {"rows": self.rows, **done, "bad": len(self.bad)}

    def plus(self, rows: Sequence[Row], arrivals: Sequence[Arrival], outcomes: Sequence[Outcome]) -> "Tally":
        """A new one, since a transaction that counts may yet be rolled back."""
        done, bad = self.done.copy(), []
        for row, arrival, outcome in zip(rows, arrivals, outcomes, strict=True):
            done[outcome.kind] += 1
            done["cards"] += row.cards * outcome.writes
            done["names_cleaned"] += outcome.kind == "added" and arrival.name != row.nickname.strip()
            if outcome.kind == "differs":
                cause = f"cards is {row.cards}, but {outcome.imported} were imported for this player before"
                bad.append(BadRow(row.line, f"{cause}: change a balance with `paizhuo cards`"))
            elif outcome.kind == "overflows":
                bad.append(BadRow(row.line, f"the player would own more than {MOST_CARDS:,} cards"))
        return Tally(self.rows, self.bad + bad if bad else self.bad, done)


def rehearse(db: Connection | None, sheet: Sheet, live: LiveSettings) -> Tally:
    """What `carry_out` would report. `db` is None if there is no store yet."""
    tally = Tally.of(sheet)
    for rows, arrivals in _steps(sheet.rows, live):
        outcomes = importing.foresee(db, arrivals) if db else [Outcome("added", each.new_id) for each in arrivals]
        tally = tally.plus(rows, arrivals, outcomes)
    return tally


def carry_out(store: Database, sheet: Sheet, live: LiveSettings, show: Callable[[str], None]) -> Tally:
    """The audit log's row is kept up with each step, so it is also true of an import that was killed."""
    tally = Tally.of(sheet)
    with store.writing() as db:
        log_id = importing.open_log(db, time.time(), _OPERATOR, _detail(tally, finished=False))
    for number, (rows, arrivals) in enumerate(_steps(sheet.rows, live)):
        show(f"Importing: {number * ROWS_A_STEP:,} of {len(sheet.rows):,} rows")
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                tally = _step(store, log_id, tally, rows, arrivals)
                break
            except StoreUnavailable:
                if attempt == _ATTEMPTS:
                    raise
                time.sleep(PAUSE_S * 2**attempt)
    with store.writing() as db:
        importing.update_log(db, log_id, _detail(tally, finished=True))
    return tally


def _step(store: Database, log_id: int, tally: Tally, rows: Sequence[Row], arrivals: Sequence[Arrival]) -> Tally:
    with store.reading() as db:
        outcomes = importing.foresee(db, arrivals)
    if not any(outcome.writes for outcome in outcomes):
        return tally.plus(rows, arrivals, outcomes)
    with store.writing() as db:
        tally = tally.plus(rows, arrivals, importing.book(db, time.time(), arrivals))
        importing.update_log(db, log_id, _detail(tally, finished=False))
    time.sleep(PAUSE_S)
    return tally


def _steps(rows: Sequence[Row], live: LiveSettings) -> Iterator[tuple[Sequence[Row], list[Arrival]]]:
    # With the ids in order, a step writes a few pages of each index, and not one for every player.
    new_ids = iter(sorted(secrets.token_hex(8) for _ in rows))
    for start in range(0, len(rows), ROWS_A_STEP):
        some = rows[start : start + ROWS_A_STEP]
        arrivals = [
            Arrival(row.external_id, row.cards, new_id, live.name_from(row.nickname, new_id), row.exported_id)
            for row, new_id in zip(some, new_ids, strict=False)
        ]
        yield some, arrivals


def _detail(tally: Tally, finished: bool) -> Json:
    return {**tally.counts, "finished": finished}
