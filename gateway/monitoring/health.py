"""Is everything well, and if not, what is wrong and whom does it touch? The worst comes first."""

from collections.abc import Iterator, Sequence
from typing import Literal

from cluster.messages.heartbeats import GivenUp
from cluster.placement import HOT_SHARE
from cluster.store.operators.reports import RECENT_S, StoreSummary
from engine.game import Json
from engine.words import Text
from gateway.monitoring.parts import UNSERVED
from gateway.tcp import connections

Level = Literal["critical", "warning", "notice"]

SLOW_MOVE_S = 0.25
NEARLY_FULL = 0.9

_LEVELS = ("critical", "warning", "notice")
_GATEWAY_MISSED_S = 20
_GATEWAY_FULL = 0.98
"""Connections come and go, so a gateway that refuses some is seldom seen with every place taken."""
_SUPERVISOR_DOWN = {
    "shards": Text(
        "分片监管进程没有心跳：牌局照常，但不能开新房间，故障也不会自动转移",
        "The shard supervisor is silent: play goes on, but no room can be created and nothing fails over",
    ),
    "votes": Text(
        "投票监管进程没有心跳：牌局照常，但解散投票和房间超时要等它恢复",
        "The vote supervisor is silent: play goes on, but votes to dissolve and expiring rooms wait for it",
    ),
    "presence": Text(
        "在线监管进程没有心跳：牌局照常，但玩家的在线状态可能不准",
        "The presence supervisor is silent: play goes on, but players may be shown online or offline wrongly",
    ),
}


def diagnose(status: Json, summary: StoreSummary | None, given_up: list[GivenUp], listening: bool) -> Json:
    """While this gateway has only just begun `listening`, a part's silence says nothing yet."""
    problems = list(_of_foundations(status))
    if status["nats"]["up"]:
        silences = list(_of_parts(status, summary))
        if listening and silences:
            silences = [_problem("notice", "listening", "正在等待各部分的心跳", "Waiting for the parts' heartbeats")]
        problems += [*map(_of_given_up, given_up), *silences, *_of_connections(status), *_of_load(status)]
    if summary is not None:
        problems += _of_records(summary)
    problems.sort(key=lambda problem: _LEVELS.index(problem["level"]))
    worst = problems[0]["level"] if problems else "notice"
    return {"level": "ok" if worst == "notice" else worst, "problems": problems}


def _problem(
    level: Level,
    code: str,
    zh: str,
    en: str,
    rooms: int | None = None,
    players: int | None = None,
    shards: Sequence[int] = (),
) -> Json:
    return {
        "level": level,
        "code": code,
        "text": Text(zh, en).json(),
        "rooms": rooms,
        "players": players,
        "shards": shards,
    }


def _of_foundations(status: Json) -> Iterator[Json]:
    rooms = sum(shard["rooms"] for shard in status["shards"])
    players = sum(gateway["sockets"] for gateway in status["gateways"])
    if not status["nats"]["up"]:
        zh = "这个网关连不上 NATS：出牌暂停，已确认的不会丢失"
        en = "This gateway cannot reach NATS: play is paused, and no acknowledged move is lost"
        yield _problem("critical", "nats_down", zh, en, rooms, players)
    if status["store"]["up"] is False:
        zh = "数据库没有响应：所有房间都在等待，已确认的不会丢失"
        en = "The database does not answer: every room waits, and no acknowledged move is lost"
        yield _problem("critical", "store_down", zh, en, rooms, players)


