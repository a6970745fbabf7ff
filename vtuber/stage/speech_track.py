"""Which clause is sounding at a given moment, and how far it opens the mouth."""

from collections import deque

from vtuber.world.clauses import MOUTH_RATE
from vtuber.world.messages import Cue

# If neither a cue nor Silence follows a clause, the reply is taken to be over after this long.
LONGEST_GAP_S = 3.0


def duration_s(cue: Cue) -> float:
    return len(cue.mouth) / MOUTH_RATE


def mouth_at(cue: Cue, at: float) -> float:
    step = round((at - cue.starts_at) * MOUTH_RATE)
    return float(cue.mouth[step]) if 0 <= step < len(cue.mouth) else 0.0


class SpeechTrack:
    def __init__(self) -> None:
        self._cues: deque[Cue] = deque(maxlen=8)

    def add(self, cue: Cue) -> None:
        self._cues.append(cue)

    def silence(self) -> None:
        self._cues.clear()

    def cue_at(self, at: float) -> Cue | None:
        """The last clause to have begun. It lasts through the gap before the next one."""
        cue = next((cue for cue in reversed(self._cues) if cue.starts_at <= at), None)
        return cue if cue and at < cue.starts_at + duration_s(cue) + LONGEST_GAP_S else None

    def next_start(self, at: float) -> float | None:
        return next((cue.starts_at for cue in self._cues if cue.starts_at > at), None)
