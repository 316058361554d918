"""`paizhuo verify` as a player runs it."""

import json
import subprocess

from tests.engine.test_verify import fair
from tests.support.real_cluster import PAIZHUO


def run(*files, piped=b""):
    ended = subprocess.run([*PAIZHUO, "verify", *map(str, files)], input=piped, capture_output=True)
    return ended.returncode, ended.stdout.decode().splitlines(), ended.stderr.decode()


def test_it_reads_matches_and_records_however_they_were_saved(tmp_path):
    match = fair("paohuzi")
    (tmp_path / "match.json").write_text(json.dumps(match, indent=2, ensure_ascii=False), "utf-16", newline="\r\n")
    (tmp_path / "hands.jsonl").write_text("\n".join(map(json.dumps, match["hands"])), "utf-8-sig")

    status, lines, errors = run(
        tmp_path / "match.json", tmp_path / "hands.jsonl", "-", piped=json.dumps(match).encode()
    )
    assert (status, errors, [line[:2] for line in lines]) == (0, "", ["ok"] * 10)
    assert lines[0] == "ok      hand 1: commitment, first dealer and deal, moves and result"


def test_a_mismatch_or_a_broken_line_fails_and_the_rest_is_still_checked():
    first, second = fair("paohuzi")["hands"]
    lines = [json.dumps({**first, "commitment": "0" * 64}), json.dumps(first)[:300], json.dumps(second)]

    status, answers, _ = run(piped="\n".join(lines).encode())
    assert (status, answers[0]) == (1, "FAILED  hand 1 (line 1): the commitment is not the SHA-256 of the seed")
    assert answers[1].startswith("FAILED  record (line 2): Not valid JSON") and answers[2].startswith("ok      hand 2")


def test_nothing_to_verify_is_no_success(tmp_path):
    assert run() == (1, [], "paizhuo verify: standard input has no records\n")
    status, _, errors = run(tmp_path / "missing.json")
    assert status == 1 and "No such file" in errors
