import pytest

from vtuber.stage.framing import Box, choose_frame, columns, place_frame


def test_columns_are_centred_and_overlap_only_when_crowded():
    assert columns(1, 1280, 720) == [range(352, 928)]
    assert columns(2, 1280, 720) == [range(64, 640), range(640, 1216)]
    assert columns(3, 1280, 720) == [range(1, 427), range(427, 853), range(853, 1279)]
    assert columns(4, 1280, 720) == [range(480), range(266, 746), range(533, 1013), range(800, 1280)]
    assert columns(1, 720, 1280) == [range(720)]


def test_busts_keep_the_frame_their_artist_gave_them():
    tall, short = Box(-0.5, -1, 1.3, 1.9), Box(-0.5, -1, 1.0, 1.7)
    assert choose_frame(tall, 0.9) == choose_frame(short, 0.9) == Box(-0.9, -1, 1.8, 2)


def test_a_standing_figure_is_cut_at_the_waist_and_raised_in_a_narrow_column():
    frame = choose_frame(Box(-0.3, -0.9, 0.6, 1.8), 0.5)
    assert (frame.bottom, frame.height) == pytest.approx((0, 0.99))
    assert place_frame(frame, -0.9, 576, 720).height == pytest.approx(720)
    narrow = place_frame(frame, -0.9, 300, 720)
    assert (narrow.width, narrow.bottom + narrow.height) == pytest.approx((300, 604), abs=1)
