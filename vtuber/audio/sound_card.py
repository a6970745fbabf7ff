"""Keeps the speakers and the microphone open, whatever is unplugged."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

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
RETRY_S, RETRY_BESIDE_A_STREAM_S = 3.0, 15.0
LULL_S = 3.0
T = TypeVar("T")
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
        self._thread = ThreadPoolExecutor(1, "sound")
        self._faults: dict[Direction, str] = {}
        self._streams: dict[Direction, Any] = {}
        self._last_block: dict[Direction, float] = {}
        self._in_use: dict[Direction, str | None] = {}
        self._recording: asyncio.Task[None] | None = None
        self._heard: Samples = np.zeros(0, np.float32)
        self._echo: EchoFilter | None = None  # set while the streams may play and listen

    @property
    def has_microphone(self) -> bool:
        return "input" in self._streams

    async def run(self) -> None:
        try:
            while True:
                await self._open()
                await self._until_worth_reopening()
                self._listener.lost()
                await self._on_thread(self._close_and_rescan)
        finally:
            await self._stop_recording()
            with contextlib.suppress(TimeoutError):  # A driver that hangs must not keep the show open.
                await asyncio.wait_for(self._on_thread(self._close), STALLED_AFTER_S)
            self._thread.shutdown(wait=False)

    def _on_thread(self, work: Callable[[], T]) -> Awaitable[T]:
        """Windows ties a sound stream to the thread that made it, so one thread makes every call."""
        return self._loop.run_in_executor(self._thread, work)

    async def _until_worth_reopening(self) -> None:
        """A stream has stalled, or a missing device may have been plugged in."""
        opened = time.perf_counter()
        # Looking closes the other stream for a moment, so with one open it is rare and waits for a lull.
        retry_s = RETRY_BESIDE_A_STREAM_S if self._streams else RETRY_S
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            now = time.perf_counter()
            if any(now - self._last_block[direction] > STALLED_AFTER_S for direction in self._streams):
                return
            lull = not self._streams or (self._playhead.idle_s > LULL_S and not self._listener.busy)
            if len(self._streams) < 2 and now - opened > retry_s and lull:
                return

    async def _open(self) -> None:
        found = await self._on_thread(self._open_streams)
        await self._on_thread(self._start_streams)
        if speakers := self._streams.get("output"):
            await self._stop_recording()
            self._playhead.set_rate(round(speakers.samplerate))
        elif not self._recording:
            self._start_recording()
        microphone = self._streams.get("input")
        self._echo = EchoFilter(
            self._playhead.rate, round(microphone.samplerate) if microphone else HEARING_RATE
        )
        for direction in self._names:
            self._report(direction, found[direction] if direction in self._streams else None)
        self.opened.set()

    def _open_streams(self) -> dict[Direction, str]:
        found: dict[Direction, str] = {}
        wanted: dict[Direction, tuple[int, Callable[..., None]]] = {
            "output": (SAMPLE_RATE, self._play),
            "input": (HEARING_RATE, self._listen),
        }
        for direction, (rate, callback) in wanted.items():
            for name in dict.fromkeys([self._names[direction], ""]):  # A named device may be busy.
                try:
                    device = devices.find_device(direction, name)
                    self._streams[direction] = devices.open_stream(direction, device, rate, callback)
                except NoDeviceError as error:
                    self._faults[direction] = str(error)
                else:
                    found[direction] = device.name
                    break
        return found

    def _start_streams(self) -> None:
        for direction, stream in list(self._streams.items()):
            self._last_block[direction] = time.perf_counter()
            try:
                devices.start_stream(stream)
            except NoDeviceError as error:
                self._faults[direction] = str(error)
                del self._streams[direction]

    def _report(self, direction: Direction, name: str | None) -> None:
        wanted, first = self._names[direction], direction not in self._in_use
        if not first and name == self._in_use[direction]:
            return
        self._in_use[direction] = name
        if name is None:
            if direction == "input":
                text = (
                    f"There is no microphone ({self._faults[direction]}), so type to the cast or plug one in."
                )
                self._publish(Notice(text, "info" if first else "fault"))
        elif wanted.casefold() not in name.casefold():
            self._publish(
                Notice(f"`{wanted}` is missing or busy, so the {_WORDS[direction]} will be {name}.")
            )
        elif not first:
            self._publish(Notice(f"The {_WORDS[direction]} will now be {name}.", "info"))

    def _start_recording(self) -> None:
        file = self._recordings / time.strftime("show-%Y-%m-%d-%H%M%S.wav")
        self._publish(
            Notice(f"There are no speakers ({self._faults['output']}), so the show is recorded to {file}.")
        )
        self._recording = asyncio.create_task(
            record(self._playhead, file, time.perf_counter(), self._publish)
        )

    async def _stop_recording(self) -> None:
        if recording := self._recording:
            self._recording = None
            recording.cancel()
            await asyncio.wait([recording])

    def _close_and_rescan(self) -> None:
        self._close()
        with contextlib.suppress(NoDeviceError):
            devices.rescan()

    def _close(self) -> None:
        self._echo = None
        while self._streams:
            self._streams.popitem()[1].close(ignore_errors=True)

    # These two run on PortAudio's threads.

    def _play(self, out: Samples, frames: int, timing: Any, status: object) -> None:
        now = self._last_block["output"] = time.perf_counter()
        out[:] = 0
        if echo := self._echo:
            self._playhead.fill(out[:, 0], now + _plausible(timing.outputBufferDacTime - timing.currentTime))
            out[:, 1:] = out[:, :1]
            echo.played(out[:, 0].copy())

    def _listen(self, block: Samples, frames: int, timing: Any, status: object) -> None:
        now = self._last_block["input"] = time.perf_counter()
        if not (echo := self._echo):
            return
        ended_at = now - _plausible(timing.currentTime - timing.inputBufferAdcTime - devices.BLOCK_S)
        self._heard = np.concatenate([self._heard, echo.clean(block.mean(axis=1))])
        while len(self._heard) >= FRAME:
            frame, self._heard = self._heard[:FRAME], self._heard[FRAME:]
            self._loop.call_soon_threadsafe(
                self._listener.hear, frame, ended_at - len(self._heard) / HEARING_RATE
            )


def _plausible(delay_s: float) -> float:
    """Some drivers leave PortAudio's timestamps at zero."""
    return delay_s if 0 <= delay_s < 1 else 0.0
