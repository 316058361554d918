"""`paizhuo players import` on both databases."""

import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import typer
from sqlalchemy import select, text

from cluster.audit import audit
from cluster.store import schema
from cluster.store.accounts import importing, ledger, players
from cluster.store.db.migrate import WrongSchema
from cluster.store.operators import live_settings
from deploy.commands.players import import_players
from deploy.commands.support import player_import
from deploy.errors import CommandError

HEADER = "external_id,name,cards\n"
MANY = HEADER + "".join(f"u{number},n{number},{number + 1}\n" for number in range(40))
MANY_CARDS = {f"u{number}": number + 1 for number in range(40)}


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(player_import, "ROWS_A_STEP", 4)
    monkeypatch.setattr(player_import, "PAUSE_S", 0.001)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "players.csv"


@pytest.fixture
def run(file, database_url, capsys):
    def run(content, **options):
        file.write_text(content, encoding="utf-8")
        with suppress(typer.Exit):
            import_players(file, **{"database": database_url, "as_json": True, **options})
        return json.loads(capsys.readouterr().out)

    return run


def everything(store):
    with store.reading() as db:
        return {name: db.execute(select(table)).all() for name, table in schema.metadata.tables.items()}


def sound_balances(store):
    """By external id, once the audit passes and each player and entry has exactly one event."""
    with store.reading() as db:
        assert audit(db) == []
    rows = everything(store)
    expected = [("player_added", row.id) for row in rows["players"]]
    expected += [("cards_moved", str(row.id)) for row in rows["ledger"]]
    assert Counter((row.kind, row.about) for row in rows["events"]) == Counter(expected)
    cards = {row.id: row.cards for row in rows["accounts"]}
    assert len(cards) == len(rows["players"])
    return {row.external_id: cards[row.id] for row in rows["players"]}


def sign_in(store, external_id):
    with store.writing() as db:
        return players.create(db, 1, f"id-{external_id}", "Own name", 3, "welcome", external_id)


def test_a_dry_run_reports_what_the_import_then_does(database, run):
    sign_in(database, "early")
    with database.writing() as db:
        live_settings.change(db, {"reserved_names": ["客服"]})
    content = f"{HEADER}a,小李,10\nb,\u3164,0\nc,客服,2\nd,x,many\nearly,Old name,50\ne, a\u202e\tb,1\n"
    before = everything(database)
    foreseen = run(content, dry_run=True)
    assert everything(database) == before

    report = run(content)
    assert foreseen == report | {"dry_run": True}
    counts = {"rows": 6, "added": 4, "credited": 1, "unchanged": 0, "cards": 63, "names_cleaned": 3, "bad": 1}
    assert counts.items() <= report.items()
    assert [row["line"] for row in report["bad_rows"]] == [5]
    assert sound_balances(database) == {"a": 10, "b": 0, "c": 2, "early": 53, "e": 1}
    rows = everything(database)
    names = {row.external_id: row.name for row in rows["players"]}
    assert [names[key][:2] for key in "abc"] == ["小李", "玩家", "玩家"]
    assert (names["e"], names["early"]) == ("a b", "Own name")
    assert Counter((row.kind, row.reason) for row in rows["ledger"])["grant", "imported"] == 4
    assert [(row.action, row.detail) for row in rows["operator_log"]] == [
        ("import_players", counts | {"finished": True})
    ]


def test_a_repeat_books_nothing_and_names_a_changed_balance(database, run):
    early = sign_in(database, "early")
    run(f"{HEADER}a,x,10\nb,x,0\nearly,x,50\n")
    with database.writing() as db:
        ledger.grant(db, 2, early, -53, "spent")
    assert run(f"{HEADER}a,x,10\nb,x,0\nearly,x,50\n")["unchanged"] == 3
    (bad,) = run(f"{HEADER}a,x,11\n")["bad_rows"]
    assert "cards is 11, but 10 were imported" in bad["cause"]
    assert sound_balances(database) == {"a": 10, "b": 0, "early": 0}


