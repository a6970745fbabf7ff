"""Builds a reply's clauses up into a subtitle of at most two lines."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from vtuber.stage.speech_track import duration_s
from vtuber.world.clauses import join_captions
from vtuber.world.messages import Cue

MAX_LINES = 2
LINGER_S = 1.5
_SENTENCE_BREAK = re.compile(r"[.!?…][\"'”’)]*(?:\s+|$)|[。！？][”’」』）]*")


@dataclass(frozen=True)
class Subtitle:
    speaker: str
    lines: tuple[str, ...]


class Subtitler:
    def __init__(self, wrap: Callable[[str], list[str]]) -> None:
        self._wrap = wrap
        self._cue: Cue | None = None
        self._text = ""
        self._pages: list[tuple[str, ...]] = []
        self._heard_at = -math.inf

    def subtitle(self, at: float, cue: Cue | None) -> Subtitle | None:
        if cue:
            if cue is not self._cue:
                self._begin(cue)
            self._heard_at = at
        if not self._cue or not self._pages or at - self._heard_at > LINGER_S:
            return None
        return Subtitle(self._cue.speaker, self._page(self._cue))

    def _begin(self, cue: Cue) -> None:
        previous, self._cue = self._cue, cue
        if not previous or previous.task_id != cue.task_id:
            self._text = ""
        elif previous.index == cue.index:
            return
        caption = " ".join(cue.caption.split())
        unfinished_sentence = _SENTENCE_BREAK.split(self._text)[-1]
        longer = (join_captions([kept, caption]) for kept in (self._text, unfinished_sentence) if caption)
        self._text = next((text for text in longer if len(self._wrap(text)) <= MAX_LINES), caption)
        lines = self._wrap(self._text) if self._text else []
        self._pages = [tuple(lines[i : i + MAX_LINES]) for i in range(0, len(lines), MAX_LINES)]

    def _page(self, cue: Cue) -> tuple[str, ...]:
        """A clause too long for one subtitle is shown in parts, each for its share of the time."""
        said = (self._heard_at - cue.starts_at) / max(duration_s(cue), 0.01) * len(self._text)
        for page in self._pages:
            said -= sum(map(len, page))
            if said < 0:
                return page
        return self._pages[-1]
