import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from deploy.commands.judge import judge
from deploy.commands.support.records import read_records
from tests.engine.answers import differences, read_cases
from tests.engine.test_verify import fair

CASES = [{**case, "name": '捉老麻子 "{[\\ \u2028'} for case in read_cases("laomazi") if case["moves"]][:3]
LINES = [json.dumps(case, ensure_ascii=False) for case in CASES]
PRETTY = [json.dumps(case, ensure_ascii=False, indent=2) for case in CASES]
JSON_LINES = "\n".join(LINES) + "\n"
SCRIPT = """
import sys, typer
from deploy.commands.judge import judge
try:
    typer.run(judge)
finally:
    print(sorted({"ray", "cluster", "actors", "gateway"} & set(sys.modules)), file=sys.stderr)
"""


def run(*args, stdin=b""):
    app = typer.Typer()
    app.command()(judge)
    return CliRunner().invoke(app, [str(arg) for arg in args], input=stdin, catch_exceptions=False)


def answers_to(data):
    outcome = run(stdin=data if isinstance(data, bytes) else data.encode())
    assert outcome.exit_code == 0
    return [json.loads(line) for line in outcome.stdout_bytes.splitlines()]


def assert_right(answers, cases=CASES):
    assert [differences(case["expect"], answer) for case, answer in zip(cases, answers, strict=True)] == [
        [] for _ in cases
    ]


