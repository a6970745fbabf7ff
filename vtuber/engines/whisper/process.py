"""The recogniser's child process."""

import math
import re
import time
import traceback
from collections.abc import Iterator

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from vtuber.engines.link import Link
from vtuber.engines.whisper.recogniser import Config
from vtuber.engines.worker import Job, serve
from vtuber.errors import DamagedModelError, UserError
from vtuber.world.clauses import HEARING_RATE, Samples

FULL_WINDOW_S = 30.0
# Whisper's cost is its window, so it gets the speech and some silence instead of 30 s.
PADDING_S = 1.5
LEAST_WINDOW_S = 4.0
MOST_TOKENS_PER_S = 10
NOT_SPEECH = 0.6
UNSURE_LOG_PROBABILITY = -1.0
_LOOP = re.compile(r"(\w.{5,}?)\W*\1", re.IGNORECASE)


def run(link: Link, config: Config) -> None:
    try:
        whisper = Whisper(config, "cuda" if ctranslate2.get_cuda_device_count() else "cpu")
    except (RuntimeError, DamagedModelError):  # Missing CUDA libraries show only when it first runs.
        traceback.print_exc()
        whisper = Whisper(config, "cpu")

    def handle(job: Job) -> Iterator[str]:
        yield whisper.transcribe(job.request)

    serve(link, handle, whisper.warm_up_s)


class Whisper:
    def __init__(self, config: Config, device: str) -> None:
        try:
            self._model = WhisperModel(
                str(config.model),
                device,
                compute_type="int8",
                cpu_threads=config.threads,
                local_files_only=True,
            )
        except Exception as error:  # Each of its files fails with another class.
            raise DamagedModelError(config.model) from error
        if config.language not in ("auto", *self._model.supported_languages):
            raise UserError(
                f"`{config.language}` is not a language Whisper knows; set hearing.language to `auto`."
            )
        self._config = config
        self._suppressed = get_suppressed_tokens(self._tokenizer("en"), [-1])
        began = time.perf_counter()
        self._decode(np.zeros(HEARING_RATE, np.float32), LEAST_WINDOW_S)
        self.warm_up_s = time.perf_counter() - began

    def transcribe(self, audio: Samples) -> str:
        window_s = min(FULL_WINDOW_S, max(LEAST_WINDOW_S, len(audio) / HEARING_RATE + PADDING_S))
        text, sound = self._decode(audio, window_s)
        if not sound and window_s < FULL_WINDOW_S:
            # It was trained on full windows only, and a short one can make it stutter or run on.
            text, _ = self._decode(audio, FULL_WINDOW_S)
        return text

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", language)

    def _decode(self, audio: Samples, window_s: float) -> tuple[str, bool]:
        """The text, and whether it looks sound."""
        frames = math.ceil(window_s * 50) * 2
        padded = np.zeros(frames * self._model.feature_extractor.hop_length, np.float32)
        padded[: len(audio)] = audio[: len(padded)]
        encoded = self._model.encode(self._model.feature_extractor(padded)[:, :frames])
        language = self._config.language
        if language == "auto" and self._model.model.is_multilingual:
            language = self._model.model.detect_language(encoded)[0][0][0].strip("<|>")
        tokenizer = self._tokenizer(language)
        prompt = self._model.get_prompt(tokenizer, [], without_timestamps=True)
        most_tokens = 8 + round(len(audio) / HEARING_RATE * MOST_TOKENS_PER_S)
        (result,) = self._model.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            max_length=min(448, 2 * (len(prompt) + most_tokens)),
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens, unsure = result.sequences_ids[0], result.scores[0] < UNSURE_LOG_PROBABILITY
        if result.no_speech_prob > NOT_SPEECH and unsure:
            return "", True
        text = tokenizer.decode(tokens).strip()
        return text, len(tokens) < most_tokens and not _LOOP.search(text)
