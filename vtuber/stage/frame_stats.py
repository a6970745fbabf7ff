"""How smoothly, and how well in time with the sound, a stretch of speech was drawn."""

from collections import deque
from dataclasses import dataclass

import numpy as np

MAX_FRAMES = 20_000


@dataclass(frozen=True)
class FrameStats:
    """A frame's mouth error is how far the moment its mouth was looked up for is from the end of its swap."""

    frames: int
    fps: float
    longest_gap_ms: float
    mouth_error_median_ms: float
    mouth_error_p95_ms: float
    mouth_error_max_ms: float
    cpu_ms_per_frame: float


class FrameRecorder:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, float, float]] = deque(maxlen=MAX_FRAMES)

    def record(self, mouth_at: float, swapped_at: float, cpu_clock_s: float) -> None:
        self._frames.append((mouth_at, swapped_at, cpu_clock_s))

    def finish(self) -> FrameStats | None:
        frames, self._frames = self._frames, deque(maxlen=MAX_FRAMES)
        if len(frames) < 2:
            return None
        mouth_ms, swapped_ms, cpu_ms = 1000 * np.array(frames).T
        gaps_ms = np.diff(swapped_ms)
        errors_ms = np.abs(swapped_ms - mouth_ms)
        figures = (
            1000 / gaps_ms.mean(),
            gaps_ms.max(),
            *np.percentile(errors_ms, [50, 95, 100]),
            np.diff(cpu_ms).mean(),
        )
        return FrameStats(len(frames), *(round(float(figure), 1) for figure in figures))
