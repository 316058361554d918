"""A real PostgreSQL for a test or a drill, which is gone afterwards."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from deploy.errors import CommandError
from deploy.launch.linux import end_with_parent
from deploy.launch.ports import LOOPBACK, free_port

_PATIENCE_S = 60


def find_postgres() -> Path:
    """The folder of the server's programs. Debian keeps them off PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    if initdb := shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *map(str, installed)])):
        return Path(initdb).resolve().parent
    raise CommandError("PostgreSQL is not installed: apt-get install postgresql, or brew install postgresql")


class Postgres:
    """`with Postgres() as server: url = server.fresh_database()`.

    With `tls` it refuses plain connections, and its URLs verify its certificate. `settings` are the server's own.
    """

    def __init__(self, *, tls: bool = False, host: str = LOOPBACK, **settings: object) -> None:
        self.host, self.port = host, free_port()
        self._programs = find_postgres()
        self._tls = tls
        self._settings = {"max_connections": 300, "shared_buffers": "64MB", **settings}
        self._password = secrets.token_hex(16)
        self._databases = 0
        self._server: subprocess.Popen[bytes] | None = None
        # The server ends with the thread that started it, whichever thread calls `start`.
        self._parent = ThreadPoolExecutor(1, "postgres-parent")
        self._folder = Path(tempfile.mkdtemp(prefix="paizhuo-postgres-"))
        self._as_owner: dict[str, Any] = {"cwd": self._folder}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as_owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self) -> Self:
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(crash=True)
        self._parent.shutdown()
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def pid(self) -> int | None:
        return self._server.pid if self._server else None

    @property
    def certificate(self) -> Path:
        return self._folder / "server.crt"

    def processes(self) -> list[psutil.Process]:
        if self.pid is None:
            return []
        server = psutil.Process(self.pid)
        return [server, *server.children()]

    def url(self, database: str) -> str:
        verified = f"?sslmode=verify-full&sslrootcert={self.certificate}" if self._tls else ""
        return f"postgresql://paizhuo:{self._password}@{self.host}:{self.port}/{database}{verified}"

    def fresh_database(self) -> str:
        """The URL of a new database with no tables."""
        self._databases += 1
        name = f"paizhuo_{self._databases}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self) -> None:
        """Returns once it answers, on the same port and with the same data as before."""
        if self._server is not None:
            return
        settings = {"listen_addresses": self.host, "port": self.port, "unix_socket_directories": "", **self._settings}
        if self._tls:
            settings |= {"ssl": "on", "ssl_cert_file": self.certificate, "ssl_key_file": self._folder / "server.key"}
        command = [str(self._programs / "postgres"), "-D", "data", *(f"--{key}={to}" for key, to in settings.items())]
        log = self._folder / "server.log"
        with log.open("wb") as output:
            options = {"stdout": output, "stderr": output, "start_new_session": True, **self._as_owner}
            self._server = server = self._parent.submit(
                lambda: subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=end_with_parent, **options)
            ).result()
        deadline = time.monotonic() + _PATIENCE_S
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres"), connect_timeout=2):
                return
            time.sleep(0.02)
        self.stop(crash=True)
        raise CommandError(f"PostgreSQL did not start: {' '.join(log.read_text(errors='replace').splitlines()[-3:])}")

    def stop(self, *, crash: bool = False) -> None:
        """Open connections are cut. After a `crash` the next start recovers from the write-ahead log."""
        if self._server is None:
            return
        with suppress(psutil.Error):
            for process in self.processes():
                with suppress(psutil.Error):
                    process.resume()
        self._server.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self._server.wait(_PATIENCE_S)
        self._server = None

    def _create(self) -> None:
        # Only the folder's owner can reach it.
        password_file = self._folder / "password"
        password_file.write_text(self._password)
        password_file.chmod(0o644)
        self._run(
            f"{self._programs / 'initdb'}",
            "--pgdata=data --username=paizhuo --pwfile=password --encoding=UTF8 --locale=C --no-sync",
        )
        access = f"{'hostssl' if self._tls else 'host'} all all all scram-sha-256\n"
        (self._folder / "data" / "pg_hba.conf").write_text(access)
        if self._tls:
            self._run(
                "openssl",
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 30 -keyout server.key "
                f"-out server.crt -subj /CN={self.host} -addext subjectAltName=IP:{self.host}",
            )

    def _run(self, program: str, arguments: str) -> None:
        try:
            subprocess.run([program, *arguments.split()], check=True, capture_output=True, text=True, **self._as_owner)
        except subprocess.CalledProcessError as error:
            raise CommandError(f"{program} failed: {error.stderr.strip()}") from None
        except OSError as error:
            raise CommandError(f"Cannot run {program}: {error.strerror}") from None
