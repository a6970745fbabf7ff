"""Spoken test questions, made with Piper."""

import functools

import numpy as np
import soxr
from numpy.typing import NDArray

from vtuber.engines.catalogue import voice_model
from vtuber.engines.piper.process import Speaker
from vtuber.world.clauses import HEARING_RATE, SAMPLE_RATE


@functools.cache
def _speaker(voice: str) -> Speaker:
    return Speaker(voice_model(voice), threads=2)


def spoken(text: str, voice: str = "en_US-kristin-medium") -> NDArray[np.float32]:
    audio: NDArray[np.float32] = soxr.resample(_speaker(voice).speak(text, 1.0), SAMPLE_RATE, HEARING_RATE)
    return audio


def silence(seconds: float) -> NDArray[np.float32]:
    return np.zeros(round(seconds * HEARING_RATE), np.float32)
