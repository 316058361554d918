"""What every way of starting checks and does first."""

import resource
import ssl
from contextlib import closing, suppress
from pathlib import Path

from cluster.settings import Settings, SettingsError
from deploy.launch.ports import split_address

_ENOUGH_OPEN_FILES = 2**20
_MIGRATION_ATTEMPTS = 3


def check_certificates(settings: Settings) -> None:
    if (settings.tls_cert is None) != (settings.tls_key is None):
        raise SettingsError("Settings tls_cert and tls_key: give both or neither")
    try:
        if settings.tls_cert is not None:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        reason = "not a PEM certificate and its unencrypted key" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"Settings tls_cert and tls_key: {reason}") from None
    try:
        if settings.nats_ca is not None:
            ssl.create_default_context(cafile=settings.nats_ca)
    except OSError as error:
        reason = "not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"Setting nats_ca: {reason}") from None


def check_joinable(settings: Settings, command: str) -> None:
    """For a role on one machine of many. Names all that is missing at once."""
    from cluster.store.database import parse_url

    if settings.database and parse_url(settings.database).get_backend_name() == "sqlite":
        raise SettingsError(f"`paizhuo {command}` needs PostgreSQL: an SQLite store cannot be shared between machines")
    needed = ["database", "nats_urls", "nats_password", "admin_token" if command == "gateway" else "ray_token"]
    if missing := [name for name in needed if not getattr(settings, name)]:
        names = ", ".join(f"PAIZHUO_{name.upper()}" for name in missing)
        why = " (a PostgreSQL URL; SQLite cannot be shared between machines)" if "database" in missing else ""
        raise SettingsError(f"`paizhuo {command}` needs {names.replace('_DATABASE', '_DATABASE' + why)}")
    for url in settings.nats_urls:
        scheme, _, address = url.rpartition("://")
        try:
            split_address(address, 4222)
        except ValueError:
            scheme = ""
        if scheme not in ("nats", "tls"):
            raise SettingsError("Setting nats_urls: not a list like nats://one:4222,nats://two:4222")
    check_certificates(settings)


def allow_many_sockets() -> None:
    """Ray holds several for each actor, and the usual soft limit is 1,024. Children inherit the new one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _ENOUGH_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def migrate_store(url: str) -> Path | None:
    """Returns the writers' lock of an SQLite store."""
    # Imported late: `paizhuo up` does this while Ray starts.
    from cluster.store.database import Database, StoreUnavailable, writer_lock_path
    from cluster.store.migrate import migrate

    with closing(Database(url)) as database:
        # Roles that start together queue for the migration, and the wait for a lock is limited.
        for attempts_left in reversed(range(_MIGRATION_ATTEMPTS)):
            try:
                with database.writing() as db:
                    migrate(db)
                break
            except StoreUnavailable:
                if not attempts_left:
                    raise
    return writer_lock_path(database.url) if database.is_sqlite else None


async def check_nats_login(settings: Settings) -> None:
    """The bus retries for ever, which suits a server that is away, but would hide a wrong password or certificate."""
    from nats.aio.client import Client
    from nats.errors import Error as NatsError

    refusals: list[str] = []

    async def note(error: Exception) -> None:
        if isinstance(error, ssl.SSLCertVerificationError):
            refusals.append(f"Setting nats_ca: NATS has a certificate that is not trusted: {error.verify_message}")
        elif "authorization" in str(error).lower():
            refusals.append("Settings nats_user and nats_password: NATS refuses them")

    client = Client()
    try:
        await client.connect(
            servers=settings.nats_urls,
            user=settings.nats_user,
            password=settings.nats_password,
            tls=ssl.create_default_context(cafile=settings.nats_ca) if settings.nats_ca else None,
            connect_timeout=1,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            error_cb=note,
        )
    except (NatsError, OSError):
        if refusals:
            raise SettingsError(refusals[0]) from None
    else:
        await client.close()
