"""A reply from the moment it is begun until it has been heard or dropped."""

import math
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field

from vtuber.world.clauses import Clause, join_captions, words_of
from vtuber.world.events import Event
from vtuber.world.protocols import Playback


@dataclass(eq=False)
class Task:
    event: Event
    speaker: str
    skill: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    clauses: list[Clause] = field(default_factory=list)
    playbacks: list[Playback] = field(default_factory=list)  # of the clauses given to the speakers so far
    prepared: bool = False
    marks: dict[str, float] = field(default_factory=dict)  # when each stage was first done

    @property
    def playable(self) -> bool:
        return bool(self.clauses) or self.prepared

    @property
    def started(self) -> bool:
        return bool(self.playbacks)

    @property
    def complete(self) -> bool:
        """Played to its end."""
        return self.prepared and sum(p.finished.done() for p in self.playbacks) == len(self.clauses)

    @property
    def unplayed_s(self) -> float:
        return sum(clause.duration_s for clause in self.clauses) - sum(p.played_s for p in self.playbacks)

    @property
    def text(self) -> str:
        return join_captions(clause.caption for clause in self.clauses)

    @property
    def heard(self) -> str:
        return join_captions(self._heard_captions())

    def _heard_captions(self) -> Iterable[str]:
        for clause, playback in zip(self.clauses, self.playbacks, strict=False):
            if playback.finished.done():
                yield clause.caption
            elif playback.played_s:
                words = words_of(clause.caption)
                yield "".join(words[: math.floor(len(words) * playback.played_s / clause.duration_s)]).strip()
