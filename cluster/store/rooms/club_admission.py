"""The clubs' rules for one batch's creates and joins."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from sqlalchemy import Connection

from cluster.store.accounts import funds
from cluster.store.clubs import presets, tables
from cluster.store.clubs.refusals import club_refusal
from cluster.store.clubs.tables import NewTable, Seeker, Table
from cluster.store.db.statements import Reply
from cluster.store.rooms.listing import room_columns
from engine.room.state import Room

Check = Callable[[], None]
"""Raises `Refusal`. Once one has been called, no more can be asked for."""


class ClubRules:
    """The store's replies are older than this batch's admissions, so what those change is kept here."""

    def __init__(self, db: Connection, opening: Iterable[NewTable]) -> None:
        """A table opens only under its fund's lock, so its holder sees every table, and players do not scatter."""
        self._db = db
        club_ids = sorted({table.club_id for table in opening})
        self._claims = {club_id: funds.Claim(db, funds.fund_of(club_id)) for club_id in club_ids}
        self._waiting_at = cache(lambda preset_id: tables.ask_for_waiting(db, preset_id))
        self._asked_tables: dict[str, Reply] = {}
        self._free_cards: dict[str, int | None] = {}
        self._changed: dict[str, Table] = {}

    def opening(self, now: float, new: NewTable, player_id: str, network: str | None, price: int) -> Check:
        seeker = Seeker(self._db, new.club_id, player_id, network)
        preset, stored = presets.ask(self._db, new.club_id, new.preset_id), self._waiting_at(new.preset_id)

        def check() -> None:
            seeker.membership().must_be_free_to_play()
            presets.found(preset)
            if (free_cards := self.free_cards(new.club_id)) is None:
                raise club_refusal("fund_busy")
            waiting = [
                each for each in (tables.tables_in(stored) | self._changed).values() if each.preset_id == new.preset_id
            ]
            if new.skip is not None and tables.joinable(waiting, now, seeker, new.skip):
                raise club_refusal("table_waiting")
            if price > free_cards:
                raise club_refusal("insufficient_cards")

        return check

    def joining(self, club_id: str, room_id: str, player_id: str, network: str | None) -> Check:
        seeker = Seeker(self._db, club_id, player_id, network)
        stored = self._asked_tables[room_id] = tables.ask_for_table(self._db, room_id)

        def check() -> None:
            seeker.membership().must_be_free_to_play()
            if (table := tables.tables_in(stored).get(room_id)) is None:
                raise club_refusal("preset_not_found")
            if seeker.is_barred_from(table):
                raise club_refusal("kept_apart")

        return check

    def free_cards(self, club_id: str) -> int | None:
        """None if another transaction has the fund."""
        if club_id not in self._free_cards:
            self._free_cards[club_id] = self._claims[club_id].settle()
        return self._free_cards[club_id]

    def note_seat(self, room: Room, shard_id: int, new: NewTable | None, player_id: str, network: str | None) -> None:
        terms, columns = room.terms, room_columns(room)
        if new is None:
            table = tables.tables_in(self._asked_tables[terms.id])[terms.id]
        else:
            table = Table(terms.id, terms.code, shard_id, new.preset_id, [], None)
            self._free_cards[new.club_id] = (self.free_cards(new.club_id) or 0) - room.price
        networks = table.networks | {player_id: network}
        self._changed[terms.id] = replace(table, roster=columns["roster"], kept=columns["kept"], networks=networks)
