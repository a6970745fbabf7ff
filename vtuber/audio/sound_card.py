"""Keeps the speakers and the microphone open, whatever is unplugged."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vtuber.audio import devices
from vtuber.audio.devices import Direction, NoDeviceError
from vtuber.audio.echo import EchoFilter
from vtuber.audio.listener import Listener
from vtuber.audio.playhead import Playhead
from vtuber.audio.recorder import record
from vtuber.audio.voice_activity import FRAME
from vtuber.world.clauses import HEARING_RATE, SAMPLE_RATE, Samples
from vtuber.world.messages import Notice, Publish

CHECK_EVERY_S = 0.5
STALLED_AFTER_S = 2.0
RETRY_EVERY_S = 5.0
_WORDS = {"input": "microphone", "output": "speakers"}


class SoundCard:
    def __init__(
        self,
        playhead: Playhead,
        listener: Listener,
        speakers: str,
        microphone: str,
        recordings: Path,
        publish: Publish,
    ) -> None:
        self.opened = asyncio.Event()
        self._listener = listener
        self._playhead = playhead
        self._names: dict[Direction, str] = {"output": speakers, "input": microphone}
        self._recordings = recordings
        self._publish = publish
        self._loop = asyncio.get_running_loop()
        self._streams: dict[Direction, Any] = {}
        self._last_block: dict[Direction, float] = {}
        self._in_use: dict[Direction, str | None] = {}
        self._recording: asyncio.Task[None] | None = None
        self._heard: Samples = np.zeros(0, np.float32)
        self._echo = EchoFilter(SAMPLE_RATE, HEARING_RATE)

    @property
    def has_microphone(self) -> bool:
        return "input" in self._streams

    async def run(self) -> None:
        try:
            while True:
                await self._open()
                await self._until_worth_reopening()
                self._listener.lost()
                await asyncio.to_thread(self._close)
                with contextlib.suppress(NoDeviceError):
                    await asyncio.to_thread(devices.rescan)
        finally:
            self._close()
            await self._stop_recording()

    async def _until_worth_reopening(self) -> None:
        """A stream has stalled, or a missing device may have been plugged in."""
        opened = time.perf_counter()
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            now = time.perf_counter()
            if any(now - self._last_block[direction] > STALLED_AFTER_S for direction in self._streams):
                return
            # Looking closes the other stream for a moment, so it waits until that is not in use.
            if len(self._streams) < 2 and now - opened > RETRY_EVERY_S and self._unused():
                return

    def _unused(self) -> bool:
        return self._playhead.idle and not self._listener.busy

    async def _open(self) -> None:
        speakers = await asyncio.to_thread(self._open_stream, "output", SAMPLE_RATE, self._play)
        microphone = await asyncio.to_thread(self._open_stream, "input", HEARING_RATE, self._listen)
        if speakers:
            await self._stop_recording()
            self._playhead.set_rate(round(speakers.samplerate))
        self._echo = EchoFilter(
            self._playhead.rate, round(microphone.samplerate) if microphone else HEARING_RATE
        )
        for direction, stream in list(self._streams.items()):
            self._last_block[direction] = time.perf_counter()
            try:
                devices.start_stream(stream)
            except NoDeviceError:
                del self._streams[direction]
        self._report()
        self.opened.set()

    def _open_stream(self, direction: Direction, rate: int, callback: Callable[..., None]) -> Any:
        with contextlib.suppress(NoDeviceError):
            device = devices.find_device(direction, self._names[direction])
            self._streams[direction] = devices.open_stream(direction, device, rate, callback)
        return self._streams.get(direction)

    def _report(self) -> None:
        for direction, wanted in self._names.items():
            name = devices.find_device(direction, wanted).name if direction in self._streams else None
            first = direction not in self._in_use
            if not first and name == self._in_use[direction]:
                continue
            self._in_use[direction] = name
            if name is None and direction == "output":
                self._start_recording()
            elif name is None:
                self._publish(Notice("There is no microphone, so type to the cast or plug one in.", "info"))
            elif wanted.casefold() not in name.casefold():
                self._publish(
                    Notice(f"No device is named `{wanted}`, so the {_WORDS[direction]} will be {name}.")
                )
            elif not first:
                self._publish(Notice(f"The {_WORDS[direction]} will now be {name}.", "info"))

    def _start_recording(self) -> None:
        file = self._recordings / time.strftime("show-%Y-%m-%d-%H%M%S.wav")
        self._publish(Notice(f"There are no speakers, so the show is recorded to {file}.", "info"))
        self._recording = asyncio.create_task(
            record(self._playhead, file, time.perf_counter(), self._publish)
        )

    async def _stop_recording(self) -> None:
        if recording := self._recording:
            self._recording = None
            recording.cancel()
            await asyncio.wait([recording])

    def _close(self) -> None:
        while self._streams:
            self._streams.popitem()[1].close(ignore_errors=True)

    # These two run on PortAudio's threads.

    def _play(self, out: Samples, frames: int, timing: Any, status: object) -> None:
        now = self._last_block["output"] = time.perf_counter()
        self._playhead.fill(out[:, 0], now + _plausible(timing.outputBufferDacTime - timing.currentTime))
        out[:, 1:] = out[:, :1]
        self._echo.played(out[:, 0].copy())

    def _listen(self, block: Samples, frames: int, timing: Any, status: object) -> None:
        now = self._last_block["input"] = time.perf_counter()
        ended_at = now - _plausible(timing.currentTime - timing.inputBufferAdcTime - devices.BLOCK_S)
        self._heard = np.concatenate([self._heard, self._echo.clean(block.mean(axis=1))])
        while len(self._heard) >= FRAME:
            frame, self._heard = self._heard[:FRAME], self._heard[FRAME:]
            self._loop.call_soon_threadsafe(
                self._listener.hear, frame, ended_at - len(self._heard) / HEARING_RATE
            )


def _plausible(delay_s: float) -> float:
    """Some drivers leave PortAudio's timestamps at zero."""
    return delay_s if 0 <= delay_s < 1 else 0.0
