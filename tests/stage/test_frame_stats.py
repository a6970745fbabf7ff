from vtuber.stage.frame_stats import FrameRecorder, FrameStats


def test_a_stretch_of_speech_is_summed_up_once():
    recorder = FrameRecorder()
    recorder.record(0.998, 1.0, 5.0)
    recorder.record(1.054, 1.05, 5.01)
    recorder.record(1.111, 1.125, 5.024)
    assert recorder.finish() == FrameStats(3, 16.0, 75.0, 4.0, 13.0, 14.0, 12.0)
    assert recorder.finish() is None