SAVED_FORMS = {
    "json lines": JSON_LINES.encode(),
    "no last newline": JSON_LINES.rstrip().encode(),
    "crlf": JSON_LINES.replace("\n", "\r\n").encode(),
    "cr": JSON_LINES.replace("\n", "\r").encode(),
    "ctrl-z": JSON_LINES.encode() + b"\x1a",
    "blank lines and padding": ("\n \n" + JSON_LINES.replace("\n", " \t\n\n  ")).encode(),
    "joined files with marks": b"".join(f"{line}\n".encode("utf-8-sig") for line in LINES),
    "joined without newlines": "".join(LINES).encode(),
    "gbk": JSON_LINES.encode("gbk", "ignore"),
    "pretty": "\n".join(PRETTY).encode(),
    "pretty joined without newlines": "".join(PRETTY).encode(),
    "pretty without indent": "\n".join(json.dumps(case, indent=0) for case in CASES).encode(),
    "wrapped by hand": JSON_LINES.replace(' "deal"', '\n "deal"').encode(),
    "mixed": "\n".join([LINES[0], PRETTY[1], LINES[2]]).encode(),
    "array": json.dumps(CASES).encode(),
    "pretty array": json.dumps(CASES, indent="\t").encode(),
    "array of lines": ("[\n" + ",\n".join(LINES) + "\n]").encode(),
    **{
        f"{encoding}{mark and ' with a mark'}": (mark + JSON_LINES.replace("\n", "\r\n")).encode(encoding)
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for mark in ("", "\ufeff")
    },
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_records_are_read_however_they_were_saved(form):
    assert_right(answers_to(SAVED_FORMS[form]))


@pytest.mark.parametrize("form", ["crlf", "utf-16-le with a mark", "utf-32-be"])
def test_bytes_may_arrive_one_at_a_time(form):
    class Trickle(io.BytesIO):
        def read1(self, size):
            return self.read(1)

    entries = list(read_records(Trickle(SAVED_FORMS[form])))
    assert [(entry.line, entry.record) for entry in entries] == list(enumerate(CASES, 1))


BROKEN_LINES = {
    "words": b"not json",
    "open brace": b"{",
    "open bracket": b"[",
    "closer": b"}",
    "cut in a string": b'{"game": "laom',
    "cut after a key": b'{"game":',
    "cut in a list": b'{"game": "laomazi", "moves": [',
    "cut after a value": b'{"game": "laomazi"',
    "trailing text": LINES[0].encode() + b" oops",
    "trailing comma": LINES[0].encode() + b",",
    "comma before the closer": LINES[0].encode()[:-1] + b",}",
    "numbers": b"1 2 3",
    "list": b"[1, 2, 3]",
    "empty list": b"[]",
    "null": b"null",
    "nul": b"oops\0\0\0\0",
    "bad utf-8": b"\xff\xc0\x80",
    "lone surrogate": b'{"game": "laomazi", "options": {"\\ud800": 1}}',
    "deep": b"[" * 100_000 + b"]" * 100_000,
    "huge number": b'{"game": ' + b"9" * 10_000 + b"}",
    "many quotes": b'"' + b'\\"' * 100_000,
}


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize("broken", BROKEN_LINES)
def test_a_broken_line_gets_one_error_and_the_judge_goes_on(broken, place):
    lines = [line.encode() for line in LINES]
    lines.insert(place, BROKEN_LINES[broken])
    answers = answers_to(b"\n".join(lines))
    assert answers.pop(place)["error"].startswith(f"line {place + 1}: ")
    assert_right(answers)


def test_a_file_that_is_not_text_gets_an_error():
    (answer,) = answers_to(b"\0\0\0\0\x89PNG")
    assert answer["error"].startswith("line 1: Not valid JSON")


def test_broken_lines_in_a_row_each_get_an_error():
    answers = answers_to('{"moves": [\noops\n{\n' + JSON_LINES)
    assert [answer["error"][:7] for answer in answers[:3]] == ["line 1:", "line 2:", "line 3:"]
    assert_right(answers[3:])


@pytest.mark.parametrize(
    ("old", "new"),
    [('"game":', '"game"'), ('"laomazi"', '"laomazi'), ('"deal": {', '"deal":'), ('"moves": [', '"moves": [[')],
)
def test_a_broken_pretty_record_gets_one_error(old, new):
    first, broken, last = answers_to("\n".join([PRETTY[0], PRETTY[1].replace(old, new), PRETTY[2]]))
    assert broken["code"] == "bad_json"
    assert_right([first, last], [CASES[0], CASES[2]])


def test_the_error_names_the_line_within_a_pretty_record():
    (answer,) = answers_to('\n{\n  "game": "laomazi",\n\n  "deal" {}\n}\n')
    assert answer["error"].startswith("line 5: Not valid JSON at column 10")


def test_a_pretty_record_that_is_cut_short_does_not_lose_the_next():
    kept = PRETTY[0].split("\n")[:5]
    broken, *others = answers_to("\n".join([*kept, PRETTY[1], LINES[2]]))
    assert broken["error"] == f"line 5: Not valid JSON at column {len(kept[-1]) + 1}: it ends before the record does"
    assert_right(others, CASES[1:])


def test_a_broken_array_names_the_broken_line():
    answers = answers_to(f"[\n  {LINES[0]},\n  {LINES[1].replace(':', '', 1)},\n  {LINES[2]}\n]\n")
    assert [answer["error"][:22] for answer in answers] == ["line 3: Not valid JSON"]


def test_a_record_may_span_many_reads():
    assert_right(answers_to(json.dumps(CASES * 60, indent=8)), CASES * 60)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_match_gets_one_answer_for_each_hand(indent):
    match = fair("paohuzi")
    answers = answers_to(json.dumps(match, indent=indent))
    assert len(answers) == 2
    assert answers == [{"legal": [], "result": hand["result"]} for hand in match["hands"]]


def test_an_error_in_a_match_names_its_hand():
    answers = answers_to(json.dumps({"game": "laomazi", "hands": [CASES[0], {"game": "laomazi"}, CASES[2]]}))
    assert answers.pop(1)["error"].startswith("line 1: hand 2: `deal` must be")
    assert_right(answers, [CASES[0], CASES[2]])


@pytest.mark.parametrize(("hands", "code"), [([], "bad_record"), (8, "bad_deal"), ([["3H"], ["4H"]], "bad_deal")])
def test_hands_that_are_no_records_get_one_error(hands, code):
    assert [answer["code"] for answer in answers_to(json.dumps({"game": "laomazi", "hands": hands}))] == [code]


def test_no_input_gets_no_answer():
    assert answers_to("") == answers_to("\ufeff\r\n") == []


def test_files_and_standard_input_are_read_in_order(tmp_path):
    first, last = tmp_path / "第一.jsonl", tmp_path / "last one.json"
    first.write_bytes(LINES[0].encode())
    last.write_bytes(f"{PRETTY[2]}\n{{}}".encode("utf-16"))
    outcome = run(first, "-", last, stdin=LINES[1].encode())
    *answers, error = map(json.loads, outcome.stdout_bytes.splitlines())
    assert_right(answers)
    assert error["error"].startswith(f"{last}, line ")


@pytest.mark.parametrize(("name", "cause"), [("missing.jsonl", "No such file"), (".", "Is a directory")])
def test_an_unreadable_file_gets_one_line_and_the_rest_are_judged(tmp_path, name, cause):
    outcome = run(tmp_path / name, "-", stdin=JSON_LINES.encode())
    assert outcome.exit_code == 1
    (complaint,) = outcome.stderr.splitlines()
    assert str(tmp_path / name) in complaint
    assert cause in complaint
    assert_right([json.loads(line) for line in outcome.stdout_bytes.splitlines()])


def test_a_pipe_gets_each_answer_before_it_sends_more_and_no_cluster_is_imported():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[3], **pipes) as process:

        def ask(text):
            process.stdin.write(f"{text}\n".encode())
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert "error" in ask("1")
        first = ask(LINES[0])
        assert "error" in ask('{"game": "laomazi"')
        assert_right([first, ask(PRETTY[1]), ask(LINES[2])])
        assert process.communicate() == (b"", b"[]\n")
    assert process.returncode == 0
