"""The real Piper and Whisper."""

import re

import numpy as np
import pytest

from tests.talker import silence, spoken
from vtuber.engines.catalogue import recognition_model
from vtuber.engines.whisper.process import Whisper, without_loop
from vtuber.engines.whisper.recogniser import Config
from vtuber.errors import UserError


@pytest.fixture(scope="module")
def whisper():
    return Whisper(Config(recognition_model("whisper-base"), "auto", ("Poppy", "Jasper"), 2), "cpu")


@pytest.mark.parametrize("voice", ["en_US-kristin-medium", "en_US-bryce-medium"])
def test_both_shipped_voices_start_at_once_at_one_level_and_are_understood(whisper, voice):
    audio = spoken("My little brother is making dinner in the kitchen.", voice)
    assert np.abs(audio[:320]).max() > 0.003
    assert 0.05 < audio.std() < 0.16
    heard = re.findall(r"\w+", whisper.transcribe(np.concatenate([silence(0.3), audio])).lower())
    assert len({"little", "brother", "making", "dinner", "kitchen"} & set(heard)) >= 4


def test_silence_and_noise_are_not_words(whisper):
    noise = np.random.default_rng(0).normal(0, 0.05, 16000).astype(np.float32)
    assert [whisper.transcribe(audio) for audio in (silence(1), noise, noise * np.linspace(4, 0, 16000))] == [
        ""
    ] * 3


def test_an_unknown_language_is_refused():
    with pytest.raises(UserError, match="`english` is not a language"):
        Whisper(Config(recognition_model("whisper-base"), "english", (), 2), "cpu")


@pytest.mark.parametrize(
    ("heard", "kept"),
    [
        ("Where do you live? Where do you live? Where do y", "Where do you live?"),
        ("Hi. Do you like it? Do you like it?", "Hi. Do you like it?"),
        ("So, so, so, so, so, so,", "So,"),
        ("你住在哪里？你住在哪里？", "你住在哪里？"),
        ("No, no, no!", None),
        ("That was really, really close.", None),
        ("Come on now! Come on now! Get in the car.", None),
    ],
)
def test_a_loop_is_cut_but_emphasis_is_kept(heard, kept):
    assert without_loop(heard) == (kept or heard)
