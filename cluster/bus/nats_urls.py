"""The one parser of the `nats_urls` setting."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

_DEFAULT_PORT = 4222
_MALFORMED = "not a list like nats://one:4222,nats://two:4222 (percent-encode a password or token in a URL)"


@dataclass(frozen=True)
class NatsUrl:
    host: str
    port: int
    tls: bool
    user: str | None = field(repr=False)
    """Without a password, this is a token."""
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        """Without the credentials, so it is safe to log."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'tls' if self.tls else 'nats'}://{host}:{self.port}"


def parse_nats_url(text: str) -> NatsUrl:
    """Reads `[nats:// or tls://][USER:PASSWORD@ or TOKEN@]HOST[:PORT]`.

    Its `ValueError` never quotes the text, which may hold a secret.
    """
    try:
        parts = urlsplit(text if "://" in text else f"nats://{text}")
        host, port = parts.hostname or "", parts.port or _DEFAULT_PORT
        # The resolver would refuse a name such as `a..b` in the same way, but only on connecting.
        host.encode("idna")
        user = unquote(parts.username, errors="strict") if parts.username else None
        password = unquote(parts.password, errors="strict") if parts.password else None
    except ValueError:
        raise ValueError(_MALFORMED) from None
    is_one_server = host.split() == [host] and parts.path in ("", "/") and not parts.query and not parts.fragment
    # The list reaches child processes joined by commas.
    if parts.scheme not in ("nats", "tls") or not is_one_server or "," in text or (password and not user):
        raise ValueError(_MALFORMED)
    return NatsUrl(host, port, parts.scheme == "tls", user, password)
