import numpy as np
import pytest

from vtuber.speech.mouth import mouth_curve
from vtuber.world.clauses import SAMPLE_RATE


def tone(dbfs, seconds=0.3, hertz=200):
    wave = np.sin(2 * np.pi * hertz * np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE)
    return (wave * np.sqrt(2) * 10 ** (dbfs / 20)).astype(np.float32)


@pytest.mark.parametrize(("dbfs", "opening"), [(-60, 0), (-35, 0.1), (-20, 0.64), (-6, 1)])
def test_the_scale_is_absolute(dbfs, opening):
    assert mouth_curve(tone(dbfs))[15] == pytest.approx(opening, abs=0.02)


def test_the_mouth_moves_with_the_sound_and_is_shut_around_it():
    curve = mouth_curve(np.concatenate([tone(-99), tone(-18), tone(-99)]))
    assert np.flatnonzero(curve).tolist() == list(range(29, 61))


def test_a_low_voice_does_not_flutter():
    assert np.ptp(mouth_curve(tone(-20, hertz=85))[2:-2]) < 0.03


@pytest.mark.parametrize(("samples", "values"), [(0, 0), (1, 1), (480, 1), (481, 2), (SAMPLE_RATE, 100)])
def test_every_sample_is_covered(samples, values):
    curve = mouth_curve(np.zeros(samples, np.float32))
    assert (curve.tolist(), curve.dtype) == ([0] * values, np.float32)
