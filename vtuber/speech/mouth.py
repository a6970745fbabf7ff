"""How far the mouth is open, from the loudness of the sound."""

import numpy as np

from vtuber.world.clauses import MOUTH_RATE, SAMPLE_RATE, Samples

# The scale is absolute, so a whisper stays small. Speech at -20 dBFS RMS peaks near OPEN_DBFS.
SHUT_DBFS = -42.0
OPEN_DBFS = -13.0
_CONTRAST = 1.6  # keeps consonants well below vowels, so that syllables show
_FRAME = SAMPLE_RATE // MOUTH_RATE
# Centred, so the mouth does not lag; 30 ms wide, so a low voice's pitch does not make it flutter.
_SMOOTHING = (0.25, 0.5, 0.25)


def mouth_curve(audio: Samples) -> Samples:
    """One value, 0 (shut) to 1, for each started 1 / MOUTH_RATE of a second."""
    if not len(audio):
        return np.zeros(0, dtype=np.float32)
    power = np.pad(audio, (0, -len(audio) % _FRAME)).reshape(-1, _FRAME).var(axis=1)
    level_db = 10 * np.log10(np.convolve(power, _SMOOTHING)[1:-1] + 1e-12)
    opening = np.interp(level_db, (SHUT_DBFS, OPEN_DBFS), (0.0, 1.0))
    return np.asarray(opening**_CONTRAST, dtype=np.float32)
