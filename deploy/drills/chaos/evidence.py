"""Saves the evidence of a drill that found a violation."""

import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

import orjson

from cluster.runtime.logs import log_path
from cluster.store.db.database import parse_url
from deploy.drills.chaos.report import Report
from deploy.drills.chaos.testbed import Testbed
from deploy.drills.checks.recording import Recording
from deploy.drills.fixtures.postgres import find_postgres


def save_evidence(folder: Path, testbed: Testbed, records: list[Recording], report: Report) -> Path:
    """Writes the report, each player's recording, the cluster's logs and its store."""
    (folder / "players").mkdir(parents=True)
    (folder / "report.json").write_bytes(orjson.dumps(report.json(), option=orjson.OPT_INDENT_2))
    (folder / "cluster.json").write_bytes(orjson.dumps(testbed.status, option=orjson.OPT_INDENT_2))
    for record in records:
        lines = [orjson.dumps({"at": at, kind: orjson.Fragment(text)}) for at, kind, text in record.entries]
        lines.append(orjson.dumps({"granted": record.granted, "account": record.account and asdict(record.account)}))
        (folder / "players" / f"{record.player}.jsonl").write_bytes(b"\n".join([*lines, b""]))
    log = log_path(testbed.cluster.data)
    for path in log.parent.glob(f"{log.name}*"):
        shutil.copy(path, folder)
    _copy_store(testbed, folder)
    return folder


def _copy_store(testbed: Testbed, folder: Path) -> None:
    """Errors are ignored, because an unreadable store has been reported as a violation already."""
    with suppress(OSError, sqlite3.Error):
        url = parse_url(testbed.database_url)
        if testbed.postgres is None:
            with closing(sqlite3.connect(str(url.database))) as db:
                db.execute("VACUUM INTO ?", [str(folder / "paizhuo.db")])
        else:
            place = [f"--host={url.host}", f"--port={url.port}", f"--username={url.username}", str(url.database)]
            command = [str(find_postgres() / "pg_dump"), f"--file={folder / 'paizhuo.sql'}", *place]
            subprocess.run(command, env={"PGPASSWORD": str(url.password)}, check=False)
