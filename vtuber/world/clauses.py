"""The unit of performance: a stretch of sound with what to show while it plays."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Samples: TypeAlias = NDArray[np.float32]

SAMPLE_RATE = 48_000
MOUTH_RATE = 100  # mouth values a second


@dataclass(frozen=True, eq=False)
class Clause:
    caption: str  # empty for sound without words, such as a song's introduction
    audio: Samples  # mono, at SAMPLE_RATE
    mouth: Samples  # 0 (shut) to 1 (wide open), at MOUTH_RATE
    expression: str | None = None  # happy, sad, angry, surprised, shy, smug or thinking
    motion: str | None = None  # Nod, Shake, Tilt, Bounce or Wave

    @property
    def duration_s(self) -> float:
        return len(self.audio) / SAMPLE_RATE
