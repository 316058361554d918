"""Each action has its effect once, and its row in the audit log."""

import asyncio

import pytest
from sqlalchemy.exc import OperationalError

from cluster.bus import subjects
from cluster.store.operators import audit_log
from cluster.store.rooms import commit
from deploy.client import Client
from gateway.http.operators import cluster as cluster_routes
from tests.support.operating import attempt, get, logged, post, status_when
from tests.support.playing import play, table
from tests.support.raw import last_words, raw_socket, refusal
from tests.support.real_cluster import eventually


async def test_every_action_repeated_with_its_key_has_one_effect_and_one_answer(on_both):
    async with table(on_both.url) as clients:
        announced = []
        clients[0].on_frame = lambda frame: frame["t"] == "announcement" and announced.append(frame["text"])
        other = (await Client.sign_up(on_both.url, "路人")).player_id
        [shard] = (await status_when(on_both, lambda status: status["figures"]["rooms"]))["shards"]
        actions = {
            "add_player": ("/players", {"name": "小芳", "cards": 3}),
            "grant_cards": (f"/players/{other}/cards", {"amount": 5, "reason": "a prize"}),
            "correct_cards": (f"/players/{other}/cards", {"amount": -1, "reason": "a slip"}),
            "ban": (f"/players/{other}/ban", {}),
            "unban": (f"/players/{other}/unban", {}),
            "revoke_player_tokens": (f"/players/{other}/tokens/revoke", {}),
            "add_token": ("/tokens", {"name": "小李", "read_only": True}),
            "revoke_token": ("/tokens/revoke", {"name": "小李"}),
            "announce": ("/announcements", {"text": "今晚维护"}),
            "move_shard": (f"/shards/{shard['id']}/move", {}),
            "rebalance": ("/rebalance", {}),
            "drain": ("/nodes/node-1/drain", {}),
            "undrain": ("/nodes/node-1/undrain", {}),
            "end_room": (f"/rooms/{clients[0].state['room']}/end", {"charge": False}),
        }
        for key, (path, body) in actions.items():
            at_once = await asyncio.gather(*(attempt(on_both, path, key, url, **body) for url in on_both.urls))
            later = await attempt(on_both, path, key, **body)
            assert later[0] in (200, 202), key
            assert at_once == [later, later], key
            assert await attempt(on_both, path, key, **body, more=1) == (409, "idempotency_conflict"), key
        await clients[0].until(lambda state: state["phase"] == "closed")

    assert await logged(on_both) == list(actions)
    assert announced == ["今晚维护"]
    assert (await get(on_both, f"/players/{other}"))["cards"] == 24


async def test_a_refused_action_leaves_no_row(cluster):
    player = (await Client.sign_up(cluster.url, "阿强")).player_id
    for path, body, expected in [
        (f"/players/{player}/cards", {"amount": -21, "reason": "too many"}, (402, "insufficient_cards")),
        (f"/players/{player}/cards", {"amount": 1}, (400, "bad_request")),
        (f"/players/{player}/cards", {"amount": True, "reason": "x"}, (400, "bad_request")),
        ("/players/nobody/ban", {}, (404, "player_not_found")),
        ("/players/nobody/tokens/revoke", {}, (404, "player_not_found")),
        ("/rooms/000000/end", {"charge": True}, (404, "room_not_found")),
        ("/rooms/000000/end", {"charge": "no"}, (400, "bad_request")),
        ("/nodes/nowhere/drain", {}, (404, "node_not_found")),
        ("/shards/999/move", {}, (404, "shard_not_found")),
        ("/announcements", {"text": "two\nlines"}, (400, "bad_request")),
        ("/tokens/revoke", {"name": "nobody"}, (404, "token_not_found")),
    ]:
        assert await attempt(cluster, path, "one key", **body) == expected, path
    assert await logged(cluster) == []


