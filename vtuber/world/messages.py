"""What every front end sends to the show (commands) and sees of it (updates)."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

from vtuber.world.clauses import Samples
from vtuber.world.events import Event


class ListeningMode(StrEnum):
    ALWAYS = "always"
    NAMED = "named"
    PUSH_TO_TALK = "push-to-talk"


@dataclass(frozen=True)
class Say:
    """The host typed a line."""

    text: str


@dataclass(frozen=True)
class Skip:
    """Stop the reply or song that is playing."""


@dataclass(frozen=True)
class SetListening:
    mode: ListeningMode
    muted: bool


@dataclass(frozen=True)
class HoldToTalk:
    down: bool


@dataclass(frozen=True)
class Quit:
    pass


Command: TypeAlias = Say | Skip | SetListening | HoldToTalk | Quit


@dataclass(frozen=True)
class Loading:
    what: str
    fraction: float | None = None


@dataclass(frozen=True)
class Ready:
    pass


@dataclass(frozen=True)
class Notice:
    """For the operator only: never spoken and never on the stage."""

    text: str
    level: Literal["info", "fault"] = "fault"


@dataclass(frozen=True)
class Listening:
    mode: ListeningMode
    muted: bool


@dataclass(frozen=True)
class Hearing:
    """The host is speaking; `text` is what has been recognised so far. Not `active` once they are done."""

    active: bool
    text: str = ""


@dataclass(frozen=True)
class Posted:
    """Someone outside the cast said or did something."""

    event: Event


@dataclass(frozen=True)
class Hurrying:
    """Someone is waiting for a reply's first sound, so other work should leave the cores alone."""

    active: bool


@dataclass(frozen=True, eq=False)
class Cue:
    """A clause reaches the ear at `starts_at`, on `time.perf_counter`, which all processes share.

    It comes a few tens of milliseconds early, while the previous clause may still be sounding. After a
    pause the same clause is cued again, with `starts_at` in the past, so that the mouth picks up mid-way.
    """

    task_id: str
    index: int  # of the clause within its task
    speaker: str
    caption: str
    mouth: Samples
    starts_at: float
    expression: str | None = None
    motion: str | None = None


@dataclass(frozen=True)
class Silence:
    """The sound has stopped: the task is over, or paused while the host talks."""


@dataclass(frozen=True)
class Spoken:
    """A task is over. `text` is the part that was heard; times are on the show's Clock."""

    task_id: str
    speaker: str
    text: str
    reply_to: tuple[str, ...]
    skill: str
    start: float
    end: float
    interrupted: bool


@dataclass(frozen=True)
class Timed:
    """Milliseconds from the end of the host's words (or an event's arrival) to each stage of its reply."""

    task_id: str
    stages_ms: dict[str, float]


Update: TypeAlias = (
    Loading | Ready | Notice | Listening | Hearing | Posted | Hurrying | Cue | Silence | Spoken | Timed
)
Publish: TypeAlias = Callable[[Update], None]
