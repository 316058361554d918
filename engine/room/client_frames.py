"""Reading what a client sends on its socket. A Chinese message never names a field: a player may see it."""

from engine.game import Json
from engine.moves import read_move
from engine.room.commands import (
    AddBot,
    CastVote,
    FollowHall,
    MakeMove,
    PlayerCommand,
    Position,
    Ready,
    SetAuto,
    SharePosition,
    Talk,
)
from engine.room.kinds import KINDS
from engine.room.phrases import PHRASES
from engine.room.texts import is_emoji, is_line
from engine.words import Refusal, Text

MOST_ID_CHARACTERS = 64
MOST_ENTROPY_CHARACTERS = 64
MOST_CHAT_CHARACTERS = 200

_TYPES = {name: kind.type for name, kind in KINDS.items() if issubclass(kind.type, PlayerCommand)}


def command_id(raw: object) -> str | None:
    """The frame's id, if it has one that can be acknowledged."""
    given = raw.get("id") if type(raw) is dict else None
    return given if type(given) is str and 0 < len(given) <= MOST_ID_CHARACTERS else None


def read_command(raw: object) -> PlayerCommand:
    """Raises `Refusal`."""
    if type(raw) is not dict:
        raise bad_frame("消息的格式不正确", "A frame is one JSON object")
    name = raw.get("t")
    if type(name) is not str or name not in _TYPES:
        raise bad_frame("没有这种操作", f"`t` must be one of: {', '.join(_TYPES)}")
    if command_id(raw) is None:
        raise bad_frame(
            f"操作编号必须是 1 到 {MOST_ID_CHARACTERS} 个字符",
            f"`id` must be a string of 1 to {MOST_ID_CHARACTERS} characters",
        )
    command = _own_fields(_TYPES[name], raw)
    if (code := raw.get("room")) is not None:
        if type(code) is not str or len(code) > MOST_ID_CHARACTERS:
            raise bad_frame("房间号必须是字符串", "`room` must be the room's code, as a string")
        command.room = code
    if raw.get("hand") is not None:
        command.hand = _whole_number(raw, "hand", "局数")
    return command


def bad_frame(zh: str, en: str) -> Refusal:
    return Refusal("bad_frame", Text(zh, en))


def _own_fields(command_type: type[PlayerCommand], raw: Json) -> PlayerCommand:
    if command_type is MakeMove:
        return _move(raw)
    if command_type is Ready:
        return _ready(raw)
    if command_type is CastVote:
        return _vote(raw)
    if command_type is Talk:
        return _talk(raw)
    if command_type is SharePosition:
        return _position(raw)
    if command_type is SetAuto:
        return _auto(raw)
    if command_type is FollowHall:
        return _hall(raw)
    if command_type is AddBot:
        return _add_bot(raw)
    return command_type(t=raw["t"], id=raw["id"])


def _whole_number(raw: Json, key: str, label: str) -> int:
    value = raw.get(key)
    if type(value) is not int:
        raise bad_frame(f"{label}必须是整数", f"`{key}` must be a whole number")
    return value


def _move(raw: Json) -> MakeMove:
    move = MakeMove(id=raw["id"], ask=_whole_number(raw, "ask", "回合编号"), move=read_move(raw.get("move")))
    if (pace := raw.get("pace")) is not None:
        if type(pace) not in (int, float) or not 0.25 <= pace <= 1:
            raise bad_frame("出牌速度必须在 0.25 到 1 之间", "`pace` must be a number from 0.25 to 1")
        move.pace = pace
    return move


def _ready(raw: Json) -> Ready:
    entropy = raw.get("entropy")
    if entropy is not None and (type(entropy) is not str or len(entropy) > MOST_ENTROPY_CHARACTERS):
        raise bad_frame(
            f"洗牌用的随机串最多 {MOST_ENTROPY_CHARACTERS} 个字符",
            f"`entropy` must be a string of up to {MOST_ENTROPY_CHARACTERS} characters",
        )
    return Ready(id=raw["id"], entropy=entropy)


def _vote(raw: Json) -> CastVote:
    if type(raw.get("agree")) is not bool:
        raise bad_frame("请选择同意或不同意", "`agree` must be true or false")
    return CastVote(id=raw["id"], vote=_whole_number(raw, "vote", "投票编号"), agree=raw["agree"])


def _auto(raw: Json) -> SetAuto:
    if type(raw.get("on")) is not bool:
        raise bad_frame("请选择开启或取消托管", "`on` must be true or false")
    return SetAuto(id=raw["id"], on=raw["on"])


def _add_bot(raw: Json) -> AddBot:
    if (level := raw.get("level")) not in (None, "normal", "strong"):
        raise bad_frame("机器人只有普通和高手两种", "`level` must be normal or strong")
    return AddBot(id=raw["id"], level=level or "normal")


def _hall(raw: Json) -> FollowHall:
    club = raw.get("club")
    if club is not None and (type(club) is not str or len(club) > MOST_ID_CHARACTERS):
        raise bad_frame("亲友圈号必须是字符串", "`club` must be the club's id, as a string, or null")
    return FollowHall(id=raw["id"], club=club)


def _talk(raw: Json) -> Talk:
    talk = Talk(id=raw["id"], text=raw.get("text"), phrase=raw.get("phrase"), emoji=raw.get("emoji"))
    if len(talk.said) != 1:
        raise bad_frame("文字、快捷语、表情必须有且只有一个", "Give exactly one of `text`, `phrase` and `emoji`")
    if talk.text is not None and not is_line(talk.text, MOST_CHAT_CHARACTERS):
        raise bad_frame(
            f"聊天内容必须是一行文字，最多 {MOST_CHAT_CHARACTERS} 个字",
            f"A chat line is one line of text, of up to {MOST_CHAT_CHARACTERS} characters",
        )
    if talk.phrase is not None and (type(talk.phrase) is not str or talk.phrase not in PHRASES):
        raise bad_frame("没有这句快捷语", f"`phrase` must be one of: {', '.join(PHRASES)}")
    if talk.emoji is not None and not is_emoji(talk.emoji):
        raise bad_frame("这不是一个表情", "`emoji` must be an emoji")
    return talk


def _position(raw: Json) -> SharePosition:
    lat, lon = raw.get("lat"), raw.get("lon")
    if lat is None and lon is None:
        return SharePosition(id=raw["id"], position=None)
    if not (_is_angle(lat, 90) and _is_angle(lon, 180)):
        raise bad_frame("经纬度不正确", "`lat` must be from -90 to 90 and `lon` from -180 to 180, or both null")
    return SharePosition(id=raw["id"], position=Position(raw["lat"], raw["lon"]))


def _is_angle(value: object, most: int) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= most