def _of_parts(status: Json, summary: StoreSummary | None) -> Iterator[Json]:
    for state, zh, en in (
        ("recovering", "失去了 actor，正在转移", "lost its actor and is failing over"),
        ("silent", "没有心跳", "is silent"),
        ("stalled", "无法写入数据库", "cannot commit to the database"),
    ):
        shards = [shard for shard in status["shards"] if shard["state"] == state and shard["rooms"]]
        if shards and not (state == "stalled" and status["store"]["up"] is False):
            ids = [shard["id"] for shard in shards]
            seated = {} if summary is None else summary.players_by_shard
            players = sum(seated[shard_id] for shard_id in ids) if seated.keys() >= set(ids) else None
            named = ", ".join(map(str, ids[:6])) + ("…" if len(ids) > 6 else "")
            subject = f"Shard {named}" if len(ids) == 1 else f"Each of shards {named}"
            texts = f"分片 {named} {zh}：其中的房间暂停", f"{subject} {en}: its rooms are paused"
            yield _problem("critical", f"shard_{state}", *texts, sum(shard["rooms"] for shard in shards), players, ids)
    for supervisor in status["supervisors"]:
        if not supervisor["up"]:
            level: Level = "critical" if supervisor["name"] == "shards" else "warning"
            yield _problem(level, "supervisor_down", *_SUPERVISOR_DOWN[supervisor["name"]])
    yield from _of_head(status)
    for node in status["nodes"]:
        if node["silent"]:
            name = short(node["id"])
            yield _problem("warning", "node_silent", f"节点 {name} 没有心跳", f"Node {name} is silent", node["rooms"])
    for gateway in status["gateways"]:
        if not gateway["up"] and gateway["age_s"] < _GATEWAY_MISSED_S:
            name = short(gateway["id"])
            texts = f"网关 {name} 没有心跳：它的玩家要重新连接", f"Gateway {name} is silent: its players must reconnect"
            yield _problem("warning", "gateway_silent", *texts, players=gateway["sockets"])
    if not status["map_is_stale"] and not status["ready"]:
        zh, en = "现在不能开新房间：没有可用的 actor", "No room can be created now: no actor is ready to take one"
        yield _problem("critical", "not_ready", zh, en)


def _of_head(status: Json) -> Iterator[Json]:
    shards = next(supervisor for supervisor in status["supervisors"] if supervisor["name"] == "shards")
    if status["head_away"]:
        name = short(shards["node"] or "?")
        zh = f"Ray 头节点没有响应：牌局照常，由节点 {name} 监管，但在头节点恢复前不能启动新进程，也不能加入节点"
        en = (
            f"The Ray head does not answer. Play goes on and node {name} supervises, "
            "but no process can start and no node can join until a head is back"
        )
        yield _problem("warning", "head_away", zh, en)
        return
    stranded = [node for node in status["nodes"] if node.get("stranded")]
    for node in stranded:
        name = short(node["id"])
        zh = f"节点 {name} 将在迁走分片后重新加入头节点"
        yield _problem("notice", "node_rejoining", zh, f"Node {name} will rejoin the head once its shards have moved")
    live = [node for node in status["nodes"] if not node["silent"]]
    if len(live) > 1 and not stranded and shards["up"] and shards["node"] and not shards["standbys"]:
        zh, en = "还没有备用监管进程可以接替头节点", "No standby supervisor is ready to take the head's place"
        yield _problem("notice", "no_standby", zh, en)


def _of_given_up(given_up: GivenUp) -> Json:
    shard, node = given_up["shard"], given_up["node"]
    zh, en = {
        "recover": (
            f"分片 {shard} 多次加载失败，已停止重试",
            f"Shard {shard} keeps failing to load, and is no longer retried",
        ),
        "move": (
            f"分片 {shard} 多次迁移失败，已停止重试",
            f"Shard {shard} keeps failing to move, and is no longer retried",
        ),
        "start_actor": (f"节点 {node} 的 actor 多次启动失败", f"Actors keep dying as they start on node {node}"),
    }.get(given_up["work"], ("一项工作多次失败", "Some work has failed again and again"))
    zh += "：请查看日志，排除原因后执行一次重新均衡"
    en += ": read the log, mend the cause, and ask for a rebalance"
    level: Level = "critical" if given_up["work"] == "recover" else "warning"
    return _problem(level, "retries_stopped", zh, en, shards=[] if shard is None else [shard])


