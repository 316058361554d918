"""Words shown to players, and the refusals that carry them."""

from typing import Any, NamedTuple


class Text(NamedTuple):
    zh: str
    en: str

    def json(self) -> dict[str, str]:
        return {"zh": self.zh, "en": self.en}


class Refusal(Exception):
    """The caller's mistake, never ours. Whatever raised it has changed nothing."""

    def __init__(self, code: str, text: Text, **details: Any) -> None:
        """`details` are further keys of the error, for programs."""
        super().__init__(code, text)
        self.code = code
        self.text = text
        self.details = details

    def __str__(self) -> str:
        return self.text.en

    def json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.text.zh, "message_en": self.text.en, **self.details}


class IllegalMove(Refusal):
    """A move that the rules do not allow now."""


class BadSetup(Refusal):
    """Options, a carry or a deal that make no sense for the game."""


HAND_OVER = Text("这一局已经结束", "The hand is over")
NOT_YOUR_TURN = Text("还没轮到你", "It is not your turn")
NOT_ALLOWED = Text("现在不能这样操作", "That move is not open to you now")
NOT_HELD = Text("你没有这些牌", "You do not hold those cards")
