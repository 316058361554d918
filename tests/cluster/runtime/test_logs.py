import json
import logging

from cluster.runtime.logs import JsonFormatter, SharedFileHandler


def logger_on(path, role="actor", **options):
    logger = logging.Logger("rooms")
    handler = SharedFileHandler(path, **options)
    handler.setFormatter(JsonFormatter(role))
    logger.addHandler(handler)
    return logger


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_extras_and_tracebacks_become_fields_of_one_line(tmp_path):
    logger = logger_on(tmp_path / "log")
    try:
        raise ValueError("a rule broke")
    except ValueError:
        logger.exception("Flagged %s", '阿强\n{"level": "forged"}', extra={"room": "483920", "shard": 3})
    [line] = lines_of(tmp_path / "log")
    assert (line["level"], line["role"], line["room"], line["shard"]) == ("error", "actor", "483920", 3)
    assert line["message"] == 'Flagged 阿强\n{"level": "forged"}'
    assert line["traceback"].endswith("ValueError: a rule broke")


def test_text_that_is_not_unicode_is_still_logged(tmp_path):
    logger_on(tmp_path / "log").warning("name %s", "\ud800")
    assert lines_of(tmp_path / "log")[0]["message"] == "name \\ud800"


def test_writers_that_share_a_file_keep_it_bounded_and_lose_no_recent_line(tmp_path):
    loggers = [logger_on(tmp_path / "log", role, most_bytes=2000) for role in ("one", "two")]
    for number in range(200):
        loggers[number % 2].info("%d", number)
    files = sorted(tmp_path.iterdir(), reverse=True)
    assert sum(path.stat().st_size for path in files) < 4400
    kept = [int(line["message"]) for path in files for line in lines_of(path)]
    assert len(kept) > 10
    assert kept == list(range(200 - len(kept), 200))