def _of_connections(status: Json) -> Iterator[Json]:
    for gateway in status["gateways"]:
        if not gateway["up"] or gateway["connections"] is None:
            continue
        name, used, capacity = short(gateway["id"]), gateway["connections"]["open"], gateway["connections"]["capacity"]
        zh = f"打开文件数上限只容得下 {capacity} 个连接，已用 {used} 个。请调高上限，或增加网关"
        en = f"{used} of the {capacity} that its limit on open files allows. Raise the limit, or add a gateway"
        if used >= _GATEWAY_FULL * capacity:
            texts = f"网关 {name} 已满，正在拒绝新连接：{zh}", f"Gateway {name} refuses new connections: it has {en}"
            yield _problem("critical", "gateway_full", *texts)
        elif used >= connections.NEARLY_FULL * capacity:
            texts = f"网关 {name} 快满了：{zh}", f"Gateway {name} is running out of connections: it has {en}"
            yield _problem("warning", "gateway_nearly_full", *texts)


def _of_load(status: Json) -> Iterator[Json]:
    figures, capacity = status["figures"], status["room_capacity"]
    if capacity and figures["rooms"] >= NEARLY_FULL * capacity:
        zh = f"集群快满了：最多 {capacity} 个房间，已开 {figures['rooms']} 个"
        en = f"The cluster is nearly full: {figures['rooms']} of {capacity} rooms are open"
        yield _problem("warning", "nearly_full", zh, en)
    if (p99_s := figures["move_p99_s"] or 0) > SLOW_MOVE_S:
        zh, en = f"出牌变慢：p99 为 {p99_s * 1000:.0f} 毫秒", f"Moves are slow: the p99 is {p99_s * 1000:.0f} ms"
        yield _problem("warning", "slow_moves", zh, en, players=figures["players"])
    for node in status["nodes"]:
        name = short(node["id"])
        if node["load"] >= HOT_SHARE:
            zh, en = f"节点 {name} 负载 {node['load']:.0%}", f"Node {name} runs hot, at {node['load']:.0%} of its cores"
            yield _problem("warning", "node_hot", zh, en, node["rooms"])
        if node["draining"] and node["empty"]:
            yield _problem(
                "notice", "node_drained", f"节点 {name} 已排空，可以停机", f"Node {name} is drained and may be stopped"
            )
        elif node["draining"]:
            yield _problem(
                "notice", "node_draining", f"节点 {name} 正在排空", f"Node {name} is draining", node["rooms"]
            )


def _of_records(summary: StoreSummary) -> Iterator[Json]:
    minutes = RECENT_S // 60
    if summary.rooms_set_aside:
        zh = "有房间被搁置：玩家无法继续，直到房间恢复或被结束"
        en = "Rooms are set aside: their players are stuck until they return or are ended"
        yield _problem("critical", "rooms_set_aside", zh, en, summary.rooms_set_aside, summary.players_set_aside)
    if summary.flagged_rooms:
        zh, en = "有房间出过故障，等待处理", "Rooms have been flagged with a fault, and wait for an operator"
        yield _problem("warning", "flagged_rooms", zh, en, summary.flagged_rooms)
    if count := summary.recent.get("node_lost"):
        zh = f"最近 {minutes} 分钟内有 {count} 个节点未经排空就离开了"
        en = f"{count} node{'s' * (count > 1)} left without being drained in the last {minutes} minutes"
        yield _problem("notice", "node_lost", zh, en)
    if count := summary.recent.get("failover"):
        zh = f"最近 {minutes} 分钟内完成了 {count} 次故障转移"
        en = f"{count} failover{'s' * (count > 1)} completed in the last {minutes} minutes"
        yield _problem("notice", "recent_failovers", zh, en)


def unserved(status: Json) -> list[Json]:
    return [shard for shard in status["shards"] if shard["state"] in UNSERVED]


def short(process_id: str) -> str:
    return process_id[:8]
