"""Writes Twinkle Twinkle Little Star (Jane Taylor, 1806; traditional tune): `python -m tools.songs`."""

import numpy as np
import soundfile

from tools.songs.singer import LEAD_IN_S, Note, Signal, Singer, hertz
from vtuber import paths
from vtuber.engines.catalogue import voice_model

FOLDER = paths.BUNDLED / "assets" / "songs" / "Twinkle Twinkle Little Star"
VOICE = "en_US-kristin-medium"
TONIC = 57  # A3, near the voice's speaking pitch, where its words stay clear
BEAT_S = 0.55
INTRO_BEATS = 2

# Semitones above the tonic: seven notes, the last held, over a chord for every two beats.
_I, _IV, _V = (0, 4, 7), (0, 5, 9), (-1, 2, 7)
_RISE = ((0, 0, 7, 7, 9, 9, 7), (_I, _I, _IV, _I))
_FALL = ((5, 5, 4, 4, 2, 2, 0), (_IV, _I, _V, _I))
_BRIDGE = ((7, 7, 5, 5, 4, 4, 2), (_I, _IV, _I, _V))
LINES = (
    ("Twinkle, twinkle, little star,", _RISE),
    ("How I wonder what you are!", _FALL),
    ("Up above the world so high,", _BRIDGE),
    ("Like a diamond in the sky.", _BRIDGE),
    ("Twinkle, twinkle, little star,", _RISE),
    ("How I wonder what you are!", _FALL),
)


def main() -> None:
    singer = Singer(voice_model(VOICE))
    vocal, backing = np.zeros((2, round((INTRO_BEATS + 8 * len(LINES) + 2) * BEAT_S * singer.rate)))
    lyrics = []
    for number, (words, (tune, _)) in enumerate(LINES):
        start_s = (INTRO_BEATS + 8 * number) * BEAT_S - LEAD_IN_S
        notes = [Note(TONIC + step, BEAT_S * (2 if place == 6 else 1)) for place, step in enumerate(tune)]
        # Read straight through, with "a" given a full vowel to hold.
        spoken = words.replace(",", "").replace(" a ", " uh ").strip("!.") + "."
        _add(vocal, singer.sing(spoken, notes), start_s * singer.rate)
        lyrics.append(f"[00:{start_s:05.2f}]{words}\n")
    for bar, chord in enumerate([_I, *(chord for _, (_, chords) in LINES for chord in chords)]):
        for place, step in enumerate((chord[0] - 12, chord[1] + 12, chord[2] + 12, chord[1] + 12)):
            _add(backing, _music_box(TONIC + step, singer.rate), (bar * 2 + place / 2) * BEAT_S * singer.rate)

    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, track, rms in (("vocal", vocal, 0.08), ("backing", backing, 0.02)):
        soundfile.write(FOLDER / f"{name}.ogg", track * rms / track.std(), singer.rate, compression_level=0.6)
    (FOLDER / "lyrics.lrc").write_text("".join(lyrics), encoding="utf-8")


def _music_box(midi: int, rate: int) -> Signal:
    now = np.arange(round(1.3 * rate)) / rate
    partials = [np.sin(2 * np.pi * hertz(midi) * n * now) * np.exp(-4 * n * now) / n**2 for n in (1, 2, 4)]
    return np.asarray(np.sum(partials, axis=0) * np.minimum(now / 0.005, 1))


def _add(track: Signal, sound: Signal, at: float) -> None:
    track[round(at) : round(at) + len(sound)] += sound


if __name__ == "__main__":
    main()
