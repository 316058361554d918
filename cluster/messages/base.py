"""What all messages to a mailbox have in common."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args

from pydantic import PlainValidator

from engine.room.commands import Command
from engine.room.kinds import parse_command

Answer = TypeVar("Answer")

AnyCommand = Annotated[Command, PlainValidator(parse_command)]


class Message(Generic[Answer]):
    """A dataclass that names its kind and the type of its answer. It may be lost, repeated or late."""

    kind: ClassVar[str]
    answer_type: ClassVar[Any]

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind, [cls.answer_type] = kind, get_args(vars(cls)["__orig_bases__"][0])


@dataclass(frozen=True)
class Request:
    """A message as it travels. A caller who waits for the answer gives `reply_to` and `call`."""

    t: str
    body: Any
    reply_to: str | None = None
    call: int | None = None


@dataclass(frozen=True)
class Reply:
    call: int | None
    answer: Any = None
    refused: dict[str, Any] | None = None
