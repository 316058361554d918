"""A club's limits, and why it says no."""

from engine.words import Refusal, Text

MOST_MEMBERS = 1000
MOST_APPLICATIONS = 1000
MOST_CLUBS = 10
"""For one player. Applications count, so that an approval never fails for this reason."""
MOST_PRESETS = 20
MOST_GROUPS = 200
MOST_IN_A_GROUP = 50

_TEXTS = {
    "club_not_found": Text("亲友圈不存在或已解散", "There is no such club"),
    "club_suspended": Text("这个亲友圈已被暂停，请联系客服", "The operator has suspended this club"),
    "club_full": Text(f"亲友圈已满 {MOST_MEMBERS} 人", f"The club is full: it has {MOST_MEMBERS} members"),
    "too_many_clubs": Text(
        f"每人最多加入或申请 {MOST_CLUBS} 个亲友圈，请先退出一个",
        f"A player may be in {MOST_CLUBS} clubs, applications included; leave one first",
    ),
    "too_many_applications": Text(
        "这个亲友圈待审核的申请太多，请稍后再试", f"The club has {MOST_APPLICATIONS} applications waiting; try later"
    ),
    "too_many_presets": Text(f"最多只能有 {MOST_PRESETS} 个玩法", f"A club may have {MOST_PRESETS} presets"),
    "too_many_groups": Text(
        f"最多只能有 {MOST_GROUPS} 组禁止同桌", f"A club may keep {MOST_GROUPS} groups of members apart"
    ),
    "not_member": Text("你不是这个亲友圈的成员", "You are not a member of this club"),
    "not_manager": Text("只有圈主和管理员可以这样操作", "Only the club's owner and managers may do this"),
    "not_club_owner": Text("只有圈主可以这样操作", "Only the club's owner may do this"),
    "owner_must_stay": Text("圈主要先转让或解散亲友圈", "The owner must first hand the club over or close it"),
    "blocked": Text("这个亲友圈不接受你的申请", "This club takes no application from you"),
    "member_suspended": Text("你在这个亲友圈已被暂停游戏，请联系管理员", "A manager has suspended you from play"),
    "member_not_found": Text("亲友圈里没有这个成员或申请", "The club has no such member or application"),
    "member_offline": Text("对方不在线", "That member is not online"),
    "member_seated": Text("对方已经在房间里", "That member already sits in a room"),
    "preset_not_found": Text("这个玩法已被修改或删除", "The club has changed or removed this preset"),
    "preset_name_taken": Text("已经有同名的玩法", "The club already has a preset of that name"),
    "group_not_found": Text("没有这组禁止同桌", "The club keeps no such group apart"),
    "kept_apart": Text(
        "按亲友圈的规定，你不能坐这一桌，请换一桌", "The club's rules keep you from this table; take another"
    ),
    # A member is not told the fund's figures.
    "insufficient_cards": Text(
        "亲友圈房卡不足，请联系管理员", "The club's fund has too few room cards; tell a manager"
    ),
    # No player is told these two: the gateway looks for a table again.
    "fund_busy": Text("有人正在开桌", "Another table is being opened"),
    "table_waiting": Text("已经有桌子在等人", "A table of this preset has a seat for the player"),
}


def club_refusal(code: str) -> Refusal:
    return Refusal(code, _TEXTS[code])
