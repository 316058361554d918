"""Reading a whole list or a whole export."""

import csv
import io

from tests.support.operating import fetch, get


async def every(cluster, name, query):
    found, before = [], ""
    while before is not None:
        page = await get(cluster, f"/{name}?{query}{before}")
        found += page["entries" if name == "log" else name]
        before = page["next"] and f"&before={page['next']}"
    return found


async def download(cluster, name):
    headers, body = await fetch(f"{cluster.url}/api/v1/admin/export/{name}", cluster.admin_token)
    assert headers["Content-Disposition"].startswith("attachment")
    assert body.startswith(b"\xef\xbb\xbf")
    assert body.endswith(b"\r\n")
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"), newline="")))
