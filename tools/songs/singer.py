"""Puts a line spoken by Piper on notes: each vowel is stretched over its note and given its pitch."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyworld  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig

Signal: TypeAlias = NDArray[np.float64]

FRAME_S = 0.005
LEAD_IN_S = 0.3  # before a line's first note, for its opening consonants
BREATH_S = 0.3  # taken from its last note
_VOWELS = set("aeiouæɑɐɒɔəɚɛɜɪʊʌᵻːˈˌ")  # with the length and stress marks, which sound as their vowel
_STEADY = SynthesisConfig(length_scale=1.25, noise_scale=0.0, noise_w_scale=0.0)


@dataclass(frozen=True)
class Note:
    midi: int
    seconds: float


def hertz(midi: Signal | int) -> Signal:
    return np.asarray(440 * 2 ** ((midi - 69) / 12))


class Singer:
    def __init__(self, model: Path) -> None:
        self._voice = PiperVoice.load(model, include_alignments=True)
        self.rate: int = self._voice.config.sample_rate

    def sing(self, words: str, notes: Sequence[Note]) -> Signal:
        """One note a syllable. The first vowel sounds LEAD_IN_S after the start."""
        speech, vowels = self._speak(words)
        if len(vowels) != len(notes):
            raise ValueError(f"`{words}` has {len(vowels)} syllables for {len(notes)} notes.")
        pitch, times = pyworld.harvest(speech, self.rate, frame_period=FRAME_S * 1000)
        envelope = pyworld.cheaptrick(speech, pitch, times, self.rate)
        breathiness = pyworld.d4c(speech, pitch, times, self.rate)

        beats = LEAD_IN_S + np.cumsum([0.0, *(note.seconds for note in notes)])
        beats[-1] -= BREATH_S
        now = np.arange(0, beats[-1], FRAME_S)
        loudness = envelope.sum(axis=1)
        source = np.interp(now, *_time_map(vowels, beats, loudness)) / FRAME_S
        envelope = np.exp(_resample(np.log(envelope), source))
        breathiness = _resample(breathiness, source)

        # Speech swallows its weak syllables and trails off; a singer holds each note level and voiced.
        peaks = [loudness[round(start / FRAME_S) : round(end / FRAME_S)].max() for start, end in vowels]
        envelope *= np.interp(source * FRAME_S, np.ravel(vowels), np.repeat(np.median(peaks) / peaks, 2))[
            :, None
        ]
        in_vowel = np.searchsorted(np.ravel(vowels), source * FRAME_S) % 2 == 1
        breathiness[in_vowel] = np.minimum(breathiness[in_vowel], np.median(breathiness[in_vowel], axis=0))
        voiced = in_vowel | (np.interp(source, np.arange(len(pitch)), pitch) > 0)
        melody = _melody(now, beats, notes) * voiced
        sung: Signal = pyworld.synthesize(melody, envelope, breathiness, self.rate, FRAME_S * 1000)
        fade = np.linspace(1, 0, self.rate // 20)
        sung[-len(fade) :] *= fade
        return sung

    def _speak(self, words: str) -> tuple[Signal, list[tuple[float, float]]]:
        """The sound, and when each vowel starts and ends."""
        (chunk,) = self._voice.synthesize(words, _STEADY, include_alignments=True)
        vowels, now = [], 0.0
        for is_vowel, run in itertools.groupby(
            chunk.phoneme_alignments or (), lambda a: a.phoneme in _VOWELS
        ):
            length = sum(alignment.num_samples for alignment in run) / self.rate
            if is_vowel:
                vowels.append((now, now + length))
            now += length
        return chunk.audio_float_array.astype(np.float64), vowels


def _time_map(
    vowels: Sequence[tuple[float, float]], beats: Signal, loudness: Signal
) -> tuple[list[float], list[float]]:
    """Matching moments in the song and the speech. Consonants keep their speed and come before the beat."""
    heard_until = np.flatnonzero(loudness > loudness.max() / 3000)[-1] * FRAME_S
    next_starts = [*(start for start, _ in vowels[1:]), max(heard_until, vowels[-1][1] + FRAME_S)]
    sung, spoken = [0.0], [vowels[0][0] - LEAD_IN_S]
    for (start, end), next_start, beat, next_beat in zip(vowels, next_starts, beats, beats[1:], strict=False):
        release = next_beat - min(next_start - end, (next_beat - beat) / 2)
        # Only the vowel's loudest moment is held, so that a diphthong glides at its natural speed.
        first, last = round(start / FRAME_S), round(end / FRAME_S)
        core = (first + 1 + int(loudness[first + 1 : last - 1].argmax())) * FRAME_S
        glide = min(0.9, 0.8 * (release - beat) / (end - start))
        sung += [beat, beat + (core - start) * glide, release - (end - core) * glide, release]
        spoken += [start, core - FRAME_S, core + FRAME_S, end]
    return [*sung, beats[-1]], [*spoken, next_starts[-1]]


def _resample(frames: Signal, places: Signal) -> Signal:
    known = np.arange(len(frames))
    return np.stack([np.interp(places, known, band) for band in frames.T], axis=1)


def _melody(now: Signal, beats: Signal, notes: Sequence[Note]) -> Signal:
    """In hertz, with a short slide into each note and vibrato that grows as it is held."""
    moments = np.ravel([(start, end - 0.06) for start, end in itertools.pairwise(beats)])
    midi = np.interp(now, moments, np.repeat([note.midi for note in notes], 2))
    held_s = now - beats[np.maximum(np.searchsorted(beats, now) - 1, 0)]
    return hertz(midi + 0.25 * np.clip((held_s - 0.2) / 0.3, 0, 1) * np.sin(2 * np.pi * 5.5 * now))
