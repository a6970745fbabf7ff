"""Plays the show into a wav file at the pace of real speakers."""

import asyncio
import contextlib
import time
import wave
from pathlib import Path

import numpy as np

from vtuber.audio.playhead import Playhead
from vtuber.world.messages import Notice, Publish

BLOCK_S = 0.02
MOST_WAV_BYTES = 2**31  # about six hours; many programs cannot open a larger wav


async def record(playhead: Playhead, file: Path, began: float, publish: Publish) -> None:
    """The file starts at `began` and is valid at every moment. If it cannot grow, playing goes on."""
    block = np.zeros(round(BLOCK_S * playhead.rate), np.float32)
    wav = _Wav(file, playhead.rate, publish)
    try:
        while True:
            while (at := began + wav.frames / playhead.rate) <= time.perf_counter():
                playhead.fill(block, at)
                wav.add((np.clip(block, -1, 1) * 32767).astype("<i2").tobytes())
            await asyncio.sleep(at - time.perf_counter())
    finally:
        wav.close()


class _Wav:
    def __init__(self, file: Path, rate: int, publish: Publish) -> None:
        self.frames = 0
        self._file = file
        self._publish = publish
        self._closing = contextlib.ExitStack()
        self._writer: wave.Wave_write | None = None
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            stream = self._closing.enter_context(file.open("wb"))
            self._writer = self._closing.enter_context(wave.Wave_write(stream))
            self._writer.setparams((1, 2, rate, 0, "NONE", ""))
        except OSError as error:
            self._give_up(f"{error.strerror}; free some disk space or choose another folder")

    def add(self, data: bytes) -> None:
        self.frames += len(data) // 2
        if not self._writer:
            return
        try:
            self._writer.writeframes(data)
        except OSError as error:
            self._give_up(f"{error.strerror}; free some disk space")
        if self.frames * 2 > MOST_WAV_BYTES:
            self._give_up("it has reached 2 GB; restart the show for a new one")

    def close(self) -> None:
        self._writer = None
        with contextlib.suppress(OSError):
            self._closing.close()

    def _give_up(self, why: str) -> None:
        self.close()
        self._publish(Notice(f"The recording {self._file} has stopped: {why}."))
