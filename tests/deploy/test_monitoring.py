"""The alert rules and the Grafana board, held against promtool, a real /metrics and the docs."""

import json
import re
import shutil
import subprocess

import yaml

from tests.support.local_cluster import LocalCluster
from tests.support.operating import fetch, scrape
from tests.support.real_cluster import CHECKOUT

FOLDER = CHECKOUT / "deploy" / "monitoring"
[RULES] = (group["rules"] for group in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"])
BOARD = [
    target["expr"]
    for panel in json.loads((FOLDER / "grafana.json").read_text())["panels"]
    for target in panel["targets"]
]


def promtool(*arguments, **how):
    ended = subprocess.run(["promtool", *map(str, arguments)], capture_output=True, timeout=120, **how)
    assert ended.returncode == 0, (ended.stdout + ended.stderr).decode()


def test_promtool_accepts_the_configuration_and_the_boards_queries(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "monitoring")
    (folder / "scrape-token").write_text("secret")
    promtool("check", "config", folder / "prometheus.yml")
    queries = [{"record": f"q{n}", "expr": query.replace("$__rate_interval", "1m")} for n, query in enumerate(BOARD)]
    (folder / "board.yml").write_text(yaml.safe_dump({"groups": [{"name": "board", "rules": queries}]}))
    promtool("check", "rules", "--lint=none", folder / "board.yml")


def test_each_alert_fires_only_when_it_should_and_is_in_the_runbook():
    promtool("test", "rules", FOLDER / "alerts.test.yml")
    alerts = {rule["alert"] for rule in RULES}
    assert set(re.findall(r"alertname: (\w+)", (FOLDER / "alerts.test.yml").read_text())) == alerts
    assert set(re.findall(r"\bPaizhuo[A-Z]\w+", (CHECKOUT / "docs" / "runbook.md").read_text())) == alerts


async def test_every_query_names_series_that_a_gateway_serves_and_the_manual_lists(tmp_path):
    async with LocalCluster(tmp_path) as cluster:
        samples = await scrape(cluster.url, cluster.admin_token)
        _, text = await fetch(f"{cluster.url}/metrics", cluster.admin_token)
    promtool("check", "metrics", input=text)

    for query in (*BOARD, *(rule["expr"] for rule in RULES)):
        selected = re.findall(r"(paizhuo_\w+)(?:{(.*?)})?", query)
        assert selected or 'up{job="paizhuo"}' in query
        grouped_by = set(re.findall(r"by \((\w+)\)", query)) - {"instance"}
        for name, matchers in selected:
            wanted = dict(re.findall(r'(\w+)="(.*?)"', matchers)).items()
            assert any(
                s.name == name and wanted <= s.labels.items() and grouped_by <= set(s.labels) for s in samples
            ), query

    manual = (CHECKOUT / "docs" / "operating.md").read_text()
    assert [name for name in re.findall(r"# TYPE paizhuo_(\w+)", text.decode()) if f"`{name}" not in manual] == []
