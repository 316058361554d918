"""Each limit refuses clearly, at its bound and not before."""

import asyncio
import io
from contextlib import AsyncExitStack

import orjson
import pytest

from cluster.settings import Settings
from cluster.store.rooms.clips import CLIPS_A_PLAYER
from deploy.client import Client
from engine.words import Text
from gateway.limits import Limit, RateLimited
from tests.support.local_cluster import LocalCluster
from tests.support.playing import table
from tests.support.raw import call, last_words, next_frame, raw_socket, refusal
from tests.support.virtual_time import on_virtual_time

ALMOST_NEVER = 0.001


@pytest.fixture
async def cluster(tmp_path):
    async with LocalCluster(tmp_path) as cluster:
        yield cluster


async def new_token(cluster):
    return (await cluster.admin.request("POST", "/admin/players", {"name": "x", "cards": 20}))["token"]


def padded(size, filler="x", **fields):
    """A JSON object of exactly `size` bytes."""
    room = size - len(orjson.dumps({**fields, "pad": ""}))
    width = len(filler.encode())
    return orjson.dumps({**fields, "pad": filler * (room // width) + "x" * (room % width)})


@on_virtual_time
async def test_a_bucket_allows_its_burst_and_then_its_rate():
    limit = Limit(Text("", ""), per_s=4, burst=3)
    for _ in range(3):
        limit.take("one")
    with pytest.raises(RateLimited) as refused:
        limit.take("one")
    limit.take("another")

    assert refused.value.retry_after_s == 0.25
    await asyncio.sleep(0.25)
    limit.forget_full()
    limit.take("one")
    with pytest.raises(RateLimited):
        limit.check("one")


@pytest.mark.parametrize("filler", ["x", "牌"])
async def test_a_frame_over_16_kb_is_refused_and_the_socket_stays(cluster, filler):
    async with raw_socket(cluster.url, await new_token(cluster)) as socket:
        await socket.send_str(padded(16 * 1024 + 1, filler, t="ping", id="over").decode())
        await socket.send_str(padded(16 * 1024, filler, t="ping", id="at").decode())

        assert (await next_frame(socket, ack="over"))["code"] == "too_large"
        assert (await next_frame(socket, ack="at"))["t"] == "pong"


async def test_a_huge_frame_closes_the_socket_with_the_reason(cluster):
    async with raw_socket(cluster.url, await new_token(cluster)) as socket:
        await socket.send_str("x" * 140_000)

        assert await last_words(socket) == ("too_large", 1009)


@pytest.mark.parametrize("chunked", [None, True])
async def test_a_body_over_64_kb_is_refused(cluster, chunked):
    async def sign_up(size):
        return await refusal(cluster.url, "POST", "/players", data=padded(size, name="阿强"), chunked=chunked)

    assert await sign_up(64 * 1024) == (200, None)
    assert await sign_up(64 * 1024 + 1) == (413, "too_large")


@pytest.mark.parametrize(
    ("name", "code"),
    [("名" * 24, None), ("👨‍👩‍👧 <b>", None), ("名" * 25, "bad_name"), (" \u200b", "bad_name"), ("a\nb", "bad_name")],
)
async def test_a_name_is_one_line_of_24_characters(cluster, name, code):
    assert (await refusal(cluster.url, "POST", "/players", json={"name": name}))[1] == code


async def test_talk_is_limited_in_size_and_rate(tmp_path):
    async with LocalCluster(tmp_path, talk_per_min=ALMOST_NEVER) as cluster, table(cluster.url, people=1) as [owner]:
        await owner.close()
        async with raw_socket(cluster.url, owner.token) as socket:
            answers = []
            for number, text in enumerate(["话" * 201, "话" * 200, "again"]):
                await socket.send_json({"t": "talk", "id": str(number), "text": text})
                answers.append((await next_frame(socket, ack=str(number))).get("code"))

    assert answers == ["bad_frame", None, "rate_limited"]


async def test_clips_are_limited_in_size_length_and_number(tmp_path):
    async with LocalCluster(tmp_path, talk_per_min=1000) as cluster, table(cluster.url, people=1) as [owner]:

        async def speak(size, seconds=15):
            path, headers = f"/rooms/{owner.state['room']}/voice?seconds={seconds}", {"Content-Type": "audio/wav"}
            status, answer, _ = await call(
                cluster.url, "POST", path, owner.token, headers, data=io.BytesIO(bytes(size))
            )
            return answer["clip"] if status == 200 else answer["error"]["code"]

        assert await speak(512 * 1024 + 1) == "too_large"
        assert await speak(10, seconds=15.1) == "bad_request"
        first = await speak(512 * 1024)
        assert len(first) == 32
        for _ in range(CLIPS_A_PLAYER):
            await speak(10)
        assert await refusal(cluster.url, "GET", f"/clips/{first}", owner.token) == (404, "not_found")


async def test_a_socket_that_says_no_hello_is_closed(cluster):
    async with raw_socket(cluster.url) as silent, raw_socket(cluster.url) as rude, raw_socket(cluster.url) as stranger:
        await rude.send_json({"t": "ready", "id": "1"})
        await stranger.send_json({"t": "hello", "token": "nobody's"})

        assert await last_words(rude) == ("bad_frame", 1008)
        assert await last_words(stranger) == ("unauthorized", 4001)
        assert await last_words(silent) == ("hello_timeout", 1008)


async def test_commands_are_limited_for_a_player_across_sockets_and_a_flood_is_cut_off(tmp_path):
    async with LocalCluster(tmp_path, commands_per_s=0.1) as cluster:
        token = await new_token(cluster)
        async with raw_socket(cluster.url, token) as socket:
            await socket.send_json({"t": "ping", "id": "1"})
            assert (await next_frame(socket))["t"] == "pong"
        async with raw_socket(cluster.url, token) as socket:
            for _ in range(30):
                await socket.send_json({"t": "ping", "id": "2"})

            assert (await next_frame(socket, "error", ack="2"))["code"] == "rate_limited"
            assert await last_words(socket) == ("rate_limited", 1008)


async def test_sockets_are_limited_for_an_address_until_one_closes(tmp_path):
    async with LocalCluster(tmp_path, sockets_per_address=2) as cluster:
        tokens = [await new_token(cluster) for _ in range(3)]
        async with raw_socket(cluster.url, tokens[0]):
            async with raw_socket(cluster.url, tokens[1]), raw_socket(cluster.url) as third:
                assert await last_words(third) == ("too_many_sockets", 1013)
            async with Client(cluster.url, tokens[2]) as later:
                assert later.player_id


@pytest.mark.parametrize(
    ("setting", "method", "path"), [("requests_per_s", "GET", "/games"), ("signups_per_hour", "POST", "/players")]
)
async def test_requests_and_sign_ups_are_limited_for_an_address(tmp_path, setting, method, path):
    async with LocalCluster(tmp_path, **{setting: ALMOST_NEVER}) as cluster:
        first, _, _ = await call(cluster.url, method, path, json={"name": "x"})
        second, answer, headers = await call(cluster.url, method, path, json={"name": "x"})

    assert (first, second, answer["error"]["code"]) == (200, 429, "rate_limited")
    assert int(headers["Retry-After"]) > 100


async def test_wrong_codes_are_limited_and_right_ones_do_not_count(tmp_path):
    async with LocalCluster(tmp_path, wrong_codes_per_min=0.2) as cluster, table(cluster.url, people=1) as [owner]:
        join, guesser = f"/rooms/{owner.state['room']}/join", await new_token(cluster)
        for _ in range(5):
            assert await refusal(cluster.url, "POST", join, owner.token) == (200, None)

        assert await refusal(cluster.url, "POST", "/rooms/000001/join", guesser) == (404, "room_not_found")
        assert await refusal(cluster.url, "POST", join, guesser) == (429, "rate_limited")
        assert await refusal(cluster.url, "POST", join, owner.token) == (200, None)
        assert await refusal(cluster.url, "GET", "/rooms/000002") == (404, "room_not_found")
        assert await refusal(cluster.url, "GET", "/rooms/000003") == (429, "rate_limited")


@pytest.mark.parametrize(
    ("proxies", "first", "second", "same_address"),
    [
        ([], "192.0.2.1", "192.0.2.2", True),
        (["127.0.0.1"], "192.0.2.1", "192.0.2.2", False),
        (["127.0.0.1"], "198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", True),
        (["127.0.0.0/8", "192.0.2.1"], "198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", False),
        (["127.0.0.1"], "2001:db8::1", "2001:db8::2", True),
        (["127.0.0.1"], "2001:db8::1", "2001:db8:0:1::1", False),
        (["127.0.0.1"], "nonsense", "", True),
    ],
)
async def test_only_a_trusted_proxy_says_whose_address_counts(tmp_path, proxies, first, second, same_address):
    async with LocalCluster(tmp_path, requests_per_s=ALMOST_NEVER, trusted_proxies=proxies) as cluster:
        answers = [
            await refusal(cluster.url, "GET", "/info", None, {"X-Forwarded-For": hop}) for hop in (first, second)
        ]

    assert [status for status, _ in answers] == [200, 429 if same_address else 200]


async def test_by_default_a_teahouse_of_200_arrives_at_once_from_one_address(tmp_path):
    defaults = {name: Settings.model_fields[name].default for name in ("commands_per_s", "requests_per_s")}
    async with LocalCluster(tmp_path, **defaults) as cluster, AsyncExitStack() as sockets:

        async def arrive(number):
            _, player, _ = await call(cluster.url, "POST", "/players", json={"name": f"茶客{number}"})
            await sockets.enter_async_context(raw_socket(cluster.url, player["token"]))

        await asyncio.gather(*map(arrive, range(200)))

        assert len(cluster.gateways[0].hub.sessions) == 200
