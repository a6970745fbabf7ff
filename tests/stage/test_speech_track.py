from vtuber.stage.speech_track import LONGEST_GAP_S, SpeechTrack, mouth_at


def test_the_mouth_is_the_curve_unsmoothed_and_shut_outside_it(cue):
    clause = cue(10.0, mouth=[0.25, 1.0, 0.0, 0.5])
    moments = (9.9, 10.0, 10.01, 10.02, 10.03, 10.04)
    assert [mouth_at(clause, at) for at in moments] == [0, 0.25, 1, 0, 0.5, 0]


def test_an_early_cue_waits_for_the_clause_still_sounding(cue):
    track, first, second = SpeechTrack(), cue(0.0), cue(1.0, index=1)
    track.add(first)
    track.add(second)
    assert [track.cue_at(at) for at in (-0.1, 0.98, 1.0)] == [None, first, second]
    assert track.next_start(0.98) == 1.0


def test_speech_ends_on_silence_or_when_nothing_follows(cue):
    track = SpeechTrack()
    track.add(cue(0.0))
    assert track.cue_at(1.01 + LONGEST_GAP_S) is None
    track.silence()
    assert track.cue_at(0.5) is None
