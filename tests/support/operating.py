"""Helpers for tests of the operators' side."""

import asyncio
from contextlib import asynccontextmanager, contextmanager

import aiohttp
import orjson
from prometheus_client.parser import text_string_to_metric_families

from cluster.store.db.database import StoreUnavailable
from tests.support.raw import call
from tests.support.real_cluster import eventually


async def get(cluster, path):
    return await cluster.admin.request("GET", f"/admin{path}")


async def post(cluster, path, **body):
    return await cluster.admin.request("POST", f"/admin{path}", body)


async def attempt(cluster, path, key=None, url=None, token=None, **body):
    """One POST: its status, and its answer or the code of its refusal."""
    headers = {"Idempotency-Key": key} if key else {}
    status, answer, _ = await call(
        url or cluster.url, "POST", f"/admin{path}", token or cluster.admin_token, headers, json=body
    )
    return status, answer["error"]["code"] if status >= 400 else answer


async def fetch(url, token):
    """The headers and the bytes of a success."""
    async with aiohttp.request("GET", url, headers={"Authorization": f"Bearer {token}"}, raise_for_status=True) as got:
        return got.headers, await got.read()


async def logged(cluster):
    """The audit log's actions, oldest first."""
    return [entry["action"] for entry in reversed((await get(cluster, "/log?limit=100"))["entries"])]


async def status_when(cluster, wanted):
    async def look():
        status = await get(cluster, "/status")
        return wanted(status) and status

    return await eventually(look)


def problem(status, code):
    return next((found for found in status["health"]["problems"] if found["code"] == code), None)


@asynccontextmanager
async def pushes(url, token):
    """`await next_push(wanted)` is the first such status from now, or None if the stream ends."""
    async with aiohttp.request(
        "GET", f"{url}/api/v1/admin/live", headers={"Authorization": f"Bearer {token}"}
    ) as stream:

        async def next_push(wanted=bool):
            async with asyncio.timeout(60):
                async for line in stream.content:
                    if line.strip() and wanted(status := orjson.loads(line.removeprefix(b"data:"))):
                        return status
            return None

        yield next_push


@contextmanager
def database_away(cluster, frozen=False):
    async def fail(*_, **__):
        if frozen:
            await back.wait()
        raise StoreUnavailable("the test took it away")

    back = asyncio.Event()
    cluster.database.read = cluster.database.write = fail
    try:
        yield
    finally:
        del cluster.database.read, cluster.database.write
        back.set()


async def scrape(url, token, query=""):
    _, text = await fetch(f"{url}/metrics{query}", token)
    return [sample for family in text_string_to_metric_families(text.decode()) for sample in family.samples]


def total(samples, name, **labels):
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())
