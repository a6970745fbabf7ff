import random
from pathlib import Path

import numpy as np
import pytest

from vtuber.stage.acting import Actor
from vtuber.stage.animation import Expression, Motion
from vtuber.stage.avatar import Avatar

REST = {"eye": 1.0} | dict.fromkeys(["mouth", "smile", "arm", "sway", "parameyeballx", "paramangley"], 0.0)


def motion(duration_s, **ends):
    return (Motion(duration_s, {key: np.array([[0, duration_s], pair]) for key, pair in ends.items()}),)


def actor(name="Poppy"):
    motions = {"idle": motion(2, sway=(0, 1), mouth=(1, 1), eye=(1, 1)), "wave": motion(1, arm=(1, 1))}
    expressions = {"happy": Expression((("smile", "Add", 1.0),))}
    avatar = Avatar(Path(), (), {}, expressions, motions, ("mouth",), ("eye",))
    return Actor(name, ["Mo", "Poppy", "Jasper"], avatar, REST, random.Random(1))


def play(who, key, start, end, cue=None, fps=60):
    return np.array([who.pose(at, cue)[key] for at in np.arange(start, end, 1 / fps)])


def test_only_the_speaker_opens_its_mouth(cue):
    clause = cue(mouth=[0.5] * 100)
    assert actor().lips(0.5, clause) == {"mouth": 0.5}
    assert actor("Jasper").lips(0.5, clause) == actor().lips(0.5, None) == {"mouth": 0}


@pytest.mark.parametrize("fps", [4, 16.5, 60])
def test_blinks_shut_the_eyes_at_any_frame_rate_even_under_a_motion(fps):
    shut = play(actor(), "eye", 0, 60, fps=fps) < 0.05
    assert 10 <= np.count_nonzero(np.diff(shut.astype(int)) == 1) <= 30
    assert shut.mean() < 0.1


def test_the_idle_motion_loops():
    assert np.count_nonzero(np.diff(play(actor(), "sway", 0, 10)) < 0) == 5


def test_an_expression_lasts_through_its_task_then_eases_away(cue):
    poppy = actor()
    play(poppy, "smile", 0, 1, cue(expression="happy"))
    assert play(poppy, "smile", 1, 2, cue(1.0, index=1)).min() > 0.99
    fading = play(poppy, "smile", 2, 5)
    assert (fading[0], fading[-1]) == pytest.approx((1, 0), abs=0.01)
    assert np.abs(np.diff(fading)).max() < 0.15


def test_a_gesture_is_not_repeated_when_its_clause_resumes(cue):
    poppy = actor()
    assert play(poppy, "arm", 0, 2, cue(motion="Wave")).max() == 1
    assert play(poppy, "arm", 2, 4, cue(1.5, motion="Wave")).max() == 0


def test_what_a_rig_lacks_is_ignored(cue):
    assert play(actor(), "arm", 0, 1, cue(expression="smug", motion="Bounce")).max() == 0


@pytest.mark.parametrize(("speaker", "gaze"), [("Mo", -0.7), ("Jasper", 0.7), ("Poppy", 0)])
def test_listeners_look_towards_the_speaker(cue, speaker, gaze):
    assert play(actor(), "parameyeballx", 0, 1, cue(speaker=speaker))[-1] == pytest.approx(gaze, abs=0.01)


def test_the_head_moves_with_speech(cue):
    syllables = cue(mouth=([1.0] * 20 + [0.0] * 20) * 5)
    assert np.ptp(play(actor(), "paramangley", 0, 2, syllables)) > 5
    assert np.ptp(play(actor("Jasper"), "paramangley", 0, 2, syllables)) == 0
