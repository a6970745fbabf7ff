"""The real echo canceller and voice detector, on Piper's speech."""

import numpy as np
import pytest
import soxr

from tests.talker import silence, spoken
from vtuber.audio.echo import EchoFilter
from vtuber.audio.listener import ONSET_S
from vtuber.audio.voice_activity import FRAME, FRAME_S, VoiceActivity
from vtuber.world.clauses import HEARING_RATE


@pytest.fixture(scope="module")
def reply():
    text = "The ovens are hot tonight, the harbour is quiet, and somebody has been eating my buns again."
    return np.concatenate([silence(0.5), spoken(text), spoken(text)])


def voiced_times(microphone):
    voiced = VoiceActivity()
    frames = microphone[: len(microphone) // FRAME * FRAME].reshape(-1, FRAME)
    return np.flatnonzero([voiced(frame) for frame in frames]) * FRAME_S


def through_the_room(played, host, leak, rate=HEARING_RATE):
    microphone = host + leak * np.concatenate([silence(0.08), played])[: len(played)]
    echo, block = EchoFilter(rate, rate), rate // 100
    played, microphone = (soxr.resample(track, HEARING_RATE, rate) for track in (played, microphone))
    cleaned = []
    for start in range(0, len(played) - block, block):
        echo.played(played[start : start + block])
        cleaned.append(echo.clean(microphone[start : start + block]))
    return np.concatenate(cleaned)


@pytest.mark.parametrize("rate", [HEARING_RATE, 44_100])
def test_the_casts_own_voice_is_not_the_host(reply, rate):
    assert len(voiced_times(0.25 * reply)) > 100
    assert len(voiced_times(through_the_room(reply, 0, leak=0.25, rate=rate))) * FRAME_S < ONSET_S


@pytest.mark.parametrize("leak", [0, 0.25])
def test_the_host_is_heard_over_the_cast(reply, leak):
    host = np.concatenate([silence(4), spoken("Wait, I have a question for you.", "en_US-bryce-medium")])
    host = np.pad(host, (0, len(reply) - len(host)))
    assert 3.95 < voiced_times(through_the_room(reply, host, leak))[2] < 4.5


def test_fan_noise_is_not_speech_though_thank_you_is():
    hiss = np.convolve(np.random.default_rng(0).normal(0, 0.1, 4 * HEARING_RATE), np.ones(12) / 12, "same")
    fan = (hiss + 0.02 * np.sin(np.arange(len(hiss)) * 2 * np.pi * 120 / HEARING_RATE)).astype(np.float32)
    assert len(voiced_times(fan)) == 0
    thanks = spoken("Thank you.")
    fan[2 * HEARING_RATE :][: len(thanks)] += thanks
    assert len(voiced_times(fan)) * FRAME_S > ONSET_S