def test_a_stores_own_export_doubles_nothing(database, run):
    early = sign_in(database, "early")
    run(f"id,name,external_id,cards\n{early},x,early,3\nelsewhere,y,other,4\n")
    assert sound_balances(database) == {"early": 3, "other": 4}


def test_an_account_cannot_overflow(database, run):
    early = sign_in(database, "early")
    with database.writing() as db:
        ledger.grant(db, 2, early, ledger.MOST_CARDS - 3, "gift")
    assert "would own more" in run(f"{HEADER}early,x,1\n")["bad_rows"][0]["cause"]


def test_an_import_that_was_cut_off_is_finished_by_the_next(database, run, monkeypatch):
    book = importing.book

    def dies_before_a_commit(db, now, arrivals):
        outcomes = book(db, now, arrivals)
        if arrivals[0].external_id == "u8":
            raise KeyboardInterrupt
        return outcomes

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(importing, "book", dies_before_a_commit)
        run(MANY)
    assert len(sound_balances(database)) == 8
    (logged,) = everything(database)["operator_log"]
    assert (logged.detail["added"], logged.detail["finished"]) == (8, False)
    assert run(MANY)["added"] == 32
    assert sound_balances(database) == MANY_CARDS


def test_two_imports_at_once_beside_sign_ins(database, database_url, file):
    file.write_text(MANY)
    for number in range(0, 40, 2):
        sign_in(database, f"u{number}")
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(import_players, file, database=database_url) for _ in range(2)]
        for number in range(39, 0, -8):
            sign_in(database, f"u{number}")
    assert [each.result() for each in runs] == [None, None]
    rows = everything(database)
    welcomed = {row.external_id for row in rows["players"] if row.name == "Own name"}
    assert sound_balances(database) == {key: cards + 3 * (key in welcomed) for key, cards in MANY_CARDS.items()}
    assert sum(row.detail["cards"] for row in rows["operator_log"]) == sum(MANY_CARDS.values())


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_first_sign_in_in_the_middle_of_a_step(database, run, monkeypatch):
    add_players = importing._add_players

    def overtaken(db, now, new):
        monkeypatch.setattr(importing, "_add_players", add_players)
        sign_in(database, "a")
        add_players(db, now, new)

    monkeypatch.setattr(importing, "_add_players", overtaken)
    report = run(f"{HEADER}a,x,10\nb,x,5\n")
    assert (report["added"], report["credited"]) == (1, 1)
    assert sound_balances(database) == {"a": 13, "b": 5}


class TestWithNoStore:
    @pytest.fixture
    def database_url(self, empty_url):
        return empty_url

    def test_a_store_is_made_but_not_by_a_dry_run(self, run, tmp_path):
        foreseen = run(MANY, dry_run=True)
        assert [path.name for path in tmp_path.iterdir()] == ["players.csv"]
        assert foreseen["new_store"]
        assert run(MANY) == foreseen | {"dry_run": False}
        assert run(MANY)["unchanged"] == 40


def test_an_older_store_is_left_alone(database, run):
    with database.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '2.1'"))
    with pytest.raises(WrongSchema, match="older release"):
        run(MANY)


def test_no_store_is_made_beside_a_cluster_that_has_its_own_elsewhere(file, tmp_path):
    file.write_text(MANY)
    (tmp_path / "logs").mkdir()
    with pytest.raises(CommandError, match="give its --database"):
        import_players(file, tmp_path)


def test_the_command_on_a_new_folder(file, tmp_path):
    file.write_bytes("用户ID,昵称,房卡,电话\na,小李,5,1\nb,阿花,-1,2\n".encode("gbk"))
    command = [sys.executable, "-m", "deploy", "players", "import", file, "--data", tmp_path / "new"]
    ended = subprocess.run([*command, "--encoding", "gbk"], capture_output=True, text=True)
    assert ended.returncode == 1
    for told in ("Line 3: cards '-1' is negative", "Ignored columns: '电话'", "no store yet", "added 1,"):
        assert told in ended.stdout
    assert (tmp_path / "new" / "paizhuo.db").stat().st_mode & 0o777 == 0o600
