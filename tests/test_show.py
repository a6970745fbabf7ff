"""The whole show from outside: real small models, real windows under Xvfb, and virtual sound devices."""

import sys
import time

import numpy as np
import psutil
import pytest

from tests.mouth import mouth_pixels
from tests.screen import close_window, screen_pixels, virtual_screen, window_area
from tests.sound import RATE, SPEAKERS, program, virtual_room, wait_for
from tests.talker import spoken
from vtuber import paths
from vtuber.stage.stage import TITLE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb and PulseAudio")

SETTINGS = """
model.name = "smollm2-135m"
show = { max_banter = 0, reply_s = 3 }
stage = { width = 640, height = 360 }
"""


def test_a_spoken_question_gets_a_spoken_answer_and_the_mouth_moves_with_it(home):
    (home / "settings.toml").write_text(SETTINGS)
    question, log = (
        spoken("What is the name of your favourite video game?", "en_US-bryce-medium"),
        home / "out.log",
    )
    with (
        virtual_screen(1280, 720) as screen,
        virtual_room() as room,
        log.open("wb") as out,
        program(
            [sys.executable, "-m", "vtuber"], screen | room.env, stdout=out, stderr=out, cwd=paths.BUNDLED
        ) as show,
    ):
        assert wait_for(lambda: "Ready." in log.read_text() or show.poll() is not None, 300), log.read_text()
        picture = screen_pixels(screen)[window_area(screen, TITLE)]
        shut = mouth_pixels(picture)
        _, asked = room.say(question)

        frames = []
        while "Poppy:" not in log.read_text() and room.now < asked + 90:
            frames.append((room.now, mouth_pixels(picture)))
            time.sleep(0.02)
        time.sleep(1)
        shut_again, sound = mouth_pixels(picture), room.track(SPEAKERS, 0)

        children = psutil.Process(show.pid).children()
        close_window(screen, TITLE)
        assert show.wait(10) == 0
        assert len(children) == 5
        assert not any(child.is_running() for child in children)

    assert "video game" in log.read_text().partition("Host:")[2].partition("\n")[0]
    assert np.flatnonzero(np.abs(sound) > 0.02)[0] / RATE > asked
    times, opening = np.array(frames).T
    assert opening.max() > max(shut, shut_again) + 20

    def agreement(lag_s):
        loudness = [sound[round((at - lag_s - 0.03) * RATE) :][: round(0.06 * RATE)].std() for at in times]
        return np.corrcoef(loudness, opening)[0, 1]

    # A frame stays up for 60 ms, so the picture is that much older than the sound at worst.
    assert max(map(agreement, (0, 0.03, 0.06))) > 0.4
