"""Creating, looking at and joining a room, and its voice clips."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from engine.options import read_options
from engine.registry import find_game
from engine.room.terms import DEFAULT_HANDS, MOST_AUTO_PLAY_S, MOST_HANDS, Level, Setup
from engine.room.texts import read_code
from engine.search.advice import no_search
from engine.words import Refusal, Text
from gateway.http.models.answers import Answer, Time, sometimes_absent
from gateway.http.models.common import GAME_NAMES, PAY_NAMES, GameId, Options, Pay, ShownPrice, StrongBot
from gateway.http.models.inputs import Input, Rule, choice, line, must, path_id, switch, whole_number

MOST_CLIP_S = 15
_MOST_SEATS = 100
_MOST_PINS = 10

_PIN = re.compile(r"[A-Z]:-?[0-9]{1,3}(\.[0-9]{1,6})?,-?[0-9]{1,2}(\.[0-9]{1,6})?")
_SECONDS = re.compile(r"[0-9]{1,3}(\.[0-9]{1,20})?")
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]{1,260}", re.ASCII)


class RoomCodePath(Input):
    code: Annotated[str, path_id("房间号", lambda pasted: read_code(pasted, 6))]


class ClipPath(Input):
    clip: Annotated[str, path_id("语音编号")]


class RoomTerms(Input):
    game: Annotated[str, choice("游戏", GAME_NAMES, "unknown_game")]
    options: Annotated[Options, Rule("玩法选项", Text("必须是一个对象", "must be an object"), code="bad_options")] = (
        Field(default_factory=lambda: Options({}))
    )
    hands: Annotated[int, whole_number("局数", 1, MOST_HANDS, "bad_options")] = DEFAULT_HANDS
    """Ignored where the game plays a pot."""
    hints: Annotated[bool, switch("出牌建议")] = True
    """Whether a seat may ask what the bot would do."""
    spectators: Annotated[bool, switch("观战")] = False
    auto_play_s: Annotated[int | None, whole_number("托管秒数", 1, MOST_AUTO_PLAY_S, "bad_options")] = None
    """The bot plays for a person who keeps the table waiting this long. Without it, nothing is played for anyone."""

    @field_validator("options", mode="before")
    @classmethod
    def _check_with_the_game(cls, given: object, info: ValidationInfo) -> object:
        """The game's own refusal names the option. Without a valid game, that field's refusal comes first."""
        return read_options(find_game(info.data["game"]).options, given) if "game" in info.data else given

    def setup(self) -> Setup:
        """What the room is created with, all defaults filled in."""
        game = find_game(self.game)
        options = read_options(game.options, self.options.root)
        hands = None if game.plays_pot else self.hands
        return Setup(game.id, options, hands, "owner", self.hints, self.spectators, self.auto_play_s)


class NewRoom(RoomTerms):
    pay: Annotated[str, choice("支付方式", PAY_NAMES, "bad_options")] = "owner"
    sit: Annotated[bool, switch("房主入座")] = True
    """False opens the room for others (代开). The host then pays."""
    price: ShownPrice = None
    """The whole price that the player was shown. If it is now another, the answer is `price_changed`."""

    def setup(self) -> Setup:
        if self.pay == "split" and not self.sit:
            raise Refusal(
                "bad_options", Text("代开的房间只能由房主支付", "A host who does not sit pays: `pay` must be owner")
            )
        return replace(super().setup(), pay="split" if self.pay == "split" else "owner")


class NewPractice(Input):
    game: Annotated[str, choice("游戏", GAME_NAMES, "unknown_game")]
    level: Annotated[Level, choice("机器人水平", {"normal": "普通", "strong": "高手"})] = "normal"
    """Of the bots."""

    def setup(self) -> Setup:
        """One hand by the game's default options, even where a match is otherwise a pot."""
        game = find_game(self.game)
        if self.level == "strong" and game.sampler is None:
            raise no_search()
        return Setup(game.id, read_options(game.options, {}), 1, "owner")


class SeatToClear(Input):
    seat: Annotated[int, whole_number("座位号", 0, _MOST_SEATS - 1)]
    player: Annotated[str | None, line("玩家编号", 64)] = None
    """With this id, the request is refused as `stale` if the seat is no longer that player's."""
    kept: Annotated[bool, switch("留座")] = False
    """Only give up a kept seat. The request is refused as `stale` if somebody has sat down in it."""


class ClipQuery(Input):
    seconds: Annotated[
        float | None,
        Rule(
            "语音时长",
            Text(f"必须是 0 到 {MOST_CLIP_S} 秒", f"must be a number from 0 to {MOST_CLIP_S}"),
            (
                Field(ge=0, le=MOST_CLIP_S),
                BeforeValidator(lambda text: float(text) if _SECONDS.fullmatch(text) else text),
            ),
        ),
    ] = None


class MapPins(Input):
    pins: Annotated[
        list[str],
        Rule(
            "位置",
            Text("格式不正确", f"must be a list of 1 to {_MOST_PINS} like A:116.404,39.915"),
            (Field(min_length=1, max_length=_MOST_PINS), must(lambda pins: all(map(_PIN.fullmatch, pins)))),
        ),
    ]
    """Each is a letter, a longitude and a latitude, in GCJ-02."""


class QrCodeQuery(Input):
    origin: Annotated[
        str,
        Rule("网址", Text("格式不正确", "must look like https://host or http://host:port"), (must(_ORIGIN.fullmatch),)),
    ]


class CreatedRoom(Answer):
    code: str
    match: str


class InvitationSeat(Answer):
    name: str
    bot: bool


class KeptSeats(Answer):
    until: Time
    names: list[str | None]
    """For each seat, the player for whom it is kept."""


class NamedClub(Answer):
    id: str
    name: str


class ShownRoom(Answer):
    code: str
    game: GameId
    options: Options
    hands: int | None
    pay: Pay
    price: int
    share: int
    hints: bool
    spectators: bool
    auto_play_s: int | None
    for_others: bool
    """Its host opened it without sitting down (代开)."""
    started: bool
    kept: KeptSeats | None
    """Only in a rematch."""


class Invitation(ShownRoom):
    seats: list[InvitationSeat | None]
    host: str | None
    """The host's name. Null at a club's table."""
    club: NamedClub | None
    """Its fund pays, and only its members may sit or watch."""


class HostedSeat(InvitationSeat):
    player: str
    level: StrongBot = sometimes_absent()


class HostedRoom(ShownRoom):
    match: str
    seats: list[HostedSeat | None]
    totals: list[int]
    hands_played: int
    created_at: Time


class HostedRooms(Answer):
    rooms: list[HostedRoom]


class Joined(Answer):
    seat: int


class SentClip(Answer):
    clip: str
