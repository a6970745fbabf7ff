"""Stands in for the host and their sound devices, so that the show can be timed without either."""

import asyncio
import time

import numpy as np
import soxr

from vtuber.audio.listener import Listener
from vtuber.audio.playhead import Playhead
from vtuber.audio.voice_activity import FRAME, FRAME_S
from vtuber.world.clauses import HEARING_RATE, SAMPLE_RATE, Samples


class StandIn:
    def __init__(self, playhead: Playhead, listener: Listener) -> None:
        self._playhead = playhead
        self._listener = listener
        self._unsaid: Samples = np.zeros(0, np.float32)

    async def say(self, speech: Samples) -> None:
        self._unsaid = soxr.resample(speech, SAMPLE_RATE, HEARING_RATE)
        await asyncio.sleep(len(speech) / SAMPLE_RATE)

    async def run(self) -> None:
        """Speaks into the listener and empties the playhead, both at the pace of real devices."""
        unheard = np.zeros(round(FRAME_S * self._playhead.rate), np.float32)
        at = time.perf_counter()
        while True:
            at += FRAME_S
            await asyncio.sleep(at - time.perf_counter())
            frame, self._unsaid = self._unsaid[:FRAME], self._unsaid[FRAME:]
            self._listener.hear(np.pad(frame, (0, FRAME - len(frame))), at)
            self._playhead.fill(unheard, at)
