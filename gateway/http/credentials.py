"""Tokens, sign-in links and recovery codes.

Each is derived from a random nonce and the admin token. A repeated request must get the same secret again, so its
stored answer keeps the nonce, which is useless to anybody who lacks the admin token.
"""

import hmac
import re
import unicodedata
from base64 import b32encode, urlsafe_b64encode

from cluster.settings import Settings
from cluster.store.accounts.players import hash_secret

_LOOKALIKES = str.maketrans("018", "OIB")


def token_from(settings: Settings, nonce: str) -> str:
    return urlsafe_b64encode(_derived(settings, "token", nonce)[:24]).decode()


def link_from(settings: Settings, nonce: str) -> str:
    return _derived(settings, "link", nonce)[:20].hex()


def proof_from(settings: Settings, state: str, player_id: str | None) -> str:
    """Only the browser that began a WeChat sign-in with this `state` is given it."""
    return _derived(settings, f"wechat {player_id}", state)[:20].hex()


def recovery_code_from(settings: Settings, nonce: str) -> str:
    return _in_groups(b32encode(_derived(settings, "recovery", nonce)[:10]).decode())


def plain_recovery_code(typed: str) -> str:
    """As it was issued, however it was typed."""
    return _in_groups(_letters(typed))


def hash_recovery_code(typed: str) -> str:
    """The same however the code is spaced, dashed or capitalised."""
    return hash_secret(_letters(typed))


def _letters(typed: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed).upper()).translate(_LOOKALIKES)


def _in_groups(letters: str) -> str:
    return "-".join(re.findall("....", letters))


def _derived(settings: Settings, purpose: str, nonce: str) -> bytes:
    assert settings.admin_token, "a gateway does not start without one"
    return hmac.digest(settings.admin_token.encode(), f"{purpose}:{nonce}".encode(), "sha256")
