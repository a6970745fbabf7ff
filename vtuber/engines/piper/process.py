"""The voices' child process."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr
from piper import PiperConfig, PiperVoice, SynthesisConfig

from vtuber.engines.link import Link
from vtuber.engines.onnx import open_session
from vtuber.engines.worker import Job, serve
from vtuber.errors import DamagedModelError
from vtuber.world.clauses import SAMPLE_RATE, Samples

LEVEL_RMS = 0.1  # -20 dBFS
SILENCE_PEAK = 0.007
EDGE_S = (0.01, 0.025)  # kept before and after the words, and faded


def run(link: Link, config: tuple[set[Path], int]) -> None:
    models, threads = config
    speakers = {model: Speaker(model, threads) for model in models}

    def handle(job: Job) -> Iterator[Samples]:
        model, text, speed = job.request
        yield speakers[model].speak(text, speed)

    serve(link, handle)


class Speaker:
    def __init__(self, model: Path, threads: int) -> None:
        description = model.with_name(f"{model.name}.json")
        try:
            config = PiperConfig.from_dict(json.loads(description.read_bytes()))
        except (OSError, ValueError, LookupError) as error:
            raise DamagedModelError(description) from error
        # Optimising its graph takes half a second at each start, and makes it no quicker.
        self._voice = PiperVoice(open_session(model, threads, optimise=False), config)
        # One gain for each voice, not each clause, so that a soft clause stays soft. This also warms it up.
        sample = self._synthesise("one, two, three, four, five, six", 1.0)
        self._gain = LEVEL_RMS / float(np.sqrt(np.mean(sample[np.abs(sample) > 0.02 * sample.max()] ** 2)))

    def speak(self, text: str, speed: float) -> Samples:
        audio = soxr.resample(
            self._synthesise(text, speed) * self._gain, self._voice.config.sample_rate, SAMPLE_RATE
        )
        return trim(np.clip(audio, -1, 1))

    def _synthesise(self, text: str, speed: float) -> Samples:
        style = SynthesisConfig(length_scale=self._voice.config.length_scale / speed, normalize_audio=False)
        plain = text.replace("[[", " ")  # Piper would read what follows as phonemes
        chunks = [chunk.audio_float_array for chunk in self._voice.synthesize(plain, style)]
        return np.concatenate([np.zeros(0, np.float32), *chunks])


def trim(audio: Samples) -> Samples:
    """Piper's leading silence would add to every reply's delay; the show sets the pauses itself."""
    loud = np.flatnonzero(np.abs(audio) > SILENCE_PEAK)
    if not len(loud):
        return audio[:0]
    before, after = (round(edge_s * SAMPLE_RATE) for edge_s in EDGE_S)
    kept = audio[max(0, loud[0] - before) : loud[-1] + after]
    places = np.arange(len(kept), dtype=np.float32)
    return kept * np.minimum(1, np.minimum(places / before, places[::-1] / after))
