"""The evidence of a drill that found a violation."""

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
from deploy.drills.chaos.stage import Stage
from deploy.drills.checks.record import Record
from deploy.drills.fixtures.postgres import find_postgres


def keep_evidence(folder: Path, stage: Stage, records: list[Record], report: Report) -> Path:
    """The report, each player's record, the cluster's logs and its store."""
    (folder / "players").mkdir(parents=True)
    (folder / "report.json").write_bytes(orjson.dumps(report.json(), option=orjson.OPT_INDENT_2))
    (folder / "cluster.json").write_bytes(orjson.dumps(stage.map, option=orjson.OPT_INDENT_2))
    for record in records:
        lines = [orjson.dumps({"at": at, kind: orjson.Fragment(text)}) for at, kind, text in record.entries]
        lines.append(orjson.dumps({"granted": record.granted, "account": record.account and asdict(record.account)}))
        (folder / "players" / f"{record.player}.jsonl").write_bytes(b"\n".join([*lines, b""]))
    log = log_path(stage.cluster.data)
    for path in log.parent.glob(f"{log.name}*"):
        shutil.copy(path, folder)
    _copy_store(stage, folder)
    return folder


def _copy_store(stage: Stage, folder: Path) -> None:
    """A store that cannot be read is among the violations already."""
    with suppress(OSError, sqlite3.Error):
        url = parse_url(stage.database_url)
        if stage.postgres is None:
            with closing(sqlite3.connect(str(url.database))) as db:
                db.execute("VACUUM INTO ?", [str(folder / "paizhuo.db")])
        else:
            place = [f"--host={url.host}", f"--port={url.port}", f"--username={url.username}", str(url.database)]
            command = [str(find_postgres() / "pg_dump"), f"--file={folder / 'paizhuo.sql'}", *place]
            subprocess.run(command, env={"PGPASSWORD": str(url.password)}, check=False)
