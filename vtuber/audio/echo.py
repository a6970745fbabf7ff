"""Takes the show's own sound out of the microphone, so that the host can use speakers."""

import threading
from collections import deque

import numpy as np
import soxr
from pywebrtc_audio import EchoCanceller

from vtuber.world.clauses import HEARING_RATE, Samples

FRAME = HEARING_RATE // 100  # the canceller works on 10 ms
CANCELLER_DELAY = 128
MOST_BACKLOG = HEARING_RATE // 2
BACKLOG_CHECK_FRAMES = 50
LONGEST_ECHO_FRAMES = 50
SOUNDING_RMS = 0.02
ECHO_MARGIN = 3.0
HOST_LINGERS_FRAMES = 10


class _Buffer:
    """Samples at HEARING_RATE, from a stream at any rate."""

    def __init__(self, rate: int) -> None:
        self.samples: Samples = np.zeros(0, np.float32)
        # Better qualities hold samples back for longer than an echo takes to arrive.
        self._resampler = (
            soxr.ResampleStream(rate, HEARING_RATE, 1, quality="LQ") if rate != HEARING_RATE else None
        )

    def add(self, block: Samples) -> None:
        block = self._resampler.resample_chunk(block) if self._resampler else block
        self.samples = np.concatenate([self.samples, block])[-MOST_BACKLOG:]

    def take(self, count: int) -> Samples:
        taken, self.samples = self.samples[:count], self.samples[count:]
        return taken


class _DoubleTalk:
    """Finds the frames that are too loud to be echo. The canceller would muffle them along with it.

    That matters most on headphones, where it takes the host's first interruption for an echo.
    """

    def __init__(self) -> None:
        self._played: deque[float] = deque(maxlen=LONGEST_ECHO_FRAMES)
        self._leaks: deque[float] = deque(maxlen=300)  # the microphone's level over the speakers'
        self._lingers = 0

    def __call__(self, near: Samples, far: Samples) -> bool:
        heard = float(near.std())
        self._played.append(float(far.std()))
        loudest = max(self._played)
        if self._played[-1] > SOUNDING_RMS:
            self._leaks.append(heard / loudest)
        if len(self._leaks) < LONGEST_ECHO_FRAMES:
            return False
        leak = sorted(self._leaks)[len(self._leaks) * 85 // 100]
        self._lingers = HOST_LINGERS_FRAMES if heard > ECHO_MARGIN * leak * loudest else self._lingers - 1
        return self._lingers > 0


class EchoFilter:
    """`played` runs on the speakers' thread and `clean` on the microphone's."""

    def __init__(self, speaker_rate: int, microphone_rate: int) -> None:
        self._canceller = EchoCanceller(HEARING_RATE)
        self._far, self._near = _Buffer(speaker_rate), _Buffer(microphone_rate)
        self._double_talk = _DoubleTalk()
        self._held_back: Samples = np.zeros(CANCELLER_DELAY, np.float32)
        self._lock = threading.Lock()
        self._backlogs: list[int] = []

    def played(self, block: Samples) -> None:
        with self._lock:
            self._far.add(block)

    def clean(self, block: Samples) -> Samples:
        self._near.add(block)
        frames = [self._cancel(self._near.take(FRAME)) for _ in range(len(self._near.samples) // FRAME)]
        return np.concatenate([np.zeros(0, np.float32), *frames])

    def _cancel(self, near: Samples) -> Samples:
        far = self._reference()
        cleaned: Samples = self._canceller.process(near, far)  # always, so that it keeps learning the room
        # Held back as long as the canceller holds its output, so that switching repeats no sound.
        delayed = np.concatenate([self._held_back, near])
        self._held_back = delayed[FRAME:]
        return delayed[:FRAME] if self._double_talk(near, far) else cleaned

    def _reference(self) -> Samples:
        with self._lock:
            frame = self._far.take(FRAME) if len(self._far.samples) >= FRAME else np.zeros(FRAME, np.float32)
            self._backlogs.append(len(self._far.samples))
            if len(self._backlogs) == BACKLOG_CHECK_FRAMES:
                # A reference that waits here reaches the canceller after its own echo. The two devices'
                # clocks drift, so samples that were never needed are dropped.
                if min(self._backlogs) >= 2 * FRAME:
                    self._far.take(min(self._backlogs) - FRAME)
                self._backlogs.clear()
        return frame
