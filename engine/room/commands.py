"""The form of what a client sends on its socket."""

from collections.abc import Callable, Mapping

from engine.game import Json
from engine.moves import read_move
from engine.room.phrases import PHRASES
from engine.room.texts import is_emoji, is_line
from engine.words import Refusal, Text

MOST_ID_CHARACTERS = 64
MOST_ENTROPY_CHARACTERS = 64
MOST_CHAT_CHARACTERS = 200


def command_id(raw: object) -> str | None:
    """The frame's id, if it has one that can be acknowledged."""
    given = raw.get("id") if type(raw) is dict else None
    return given if type(given) is str and 0 < len(given) <= MOST_ID_CHARACTERS else None


def read_command(raw: object) -> Json:
    """A copy with only the known fields, each of the right type. Raises `Refusal`."""
    if type(raw) is not dict:
        raise bad_frame("每一帧必须是一个 JSON 对象", "A frame is one JSON object")
    kind = raw.get("t")
    if type(kind) is not str or kind not in _READERS:
        kinds = ", ".join(_READERS)
        raise bad_frame(f"t 只能是 {kinds}", f"`t` must be one of: {kinds}")
    if command_id(raw) is None:
        raise bad_frame(
            f"id 必须是 1 到 {MOST_ID_CHARACTERS} 个字符",
            f"`id` must be a string of 1 to {MOST_ID_CHARACTERS} characters",
        )
    command = _READERS[kind](raw)
    command["t"], command["id"] = kind, raw["id"]
    if (code := raw.get("room")) is not None:
        if type(code) is not str or len(code) > MOST_ID_CHARACTERS:
            raise bad_frame("room 必须是字符串形式的房间号", "`room` must be the room's code, as a string")
        command["room"] = code
    if raw.get("hand") is not None:
        command["hand"] = _whole_number(raw, "hand")
    return command


def bad_frame(zh: str, en: str) -> Refusal:
    return Refusal("bad_frame", Text(zh, en))


def _whole_number(raw: Json, key: str) -> int:
    value = raw.get(key)
    if type(value) is not int:
        raise bad_frame(f"{key} 必须是整数", f"`{key}` must be a whole number")
    return value


def _nothing(_: Json) -> Json:
    return {}


def _ready(raw: Json) -> Json:
    entropy = raw.get("entropy")
    if entropy is not None and (type(entropy) is not str or len(entropy) > MOST_ENTROPY_CHARACTERS):
        raise bad_frame(
            f"entropy 最多 {MOST_ENTROPY_CHARACTERS} 个字符",
            f"`entropy` must be a string of up to {MOST_ENTROPY_CHARACTERS} characters",
        )
    return {"entropy": entropy}


def _move(raw: Json) -> Json:
    return {"ask": _whole_number(raw, "ask"), "move": read_move(raw.get("move"))}


def _vote(raw: Json) -> Json:
    if type(raw.get("agree")) is not bool:
        raise bad_frame("agree 只能是 true 或 false", "`agree` must be true or false")
    return {"vote": _whole_number(raw, "vote"), "agree": raw["agree"]}


def _talk(raw: Json) -> Json:
    said = {key: raw[key] for key in ("text", "phrase", "emoji") if raw.get(key) is not None}
    if len(said) != 1:
        raise bad_frame("text、phrase、emoji 必须有且只有一个", "Give exactly one of `text`, `phrase` and `emoji`")
    if "text" in said and not is_line(said["text"], MOST_CHAT_CHARACTERS):
        raise bad_frame(
            f"聊天内容必须是一行文字，最多 {MOST_CHAT_CHARACTERS} 个字",
            f"A chat line is one line of text, of up to {MOST_CHAT_CHARACTERS} characters",
        )
    if "phrase" in said and (type(said["phrase"]) is not str or said["phrase"] not in PHRASES):
        raise bad_frame("没有这句快捷语", f"`phrase` must be one of: {', '.join(PHRASES)}")
    if "emoji" in said and not is_emoji(said["emoji"]):
        raise bad_frame("emoji 必须是一个表情", "`emoji` must be an emoji")
    return {"said": said}


def _position(raw: Json) -> Json:
    lat, lon = raw.get("lat"), raw.get("lon")
    if lat is None and lon is None:
        return {"position": None}
    if not (_is_angle(lat, 90) and _is_angle(lon, 180)):
        raise bad_frame("经纬度不正确", "`lat` must be from -90 to 90 and `lon` from -180 to 180, or both null")
    return {"position": {"lat": lat, "lon": lon}}


def _is_angle(value: object, most: int) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= most


_READERS: Mapping[str, Callable[[Json], Json]] = {
    "ready": _ready,
    "move": _move,
    "leave": _nothing,
    "add_bot": _nothing,
    "dissolve": _nothing,
    "vote": _vote,
    "hint": _nothing,
    "talk": _talk,
    "position": _position,
    "ping": _nothing,
}
