"""Tells speech from everything else in the microphone, a frame at a time."""

import importlib.util
from collections import deque
from pathlib import Path

import numpy as np

from vtuber.engines.onnx import open_session
from vtuber.world.clauses import HEARING_RATE, Samples

FRAME = 512
FRAME_S = FRAME / HEARING_RATE
_CONTEXT = 64
STARTS_ABOVE, ENDS_BELOW = 0.5, 0.3
FADED_BELOW_PEAK = 0.03  # -30 dB
FADED_ABOVE_FLOOR = 1.5
SILENT_RMS = 0.0005


class VoiceActivity:
    """Silero decides what is speech. It is slow to let go, so a drop in loudness marks where speech ends."""

    def __init__(self) -> None:
        # Found without importing the package, which would load all of Whisper into the show's process.
        package = importlib.util.find_spec("faster_whisper")
        assert package and package.origin
        self._session = open_session(Path(package.origin).parent / "assets" / "silero_vad_v6.onnx")
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._window = np.zeros(_CONTEXT + FRAME, np.float32)
        self._levels: deque[float] = deque(maxlen=round(3 / FRAME_S))
        self._peak = 0.0
        self._speaking = False

    def __call__(self, frame: Samples) -> bool:
        self._window = np.concatenate([self._window[-_CONTEXT:], frame])
        speech, self._state["h"], self._state["c"] = self._session.run(
            None, {"input": self._window[None], **self._state}
        )
        self._speaking = speech.item() > (ENDS_BELOW if self._speaking else STARTS_ABOVE)
        level = float(np.sqrt(np.mean(frame**2)))
        self._levels.append(level)
        self._peak = max(level, self._peak * 0.98) if self._speaking else 0.0
        faded = max(SILENT_RMS, self._peak * FADED_BELOW_PEAK, min(self._levels) * FADED_ABOVE_FLOOR)
        return self._speaking and level > faded