async def test_an_effect_whose_row_cannot_be_written_does_not_happen(cluster, monkeypatch):
    def fail(*_):
        failures.append(1)
        raise OperationalError("INSERT", {}, OSError("the disk is full"))

    failures = []
    async with table(cluster.url) as [owner, *_]:
        with monkeypatch.context() as patched:
            patched.setattr(audit_log, "record", fail)
            patched.setattr(commit, "record_once", fail)
            assert await attempt(cluster, f"/players/{owner.player_id}/cards", amount=5, reason="x") == (
                503,
                "unavailable",
            )
            ending = asyncio.create_task(post(cluster, f"/rooms/{owner.state['room']}/end", charge=False))
            await eventually(lambda: len(failures) > 1)
            player = await get(cluster, f"/players/{owner.player_id}")
            assert (player["cards"], player["room"]) == (20, owner.state["room"])
        await ending
    assert await logged(cluster) == ["end_room"]


async def test_a_room_ends_once_though_its_shards_answer_is_lost(cluster):
    async with table(cluster.url) as [owner, *_]:
        actor = await cluster.actor_of(owner.state["room"])
        lost = []

        def loses(sender, _receiver, subject, _payload):
            if sender == actor and subject.startswith(subjects.replies("")) and not lost:
                lost.append(subject)
                return True
            return False

        cluster.network.loses = loses
        assert await attempt(cluster, f"/rooms/{owner.state['room']}/end", charge=True) == (200, {"charged": False})
    assert lost
    assert await logged(cluster) == ["end_room"]


@pytest.mark.parametrize("charge", [True, False])
async def test_a_room_ends_with_or_without_charge(cluster, charge):
    async with table(cluster.url, hands=8) as clients:
        await play(clients, until=lambda state: state["hand"] == 2)
        path = f"/rooms/{clients[0].state['match']}/end"
        assert await attempt(cluster, path, charge=charge, reason="a dispute") == (200, {"charged": charge})
        assert (await clients[1].until(lambda state: state["phase"] == "closed"))["reason"] == "operator"
        assert await attempt(cluster, path, charge=True) == (404, "room_not_found")
        me = await clients[0].request("GET", "/me")
    assert (me["cards"], me["held"]) == (17 if charge else 20, 0)
    [entry] = (await get(cluster, "/log"))["entries"]
    assert entry["detail"] == {"room": clients[0].state["room"], "charge": charge, "reason": "a dispute"}


async def test_a_ban_or_a_revocation_closes_the_socket_on_any_gateway(cluster):
    player = await Client.sign_up(cluster.url, "阿强")
    async with raw_socket(cluster.urls[1], player.token) as socket:
        await post(cluster, f"/players/{player.player_id}/ban")
        assert await last_words(socket) == ("banned", 4001)
    assert [found["id"] for found in (await get(cluster, "/players?show=banned"))["players"]] == [player.player_id]
    await post(cluster, f"/players/{player.player_id}/unban")
    async with raw_socket(cluster.urls[1], player.token) as socket:
        assert await post(cluster, f"/players/{player.player_id}/tokens/revoke") == {"revoked": 1}
        assert await last_words(socket) == ("unauthorized", 4001)
    assert await refusal(cluster.url, "GET", "/me", player.token) == (401, "unauthorized")


async def test_without_the_shard_supervisor_a_drain_waits_for_it_and_a_rebalance_is_unconfirmed(cluster, monkeypatch):
    monkeypatch.setattr(cluster_routes, "TIMEOUT_S", 0.1)
    async with table(cluster.url):
        [shard] = (await status_when(cluster, lambda status: status["figures"]["rooms"]))["shards"]
        cluster.stop_supervisor("shards")
        drained, rebalanced = await asyncio.gather(
            attempt(cluster, f"/nodes/{shard['node']}/drain"), attempt(cluster, "/rebalance", "key")
        )
        assert (drained, rebalanced) == ((202, {}), (503, "unavailable"))
        assert [entry["detail"] for entry in (await get(cluster, "/log?skip=drain"))["entries"]] == [
            {"unconfirmed": True}
        ]

        monkeypatch.undo()
        cluster.start_supervisor("shards")
        await status_when(cluster, lambda status: any(node["draining"] and node["empty"] for node in status["nodes"]))
        assert await attempt(cluster, "/rebalance", "key") == (202, {})
        assert [entry["detail"] for entry in (await get(cluster, "/log?skip=drain"))["entries"]] == [{}]
