"""A song's audio files, decoded a stretch at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import regex
import soundfile
import soxr

from vtuber.errors import UserError
from vtuber.world.clauses import SAMPLE_RATE, Samples

MAX_MINUTES = 15
SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")

_LEVEL_PROBES = 24
# The names that stem separators give. Tried first, because "no_vocals" also says "vocals".
_BACKING = regex.compile(r"(?i)backing|instrument|\binst\b|accompan|karaoke|(?:no|off)[ _-]?vocal|伴奏")
_VOCAL = regex.compile(r"(?i)vocal|voice|人声|人聲")


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [file for file in sorted(folder.glob("[!.]*")) if file.suffix.casefold() in suffixes]


def find_tracks(folder: Path) -> tuple[Path, Path | None]:
    """The vocal and the backing."""
    files = files_in(folder, SUFFIXES)
    backings = [file for file in files if _BACKING.search(file.stem)]
    others = [file for file in files if file not in backings]
    vocals = [file for file in others if _VOCAL.search(file.stem)] or others
    if len(vocals) != 1 or len(backings) > 1:
        raise UserError(
            f"The song {folder} needs one vocal track and at most one backing; name them vocal and backing, "
            f"as {', '.join(SUFFIXES)} files."
        )
    return vocals[0], next(iter(backings), None)


class _SequentialFile(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after every read, and in an MP3 each seek is a click."""
        return False


class Track:
    def __init__(self, file: Path) -> None:
        self._path = file
        with self._faults():
            self._file = _SequentialFile(file)
        rate = self._file.samplerate
        if not 0 < self._file.frames <= MAX_MINUTES * 60 * rate:
            self.close()
            raise UserError(
                f"{file} is empty, cut short or over {MAX_MINUTES} minutes long; export it again."
            )
        self.length: int = round(self._file.frames * SAMPLE_RATE / rate)
        self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._decoded: Samples = np.zeros(0, np.float32)
        self._finished = False

    def level(self) -> float:
        """RMS while it sounds, from short probes so that the song can start at once. Call before `read`."""
        powers = []
        with self._faults():
            for place in np.linspace(0, self._file.frames, _LEVEL_PROBES, endpoint=False):
                self._file.seek(int(place))
                probe = self._mono(self._file.samplerate // 4)
                powers.append(float(probe.var()) if len(probe) else 0.0)
            self._file.seek(0)
        return float(np.sqrt(np.mean([power for power in powers if power >= max(powers) / 100])))

    def read(self, count: int) -> Samples:
        """The next `count` samples at SAMPLE_RATE, with silence after the end."""
        with self._faults():
            while len(self._decoded) < count and not self._finished:
                block = self._mono(self._file.samplerate)
                self._finished = not len(block)
                resampled = self._resampler.resample_chunk(block, last=self._finished)
                self._decoded = np.concatenate([self._decoded, resampled])
        samples, self._decoded = self._decoded[:count], self._decoded[count:]
        return np.pad(samples, (0, count - len(samples)))

    def close(self) -> None:
        self._file.close()

    def _mono(self, frames: int) -> Samples:
        mono: Samples = np.nan_to_num(self._file.read(frames, "float32", always_2d=True).mean(axis=1))
        return mono

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except soundfile.SoundFileError as error:
            raise UserError(f"{self._path} is damaged or is not audio; export it again.") from error
