"""The small models, however they reached the cache: ready-made or converted."""

import numpy as np
import pytest
import soxr
from faster_whisper import WhisperModel
from piper import PiperVoice

from vtuber.engines import catalogue
from vtuber.engines.hardware import load_llama_cpp
from vtuber.errors import DamagedModelError


def test_the_chat_model_follows_its_template_and_answers():
    path = catalogue.chat_model("smollm2-135m").path
    model = load_llama_cpp().Llama(str(path), verbose=False, n_ctx=128, n_threads=1, n_threads_batch=1)
    question = [{"role": "user", "content": "What is the capital of France?"}]
    reply = model.create_chat_completion(question, max_tokens=12, temperature=0)["choices"][0]
    assert "capital of France is Paris" in reply["message"]["content"]


def test_whisper_writes_down_what_the_voice_says():
    voice = PiperVoice.load(catalogue.voice_model("en_US-kristin-medium"))
    speech = np.concatenate([part.audio_float_array for part in voice.synthesize("Who is your best friend?")])
    whisper = WhisperModel(str(catalogue.recognition_model("whisper-tiny")), "cpu", compute_type="int8")
    segments, about = whisper.transcribe(soxr.resample(speech, voice.config.sample_rate, 16000), beam_size=1)
    assert "your best friend" in "".join(segment.text for segment in segments).lower()
    assert about.language == "en"


@pytest.mark.parametrize("kept_bytes", [0, 3, 100_000, 20_000_000])
def test_a_users_gguf_that_was_cut_short_is_named(home, kept_bytes):
    with catalogue.chat_model("smollm2-135m").path.open("rb") as whole:
        (home / "cut.gguf").write_bytes(whole.read(kept_bytes))
    with pytest.raises(DamagedModelError, match=r"cut\.gguf"):
        catalogue.chat_model(str(home / "cut.gguf"))
