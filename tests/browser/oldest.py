"""Makes Chromium lack everything that Chrome 86, its WebView, iOS 15.0 or Firefox 94 lacks."""

import json
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

CHECKOUT = Path(__file__).parents[2]

_REMOVE = """(paths) => {
    const holderOf = (path) => path.split(".").slice(0, -1).reduce((holder, name) => holder?.[name], window);
    for (const [holder, path] of paths.map((path) => [holderOf(path), path])) delete holder?.[path.split(".").pop()];
}"""
# To iOS 15.0 a dialog is an unknown element with no styles of its own. A layer yields to all of the page's rules.
_UNKNOWN_DIALOG = "@layer oldest { dialog { all: unset; } }"


@cache
def _oldest():
    return json.loads(
        subprocess.run(["node", "tests/compat/oldest.js"], cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout
    )


async def remove_features(page, paths):
    """Paths such as `Array.prototype.at`, in every page that is opened from now on."""
    await page.add_init_script(f"({_REMOVE})({json.dumps(paths)})")


async def make_oldest(page, url):
    """Call it before the page is opened."""

    async def stylesheet(route):
        name = urlsplit(route.request.url).path.removeprefix("/static/")
        await route.fulfill(content_type="text/css", body=_oldest()["styles"][name] + _UNKNOWN_DIALOG)

    async def document(route):
        # In Safari 15.0, 'self' does not cover the page's own WebSocket.
        response = await route.fetch()
        policy = response.headers["content-security-policy"].replace("connect-src 'self'", f"connect-src {url}")
        await route.fulfill(response=response, headers=response.headers | {"content-security-policy": policy})

    # Chromium does not count a document from the handler above as the loopback's own, and would refuse it its socket.
    await page.context.grant_permissions(["local-network-access"], origin=url)
    await remove_features(page, _oldest()["removed"])
    await page.route("**/static/**/*.css", stylesheet)
    await page.route(lambda address: urlsplit(address).path.split("/")[1] in ("", "r", "s"), document)
