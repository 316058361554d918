"""What a move does, in words, for the coach and the review. `Game.explain` answers in these terms."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from engine.moves import Move
from engine.waits import Ready
from engine.words import Text


class Explanation(NamedTuple):
    label: Text
    """The move's name, such as 出对5."""
    effects: list[Text]
    """What it does, as clauses. The most important comes first."""

    def json(self) -> dict[str, Any]:
        zh, en = "；".join(each.zh for each in self.effects), "; ".join(each.en for each in self.effects)
        return {"label": self.label.json(), "does": Text(zh, en[:1].upper() + en[1:]).json()}


def unexplained(move: Move) -> Explanation:
    """For a game that has no words of its own."""
    words = " ".join(map(str, [move["do"], *move.get("cards", ()), *([move["value"]] if "value" in move else [])]))
    return Explanation(Text(words, words), [])


def listing(names: Iterable[Text]) -> Text:
    names = list(names)
    return Text("、".join(name.zh for name in names), ", ".join(name.en for name in names))


def waiting_for(ready: Ready, names: Mapping[str, Text]) -> Text:
    cards, left = (
        listing(names[wait["card"]] for wait in ready["waits"]),
        sum(wait["unseen"] for wait in ready["waits"]),
    )
    return Text(f"听{cards.zh}，还有{left}张没见到", f"leaves you ready, waiting for {cards.en} ({left} unseen)")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
