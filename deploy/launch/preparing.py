"""What every way of starting checks and does first."""

import ssl
from contextlib import closing, suppress
from pathlib import Path

from cluster.bus.nats_connection import NatsConnection
from cluster.settings import Settings, SettingsError
from deploy.launch.ports import split_address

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
    from cluster.store.db.database import parse_url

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


def migrate_store(url: str) -> Path | None:
    """Returns the writers' lock of an SQLite store."""
    # Imported late: `paizhuo up` does this while Ray starts.
    from cluster.store.db.database import Database, StoreUnavailable, writer_lock_path
    from cluster.store.db.migrate import migrate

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
    for url in settings.nats_urls:
        with suppress(OSError):
            connection = await NatsConnection.open(url, settings, "login check", {})
            await connection.close()
            break
