"""What the commands that operate a running cluster share: reaching its API, and printing."""

import asyncio
import json
import ssl
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import psutil
import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cluster.settings import load_settings
from deploy.client import Client, Refused
from deploy.errors import CommandError
from deploy.launch.data_folder import read_admin_token, read_run
from engine.game import Json

UrlOption = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="Any gateway, with an operator's token in PAIZHUO_ADMIN_TOKEN."),
]

_TIMEOUT_S = 15


class OperatorsApi:
    """Of the gateway at `url`, or else of the cluster that `paizhuo up` runs on the data folder."""

    def __init__(self, url: str | None, data: Path | None, config: Path | None) -> None:
        settings, tls = load_settings(config, data=data), None
        token = settings.admin_token
        if url is None:
            url, tls = _url_on_this_machine(settings.data), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            # The certificate names the public address, and this request does not leave the machine.
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        elif not _is_web_address(url):
            raise CommandError("--url must look like http://host:8080 or https://host")
        # A folder's token goes to another address only if both were named.
        if token is None and (tls is not None or data is not None):
            token = read_admin_token(settings.data)
        if token is None or not (token.isascii() and token.isprintable()):
            raise CommandError("Give an operator's token in PAIZHUO_ADMIN_TOKEN")
        self._client = Client(url.rstrip("/").removesuffix("/admin"), token, patience_s=_TIMEOUT_S, tls=tls)

    def get(self, path: str) -> Json:
        return self._call("GET", path, None)

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._call("POST", path, body)

    def _call(self, method: str, path: str, body: Json | None) -> Json:
        try:
            return asyncio.run(self._client.request(method, f"/admin{path}", body))
        except Refused as refusal:
            raise CommandError(str(refusal).partition(": ")[2]) from None
        except (TimeoutError, KeyError, TypeError):
            doubt = "" if method == "GET" else ". It may have taken effect: see the audit log before you repeat it"
            why = "no gateway is there, its certificate is not trusted, or its database is away"
            raise CommandError(f"No answer from {self._client.url}: {why}{doubt}") from None


def print_json(answer: Json) -> None:
    print(json.dumps(answer))


def print_line(line: str, style: str = "") -> None:
    Console().print(Text(line, style), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that ends in `>` is aligned right. Cells are never read as markup, nor cut short."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(
            heading.removesuffix(">"), justify="right" if heading.endswith(">") else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text("-" if cell is None else str(cell)) for cell in row))
    console = Console()
    console.print()
    (console if console.is_terminal else Console(width=400)).print(table)


def local_time(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M:%S")


def _url_on_this_machine(data: Path) -> str:
    run = read_run(data)
    if run is None or run["url"] is None or not psutil.pid_exists(run["launcher"]):
        raise CommandError(f"No cluster runs on {data.resolve()}: name its folder with --data, or a gateway with --url")
    return run["url"]


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not parts.username
    except ValueError:
        return False
