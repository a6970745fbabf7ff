"""Immutable records of things that happened."""

import math
import uuid
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

MAX_TEXT_CHARS = 2000


class Kind(StrEnum):
    HOST = "host"
    PAID = "paid"
    GIFT = "gift"
    SUB = "sub"
    RAID = "raid"
    FOLLOW = "follow"
    GAME = "game"
    CHAT = "chat"
    LINE = "line"  # what one character said, offered to another
    DELETE = "delete"
    BAN = "ban"
    VIEWERS = "viewers"


class Priority(IntEnum):
    """Lower goes first."""

    HOST = 0
    PAID = 1
    NOTABLE = 2
    CHAT = 3
    BANTER = 4


_PRIORITIES = {
    Kind.HOST: Priority.HOST,
    Kind.PAID: Priority.PAID,
    Kind.GIFT: Priority.PAID,
    Kind.SUB: Priority.PAID,
    Kind.RAID: Priority.NOTABLE,
    Kind.GAME: Priority.NOTABLE,
    Kind.LINE: Priority.BANTER,
}
_LIFETIMES_S = {Priority.NOTABLE: 60.0, Priority.CHAT: 30.0, Priority.BANTER: 30.0}


def _storable(text: str) -> str:
    """Half an emoji, which JSON can spell, would stop every library that wants UTF-8."""
    return text.encode(errors="ignore").decode()


@dataclass(frozen=True)
class Author:
    """Identity is the platform and the user id; the name may change."""

    platform: str
    user_id: str
    name: str = field(compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", _storable(self.name))

    @classmethod
    def host(cls, name: str) -> "Author":
        return cls("studio", "host", name)

    @property
    def is_viewer(self) -> bool:
        return self.platform not in ("studio", "cast")

    @classmethod
    def character(cls, name: str) -> "Author":
        return cls("cast", name, name)


@dataclass(frozen=True)
class Event:
    kind: Kind
    author: Author
    text: str
    at: float  # on the show's Clock
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    addressee: str | None = None
    amount: float = 0.0
    currency: str = ""
    target: str = ""  # the id that a DELETE removes
    count: int = 0  # viewers in the room, or raiders
    depth: int = 0  # character lines in a row that led to this one

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _storable(self.text))

    def removes(self, other: "Event") -> bool:
        return (
            other.id == self.target
            if self.kind is Kind.DELETE
            else self.kind is Kind.BAN and other.author == self.author
        )

    @property
    def priority(self) -> Priority:
        return _PRIORITIES.get(self.kind, Priority.CHAT)

    @property
    def expires_at(self) -> float:
        return self.at + _LIFETIMES_S.get(self.priority, math.inf)
