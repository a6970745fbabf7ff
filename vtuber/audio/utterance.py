"""One turn of the host's speech, as it grows."""

from collections.abc import Iterable

import numpy as np

from vtuber.audio.voice_activity import FRAME_S
from vtuber.world.clauses import Samples, join_captions
from vtuber.world.events import MAX_TEXT_CHARS

# Words before a clear pause are recognised for the last time once there are this many seconds of them,
# so that the wait after a long turn is that of its last stretch.
SETTLE_AFTER_S = 4.0
CLEAR_PAUSE_S = 0.3
KEPT_SILENCE_FRAMES = 8


class Utterance:
    def __init__(self, lead_in: Iterable[Samples]) -> None:
        self.voiced_frames = 0
        self.silent_frames = 0
        self.last_voiced_at = 0.0
        self.deliberate = False  # the talk key was pressed for it
        self.closed = False  # nothing more will be added
        self._frames = list(lead_in)
        self._settled = ""
        self._latest = ""
        self._recognised = (0, 0)  # frames, and voiced frames, that the last full recognition covers
        self._seen = 0  # voiced frames that `_latest` covers

    @property
    def text(self) -> str:
        return join_captions([self._settled, self._latest])[-MAX_TEXT_CHARS:]

    @property
    def voiced_s(self) -> float:
        return self.voiced_frames * FRAME_S

    @property
    def silence_s(self) -> float:
        return self.silent_frames * FRAME_S

    @property
    def unsettled_s(self) -> float:
        return len(self._frames) * FRAME_S

    @property
    def unrecognised_s(self) -> float:
        return (self.voiced_frames - self._recognised[1]) * FRAME_S

    @property
    def unseen_s(self) -> float:
        """Speech that not even a rough recognition covers."""
        return (self.voiced_frames - self._seen) * FRAME_S

    def add(self, frame: Samples, voiced: bool, ended_at: float) -> None:
        if self.closed:
            return
        if voiced:
            if (
                self.silence_s >= CLEAR_PAUSE_S
                and not self.unrecognised_s
                and self.unsettled_s >= SETTLE_AFTER_S
            ):
                self.settle()
            self.voiced_frames += 1
            self.silent_frames, self.last_voiced_at = 0, ended_at
        else:
            self.silent_frames += 1
        self._frames.append(frame)

    def snapshot(self) -> tuple[Samples, tuple[int, int]]:
        """The audio still open to recognition, and a ticket to hand to `recognised` with its text."""
        frames = len(self._frames) - max(0, self.silent_frames - KEPT_SILENCE_FRAMES)
        return np.concatenate(self._frames[:frames]), (frames, self.voiced_frames)

    def recognised(self, text: str, ticket: tuple[int, int], *, rough: bool) -> None:
        self._latest, self._seen = text, ticket[1]
        if not rough:
            self._recognised = ticket

    def settle(self) -> None:
        self._settled, self._latest = self.text, ""
        del self._frames[: self._recognised[0]]
        self._recognised = (0, self._recognised[1])
