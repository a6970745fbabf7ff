import asyncio
import sys
import time
import types
import wave
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from tests.screen import until
from tests.virtual import clause, running
from vtuber.audio import devices, sound_card
from vtuber.audio.playhead import Playhead
from vtuber.audio.recorder import record


async def test_clauses_join_without_a_gap_unless_they_ask_for_a_pause():
    playhead, starts = Playhead(), []
    for pause_s in (0, 0, 0.103):
        last = playhead.play(clause("one", pause_before_s=pause_s), starts.append)
    out = np.zeros((100, 480), np.float32)
    for number, block in enumerate(out):
        playhead.fill(block, 50 + number / 100)
    assert await last.finished == pytest.approx(50.853)
    assert starts == pytest.approx([50, 50.25, 50.603])
    assert out.ravel()[:24000].all()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
async def test_the_show_plays_on_when_the_recording_fills_the_disk():
    playhead, notices = Playhead(), []
    async with running(record(playhead, Path("/dev/full"), time.perf_counter(), notices.append)):
        await playhead.play(clause("one two"), print).finished
    assert [notice.text for notice in notices] == [
        "The recording /dev/full has stopped: No space left on device; free some disk space."
    ]


class PortAudio(types.SimpleNamespace):
    """Devices that take only stereo at 44.1 kHz, and whose streams are pumped by the test."""

    class PortAudioError(Exception):
        pass

    def __init__(self, *names):
        super().__init__(names=list(names), streams=[], starts=True, default=types.SimpleNamespace(hostapi=0))
        self._terminate = self._initialize = lambda: None

    def query_hostapis(self):
        return [{"name": "ALSA", "default_input_device": 0, "default_output_device": 0}]

    def query_devices(self):
        shape = {
            "hostapi": 0,
            "default_samplerate": 44100.0,
            "max_input_channels": 0,
            "max_output_channels": 2,
        }
        return [{"index": index, "name": name, **shape} for index, name in enumerate(self.names)]

    def OutputStream(self, rate, block, index, channels, *_, callback):
        if (rate, channels) != (44100, 2):
            raise self.PortAudioError("invalid sample rate")
        start = Mock(side_effect=None if self.starts else self.PortAudioError("in use"))
        self.streams.append(Mock(samplerate=rate, device=self.names[index], callback=callback, start=start))
        return self.streams[-1]


@pytest.fixture
def portaudio(monkeypatch):
    fake = PortAudio("Speakers", "USB Headset (2)", "CABLE Input")
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    for name in ("CHECK_EVERY_S", "RETRY_S", "STALLED_AFTER_S"):
        monkeypatch.setattr(sound_card, name, 0.2)
    return fake


@pytest.mark.parametrize(("wanted", "index"), [("", 0), ("usb headset", 1), ("CABLE Input", 2), ("gone", 0)])
def test_a_device_is_found_by_name_or_replaced(portaudio, wanted, index):
    assert devices.find_device("output", wanted).index == index


async def test_sound_is_resampled_for_the_device_and_moves_when_it_is_unplugged(portaudio, home):
    playhead, notices = Playhead(), []
    card = sound_card.SoundCard(playhead, Mock(busy=False), "headset", "", home, notices.append)
    async with running(card.run()):
        await card.opened.wait()
        playhead.play(clause("one two"), print)
        out = np.zeros((44100, 2), np.float32)
        portaudio.streams[0].callback(out, len(out), Mock(outputBufferDacTime=0, currentTime=0), None)
        assert np.count_nonzero(out, axis=0).tolist() == [22050, 22050]
        portaudio.names.remove("USB Headset (2)")
        await until(lambda: "so the speakers will be Speakers" in notices[-1].text)
    assert [stream.device for stream in portaudio.streams[:2]] == ["USB Headset (2)", "Speakers"]


async def test_speakers_that_never_start_leave_a_recording_running(portaudio, home):
    portaudio.starts = False
    playhead, notices = Playhead(), []
    card = sound_card.SoundCard(playhead, Mock(busy=False), "", "", home / "recordings", notices.append)
    async with running(card.run()):
        await until(lambda: len(portaudio.streams) > 2)
        await asyncio.wait_for(playhead.play(clause("one two"), print).finished, 20)
    assert [notice.text[:30] for notice in notices if "speakers" in notice.text] == [
        "There are no speakers (in use)"
    ]
    (file,) = (home / "recordings").iterdir()
    with wave.open(str(file)) as wav:
        assert np.count_nonzero(np.frombuffer(wav.readframes(10**7), "<i2")) == wav.getframerate() // 2
