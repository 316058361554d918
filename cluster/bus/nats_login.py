"""Logging in to NATS: the settings as nats-py's options, and a server's refusal as the setting to change.

No message here quotes a value or a path, since an operator may have put a secret where its file belongs.
"""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nats.aio.client import RawCredentials
from nats.errors import SecureConnWantedError

from cluster.bus.nats_urls import NatsUrl
from cluster.settings import Settings, SettingsError

_CREDENTIALS = ("nats_password", "nats_token", "nats_nkey", "nats_creds")
"""At most one of these may be set. A client certificate can go with any of them, or stand alone."""

_USER_SEED = re.compile(r"\b(SUA[A-Z2-7]{55})\b")
_USER_JWT = re.compile(r"BEGIN NATS USER JWT-+\s+([\w-]+\.[\w-]+\.[\w-]+)")
_CERTIFICATE_ALERT = re.compile(r"ALERT_(\w*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)")


@dataclass(frozen=True)
class Login:
    options: dict[str, Any] = field(repr=False)
    """For nats-py's `connect`."""
    wants_tls: bool
    if_refused: str
    """What to tell the operator if the server refuses these credentials."""

    def explain(self, error: Exception, *, greeted: bool) -> SettingsError | None:
        """The setting behind a failure to connect. None if the server may just be away."""
        if isinstance(error, SecureConnWantedError):
            names = "nats_ca, nats_cert and nats_urls"
            return SettingsError(f"Settings {names}: they ask for TLS, which NATS does not offer")
        if isinstance(error, ssl.SSLCertVerificationError):
            why = error.verify_message
            return SettingsError(f"Setting nats_ca: NATS has a certificate that is not trusted: {why}")
        # A server hangs up on a certificate that it dislikes, and the reset often overtakes the alert that says so.
        hung_up_in_tls = greeted and self.wants_tls and isinstance(error, ConnectionError)
        if hung_up_in_tls or (isinstance(error, ssl.SSLError) and _CERTIFICATE_ALERT.search(str(error))):
            return SettingsError("Settings nats_cert and nats_key: NATS wants a client certificate that it trusts")
        if isinstance(error, ssl.SSLError) and self.options["tls_handshake_first"] and "WRONG_VERSION" in str(error):
            return SettingsError("Setting nats_tls_first: NATS does not begin with the TLS handshake")
        return SettingsError(self.if_refused) if "Authorization Violation" in str(error) else None


def has_credentials(settings: Settings) -> bool:
    """Whether there is some way to log in to every server."""
    if settings.nats_cert or any(getattr(settings, name) for name in _CREDENTIALS):
        return True
    return bool(settings.nats_urls) and all(server.user for server in settings.nats_servers)


def read_login(settings: Settings, server: NatsUrl) -> Login:
    """Reads the files each time, so that a renewed one is used from the next connection on."""
    if len(given := [name for name in _CREDENTIALS if getattr(settings, name)]) > 1:
        raise SettingsError(f"Settings {' and '.join(given)}: give only one way to log in to NATS")
    credentials, if_refused = _credentials(settings, server)
    context = _tls(settings)
    options = {**credentials, "tls": context, "tls_handshake_first": settings.nats_tls_first}
    return Login(options, server.tls or context is not None, if_refused)


def _credentials(settings: Settings, server: NatsUrl) -> tuple[dict[str, Any], str]:
    """Those in a server's URL come before the settings."""
    if server.password:
        refused = f"Setting nats_urls: {server} refuses the user and password in its URL"
        return {"user": server.user, "password": server.password}, refused
    # `nats://paizhuo@host` beside `nats_password` names the user, and is not a token.
    if server.user and not (settings.nats_password and server.user == settings.nats_user):
        return {"token": server.user}, f"Setting nats_urls: {server} refuses the token in its URL"
    if settings.nats_token:
        return {"token": settings.nats_token}, "Setting nats_token: NATS refuses it"
    if settings.nats_nkey:
        [seed] = _find_in_file("nats_nkey", settings.nats_nkey, "a user's NKey seed", _USER_SEED)
        return {"nkeys_seed_str": seed}, "Setting nats_nkey: NATS refuses it"
    if settings.nats_creds:
        # Given the path, nats-py would loop for ever on a file without a JWT, and misread Windows line ends.
        jwt, seed = _find_in_file("nats_creds", settings.nats_creds, "a user's JWT and seed", _USER_JWT, _USER_SEED)
        creds = RawCredentials(f"-----BEGIN NATS USER JWT-----\n{jwt}\n-----BEGIN USER NKEY SEED-----\n{seed}\n")
        return {"user_credentials": creds}, "Setting nats_creds: NATS refuses it"
    if settings.nats_cert and not settings.nats_password:
        return {}, "Setting nats_cert: NATS does not accept it as a login"
    refused = "Settings nats_user and nats_password: NATS refuses them"
    return {"user": settings.nats_user, "password": settings.nats_password or ""}, refused


def _find_in_file(setting: str, path: Path, expected: str, *patterns: re.Pattern[str]) -> list[str]:
    try:
        text = path.read_text(encoding="ascii", errors="replace")
    except OSError as error:
        raise SettingsError(f"Setting {setting}: {error.strerror}") from None
    found = [match[1] for pattern in patterns if (match := pattern.search(text))]
    if len(found) < len(patterns):
        raise SettingsError(f"Setting {setting}: not a file with {expected}")
    return found


def _tls(settings: Settings) -> ssl.SSLContext | None:
    """With None, nats-py still uses TLS if the URL or the server asks for it, and trusts the system's authorities."""
    if (settings.nats_cert is None) != (settings.nats_key is None):
        raise SettingsError("Settings nats_cert and nats_key: give both or neither")
    if settings.nats_ca is None and settings.nats_cert is None:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.nats_ca)
    except OSError as error:
        reason = "not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"Setting nats_ca: {reason}") from None
    try:
        if settings.nats_cert is not None:
            context.load_cert_chain(settings.nats_cert, settings.nats_key, password="")
    except OSError as error:
        reason = "not a PEM certificate and its unencrypted key" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingsError(f"Settings nats_cert and nats_key: {reason}") from None
    return context
