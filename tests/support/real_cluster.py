"""Helpers for tests on real processes."""

import asyncio
import inspect
import os
import subprocess
import sys
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).parents[2]
PAIZHUO = [sys.executable, "-P", "-m", "deploy"]


def environment_with(**settings):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PAIZHUO_")}
    return inherited | {f"PAIZHUO_{name.upper()}": str(value) for name, value in settings.items()}


def refusal_of(*arguments, environment=None, **settings):
    """The one line that the command prints on stderr as it fails."""
    ended = subprocess.run(
        [*PAIZHUO, *map(str, arguments)],
        env=environment_with(**settings) | (environment or {}),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ended.returncode == 1, ended.stderr
    [line] = ended.stderr.splitlines()
    assert line.startswith("paizhuo: ")
    return line


async def eventually(condition, timeout_s=180):
    """The first true value of `condition`, which may be async."""
    async with asyncio.timeout(timeout_s):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.05)


def still_running(processes):
    """Zombies do not count: burying an orphan is up to the machine's first process."""
    running = []
    for process in processes:
        try:
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
        except psutil.NoSuchProcess:
            continue
    return running


def recording_contacts(log):
    """Put before a command, to record whom it and all its descendants contact."""
    return [sys.executable, "-I", str(CHECKOUT / "tests/support/record_contacts.py"), str(log)]


def recorded_contacts(log):
    """The thread, host and port of each call."""
    calls = [line.split() for line in log.read_text().splitlines(keepends=True) if line.endswith("\n")]
    return [(thread, host.removeprefix("::ffff:"), int(port)) for thread, host, port in calls]


def contacted(log):
    calls = recorded_contacts(log)
    # Guards against a record of the first process alone.
    assert len({thread for thread, _, _ in calls}) > 5
    assert 53 not in {port for _, _, port in calls}
    return {host for _, host, _ in calls} - {"-"}


def make_certificate(folder, *names):
    """A self-signed certificate for names like `IP:127.0.0.1` or `DNS:nats`, and its key."""
    folder.mkdir(exist_ok=True)
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=paizhuo-test"
    files = ["-keyout", key, "-out", certificate, "-addext", f"subjectAltName={','.join(names)}"]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    return certificate, key
