"""Cuts a song into clauses that play without a gap, a line of lyrics each."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncGenerator, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vtuber.speech.mouth import mouth_curve
from vtuber.world.clauses import SAMPLE_RATE, Clause

from .lyrics import read_lyrics
from .tracks import Track, files_in, find_tracks

MAX_CLAUSE_S = 8
VOCAL_RMS = 0.1  # the level of speech, which the mouth's scale is made for
MAX_MOUTH_GAIN = 10.0


async def perform_song(folder: Path) -> AsyncGenerator[Clause, None]:
    clauses = _clauses(folder)
    # One thread, so that if the song is dropped, its files close only after the read in progress.
    decoder = ThreadPoolExecutor(max_workers=1, thread_name_prefix="song")
    try:
        while clause := await asyncio.wrap_future(decoder.submit(lambda: next(clauses, None))):
            yield clause
    finally:
        decoder.submit(clauses.close)
        decoder.shutdown(wait=False)


def _clauses(folder: Path) -> Generator[Clause, None, None]:
    lyric_files = files_in(folder, (".lrc",))
    lyrics = read_lyrics(lyric_files[0]) if lyric_files else {}
    with contextlib.ExitStack() as stack:
        tracks = [
            stack.enter_context(contextlib.closing(Track(file))) for file in find_tracks(folder) if file
        ]
        gain = VOCAL_RMS / max(tracks[0].level(), VOCAL_RMS / MAX_MOUTH_GAIN)
        for caption, count in _stretches(lyrics, max(track.length for track in tracks)):
            parts = [track.read(count) for track in tracks]
            # A loud master comes down to the level of speech; a quiet vocal must not lift its backing.
            mix = np.clip(np.sum(parts, axis=0) * min(gain, 1.0), -1, 1)
            yield Clause(caption, mix, mouth_curve(parts[0] * np.float32(gain)))


def _stretches(lyrics: Mapping[float, str], length: int) -> Iterator[tuple[str, int]]:
    """Captions and sample counts. A long line is captioned once, or history would repeat it."""
    captions = {0: ""} | {round(start_s * SAMPLE_RATE): words for start_s, words in lyrics.items()}
    edges = [*(start for start in captions if start < length), length]
    for start, end in itertools.pairwise(edges):
        for place in range(start, end, MAX_CLAUSE_S * SAMPLE_RATE):
            yield captions[start] if place == start else "", min(end - place, MAX_CLAUSE_S * SAMPLE_RATE)
