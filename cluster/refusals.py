"""Refusals that more than one process makes."""

from collections.abc import Mapping
from typing import Any

from engine.words import Refusal, Text


def from_json(refused: Mapping[str, Any]) -> Refusal:
    details = dict(refused)
    code, text = details.pop("code"), Text(details.pop("message"), details.pop("message_en"))
    return Refusal(code, text, **details)


def internal() -> Refusal:
    return Refusal("internal", Text("服务器出错了", "The server failed; its log says why"))


def unavailable() -> Refusal:
    return Refusal("unavailable", Text("服务暂时不可用，请稍后再试", "The service is briefly unavailable; try again"))


def cluster_full() -> Refusal:
    return Refusal("cluster_full", Text("房间已开满，请稍后再试", "The cluster has no space for another room"))


def no_such_room() -> Refusal:
    return Refusal("room_not_found", Text("房间不存在或已结束", "There is no such open room"))


def room_moved(shard_id: int) -> Refusal:
    """No player is told this: the gateway asks that shard."""
    return Refusal("room_moved", Text("房间已迁到别的分片", "The room has gone to another shard"), shard=shard_id)


def no_such_player() -> Refusal:
    return Refusal("player_not_found", Text("没有这个玩家", "There is no such player"))


def no_such_account() -> Refusal:
    return Refusal("account_not_found", Text("没有这个账户", "There is no such account"))


def game_not_offered() -> Refusal:
    return Refusal(
        "unsupported",
        Text("服务器正在升级，暂时不能开这个游戏", "Not every server has this game yet; try after the upgrade"),
    )


def rematch_exists() -> Refusal:
    """No player is told this: the gateway joins the rematch instead."""
    return Refusal("rematch_exists", Text("已经有人开了下一场", "The match already has a successor"))


def room_set_aside() -> Refusal:
    return Refusal(
        "room_fault", Text("房间出现故障，已通知管理员", "This room has a fault; the operator has been told")
    )


def unauthorized() -> Refusal:
    return Refusal("unauthorized", Text("请重新登录", "The token is missing, unknown or revoked"))


def banned() -> Refusal:
    return Refusal("banned", Text("账号已被停用，请联系管理员", "The operator has banned this player"))


def search_away() -> Refusal:
    return Refusal("search_away", Text("复盘服务没有运行，请稍后再试", "No search worker is running; try again later"))


def search_busy() -> Refusal:
    return Refusal("search_busy", Text("复盘的人太多，请稍后再试", "The search pool is busy; try again shortly"))
