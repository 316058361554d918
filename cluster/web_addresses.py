"""Addresses that an operator gives, which browsers are sent to or gateways call."""

from yarl import URL

MOST_ADDRESS_CHARACTERS = 500


def is_web_address(text: str) -> bool:
    try:
        url = URL(text)
        has_host = bool(url.host and url.port)
    except ValueError:
        return False
    is_plain = text.isprintable() and " " not in text and len(text) <= MOST_ADDRESS_CHARACTERS
    return has_host and is_plain and url.scheme in ("http", "https")
