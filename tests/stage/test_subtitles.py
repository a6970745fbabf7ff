import textwrap

import pytest

from vtuber.stage.subtitles import LINGER_S, Subtitle, Subtitler


@pytest.fixture
def subtitler():
    return Subtitler(lambda text: textwrap.wrap(text, 20))


def test_clauses_build_up_and_a_full_subtitle_keeps_the_unfinished_sentence(subtitler, cue):
    captions = ["Oh, hello there!", "The buns,", "as it happens, are gone."]
    shown = [subtitler.subtitle(i, cue(i, caption=text, index=i)).lines for i, text in enumerate(captions)]
    assert shown == [
        ("Oh, hello there!",),
        ("Oh, hello there! The", "buns,"),
        ("The buns, as it", "happens, are gone."),
    ]


def test_chinese_clauses_join_without_a_space(subtitler, cue):
    subtitler.subtitle(0, cue(caption="你好，"))
    assert subtitler.subtitle(1, cue(1, caption="世界！", index=1)).lines == ("你好，世界！",)


def test_a_long_clause_is_paged_in_time_with_its_sound(subtitler, cue):
    clause = cue(caption=" ".join(letter * 15 for letter in "abcd"))
    assert [subtitler.subtitle(at, clause).lines[0][0] for at in (0, 0.4, 0.6, 2)] == list("aacc")


def test_a_resumed_clause_is_not_doubled_and_a_new_task_starts_afresh(subtitler, cue):
    subtitler.subtitle(0, cue())
    assert subtitler.subtitle(5, cue(4.5)) == Subtitle("Poppy", ("Hi.",))
    assert subtitler.subtitle(6, cue(6, caption="Yes.", speaker="Mo", task="u")) == Subtitle("Mo", ("Yes.",))


def test_it_lingers_after_speech_and_hides_for_sound_without_words(subtitler, cue):
    subtitler.subtitle(1, cue())
    assert subtitler.subtitle(0.9 + LINGER_S, None).lines == ("Hi.",)
    assert subtitler.subtitle(1.1 + LINGER_S, None) is None
    assert subtitler.subtitle(3, cue(3, caption="", index=1)) is None
