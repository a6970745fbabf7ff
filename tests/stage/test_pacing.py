import pytest

from vtuber.stage.pacing import LONGEST_HURRY_S, Pacer, is_software
from vtuber.world.messages import Hearing, Hurrying


def frames(pacer, seconds, speaker=None, late_s=0.0):
    """The places that move in each frame."""
    drawn, now = [], 0.0
    while (now := max(now, pacer.next_frame_at(speaker is not None) + late_s)) < seconds - 1e-6:
        drawn.append(pacer.begin_frame(now, speaker))
    return drawn


def pacer(*updates, software=True):
    made = Pacer(software, ["Poppy", "Jasper"])
    for update in updates:
        made.observe(update, 0.0)
    return made


def test_software_is_told_from_a_gpu():
    assert is_software("llvmpipe (LLVM 15.0.6, 256 bits)")
    assert not is_software("NVIDIA GeForce RTX 3060/PCIe/SSE2")


def test_a_gpu_draws_everyone_at_sixty_whatever_happens():
    assert frames(pacer(Hurrying(True), Hearing(True), software=False), 1) == [[0, 1]] * 60


def test_software_yields_when_idle_and_more_while_the_host_speaks():
    assert frames(pacer(), 1) == [[0, 1]] * 4
    assert frames(pacer(Hearing(True)), 1) == [[1], [0]]


def test_hurrying_stops_drawing_for_a_bounded_time():
    assert frames(pacer(Hurrying(True)), LONGEST_HURRY_S) == []
    assert len(frames(pacer(Hurrying(True)), LONGEST_HURRY_S + 1)) == 4
    assert len(frames(pacer(Hurrying(True), Hurrying(False)), 1)) == 4


@pytest.mark.parametrize("late_s", [0, 0.02])
def test_speech_keeps_its_rate_through_hurry_and_late_timers(late_s):
    drawn = frames(pacer(Hurrying(True), Hearing(True)), 2, "Jasper", late_s)
    assert (drawn.count([1]), drawn.count([0, 1])) == (25, 8)


def test_the_last_speaker_is_redrawn_to_shut_its_mouth():
    paced = pacer()
    speakers = ["Poppy", "Jasper", "Jasper"]
    assert [paced.begin_frame(at, name) for at, name in enumerate(speakers)] == [[0], [0, 1], [1]]
