"""Calls to other sites. Their addresses may hold secrets, so no error repeats one."""

from typing import Any

import aiohttp


class CallFailed(Exception):
    """Says why, in words that are safe to show and to log."""


async def call(method: str, url: str, timeout_s: float, most_bytes: int | None, **request: Any) -> bytes:
    """The body of a 2xx answer, which is not read without `most_bytes`. Redirects are not followed."""
    timeout, body = aiohttp.ClientTimeout(total=timeout_s), bytearray()
    try:
        async with aiohttp.request(method, url, timeout=timeout, allow_redirects=False, **request) as response:
            if not 200 <= response.status < 300:
                raise CallFailed(f"status {response.status}")
            while most_bytes is not None and (chunk := await response.content.readany()):
                body += chunk
                if len(body) > most_bytes:
                    raise CallFailed("the answer is too large")
    except TimeoutError:
        raise CallFailed(f"no answer within {timeout_s:g} s") from None
    except aiohttp.ClientConnectorError as error:
        raise CallFailed(f"cannot connect: {error.os_error.strerror or type(error).__name__}") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise CallFailed(type(error).__name__) from None
    return bytes(body)
