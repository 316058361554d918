"""Who is asking, and the secrets that let them."""

import hmac
import re
import unicodedata
from base64 import b32encode, urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from cluster import refusals
from cluster.settings import Settings
from cluster.store.accounts.players import Player, hash_secret, signed_in
from engine.words import Refusal
from gateway.http.api import GATEWAY, address_of
from gateway.limits import RateLimited

_WRONG_CODES = ("room_not_found", "match_not_found", "bad_recovery_code")
_LOOKALIKES = str.maketrans("018", "OIB")


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise refusals.unauthorized()
    return token.strip()


async def player_of(request: web.Request) -> Player:
    return await request.app[GATEWAY].store.read(signed_in, hash_secret(bearer(request)))


def token_from(settings: Settings, nonce: str) -> str:
    """Only the nonce is stored with an idempotent answer. Without the admin token it gives nobody the token."""
    return urlsafe_b64encode(_derived(settings, "token", nonce)[:24]).decode()


def recovery_code_from(settings: Settings, nonce: str) -> str:
    return "-".join(re.findall("....", b32encode(_derived(settings, "recovery", nonce)[:10]).decode()))


def hash_recovery_code(typed: str) -> str:
    """The same however it is spaced, dashed or capitalised."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed).upper())
    return hash_secret(letters.translate(_LOOKALIKES))


@contextmanager
def guessing_is_limited(request: web.Request, player_id: str | None = None) -> Iterator[None]:
    """Around a look-up by a code. Only wrong ones count."""
    limits = request.app[GATEWAY].limits
    buckets = [(limits.wrong_codes_of_address, address_of(request))]
    if player_id is not None:
        buckets.append((limits.wrong_codes_of_player, player_id))
    for limit, key in buckets:
        limit.check(key)
    try:
        yield
    except Refusal as refusal:
        for limit, key in buckets if refusal.code in _WRONG_CODES else ():
            with suppress(RateLimited):
                limit.take(key)
        raise


def _derived(settings: Settings, purpose: str, nonce: str) -> bytes:
    assert settings.admin_token, "a gateway does not start without one"
    return hmac.digest(settings.admin_token.encode(), f"{purpose}:{nonce}".encode(), "sha256")
