"""Finding nats-server, whose makers publish no wheel, and running it with credentials."""

import json
import os
import platform
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from cluster.settings import Settings, load_settings
from deploy.errors import CommandError
from deploy.launch.child_process import ChildProcess
from deploy.launch.ports import LOOPBACK, free_port

_PROGRAM = "nats-server"
_SYSTEM_FOLDER = "/usr/sbin"
"""Where Debian installs it. That is on no ordinary user's PATH."""
_DOWNLOAD_TIMEOUT_S = 120


def find_nats_server(setting: str | None = None, say: Callable[[str], None] = lambda _: None) -> str:
    """From the setting, then PATH, then the distribution's own package, unpacked into a cache without root."""
    if setting is not None:
        if found := shutil.which(setting):
            return found
        raise CommandError(f"Setting nats_server: there is no nats-server program at {setting}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paizhuo" / platform.machine()
    if found := shutil.which(_PROGRAM, path=os.pathsep.join([*os.get_exec_path(), _SYSTEM_FOLDER, str(cache)])):
        return found
    reason = ""
    if shutil.which("apt-get") and shutil.which("dpkg-deb"):
        say("Fetching nats-server with apt-get download")
        try:
            return str(_unpack_into(cache))
        except (OSError, subprocess.SubprocessError):
            reason = ", and apt-get could not download it"
    raise CommandError(
        f"nats-server is not on PATH{reason}: install it (apt-get install nats-server, or brew install nats-server) "
        "or set PAIZHUO_NATS_SERVER"
    )


def with_own_nats(settings: Settings) -> Settings:
    """For a server that `nats_part` starts. Credentials and TLS meant for other servers would only lock us out."""
    unused = dict.fromkeys(("nats_token", "nats_nkey", "nats_creds", "nats_ca", "nats_cert", "nats_key"))
    own = {"nats_urls": [f"nats://{LOOPBACK}:{free_port()}"], "nats_password": secrets.token_hex(32)}
    return settings.model_copy(update={**unused, **own, "nats_tls_first": False})


def nats_part(program: str, settings: Settings, scratch: Path) -> ChildProcess:
    """The password goes into a private file, because anyone can read a command line."""
    config, port = scratch / "nats.conf", settings.nats_servers[0].port
    authorization = {"user": settings.nats_user, "password": settings.nats_password, "timeout": 10}
    config.write_text(json.dumps({"listen": f"{LOOPBACK}:{port}", "authorization": authorization}, indent=2))
    # It shares its cores with the rooms. One thread that collects seldom is enough, and spins and copies less.
    environment = {"GOMAXPROCS": "1", "GOGC": "400", **os.environ}
    return ChildProcess("nats", _PROGRAM, [program, "--config", str(config)], environment, announces=False)


def _unpack_into(cache: Path) -> Path:
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        work = Path(folder)

        def run(*command: str) -> None:
            subprocess.run(command, cwd=work, check=True, capture_output=True, timeout=_DOWNLOAD_TIMEOUT_S)

        try:
            run("apt-get", "download", _PROGRAM)
        except subprocess.CalledProcessError:
            # The system's package lists are missing or old. Fetching a private copy needs no root.
            (work / "lists" / "partial").mkdir(parents=True)
            private = ("-o", f"Dir::State::Lists={work / 'lists'}", "-o", f"Dir::Cache={work}")
            run("apt-get", *private, "update")
            run("apt-get", *private, "download", _PROGRAM)
        for package in work.glob("*.deb"):
            run("dpkg-deb", "--extract", package.name, "files")
        for program in work.glob(f"files/**/*bin/{_PROGRAM}"):
            return program.replace(cache / _PROGRAM)
    raise FileNotFoundError(_PROGRAM)


if __name__ == "__main__":
    try:
        print(find_nats_server(load_settings().nats_server, print))
    except CommandError as error:
        raise SystemExit(str(error)) from None
