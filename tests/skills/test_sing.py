import threading

import numpy as np
import pytest
import soundfile

from vtuber import paths
from vtuber.agent.skills import Request, load_skills
from vtuber.errors import UserError
from vtuber.world.clauses import SAMPLE_RATE, Clause
from vtuber.world.events import Author, Event, Kind

LRC = "[ti:Test]\n[00:01.00]one\n[00:02.50]two\n"


def tone(seconds, rate=SAMPLE_RATE, peak=0.1):
    return peak * np.sin(2 * np.pi * 220 * np.arange(int(seconds * rate)) / rate)


@pytest.fixture
def add_song(home):
    def add(title="Test", lyrics=None, rate=SAMPLE_RATE, **tracks):
        folder = home / "songs" / title
        folder.mkdir(parents=True)
        for name, audio in (tracks or {"vocal": tone(4)}).items():
            soundfile.write(folder / f"{name}.wav", audio, rate, "FLOAT")
        if lyrics is not None:
            (folder / "Lyrics.LRC").write_bytes(lyrics.encode() if isinstance(lyrics, str) else lyrics)
        return folder

    return add


def perform(text):
    async def say(words):
        return [Clause(words, np.zeros(1, np.float32), np.zeros(1, np.float32))]

    (skill,) = load_skills(["sing"])
    return skill.perform(Request(Event(Kind.HOST, Author.host("Host"), text, 0.0), "Mika", say))


async def sing(text="sing Test"):
    return [clause async for clause in perform(text)]


def timeline(clauses):
    return [(clause.caption, round(clause.duration_s, 2)) for clause in clauses]


@pytest.mark.parametrize(
    "text", ["Sing us something, Mika", "sing me a happy song please mika", "给大家唱首歌吧"]
)
async def test_the_shipped_song_needs_no_set_up(text):
    clauses = await sing(text)
    assert [clause.caption for clause in clauses[:3]] == [
        "",
        "Twinkle, twinkle, little star,",
        "How I wonder what you are!",
    ]
    assert clauses[0].mouth.max() == 0 < np.abs(clauses[0].audio).max()
    assert all(clause.mouth.mean() > 0.3 for clause in clauses[1:])


async def test_clauses_join_without_a_seam(add_song):
    add_song(lyrics=LRC, rate=44_100, vocal=np.stack([tone(12, 44_100)] * 2, axis=1))
    clauses = await sing()
    assert timeline(clauses) == [("", 1), ("one", 1.5), ("two", 8), ("", 1.5)]
    audio = np.concatenate([clause.audio for clause in clauses])
    assert audio.dtype == np.float32
    assert np.abs(audio - tone(12))[500:-500].max() < 1e-3


async def test_an_mp3_plays_without_clicks(add_song):
    folder = add_song()
    (folder / "vocal.wav").unlink()
    soundfile.write(folder / "vocal.mp3", tone(4), SAMPLE_RATE)
    (clause,) = await sing()
    assert np.abs(clause.audio - tone(4))[5000:-5000].max() < 0.01


async def test_the_mouth_follows_the_vocal_alone(add_song):
    add_song(
        lyrics="[00:01.00]one\n[00:02.00]", vocals=np.r_[np.zeros(SAMPLE_RATE), tone(1)], no_vocals=tone(3)
    )
    clauses = await sing()
    assert [round(float(clause.mouth[50]), 1) for clause in clauses] == [0, 0.7, 0]
    assert [round(float(clause.audio.max()), 2) for clause in clauses] == [0.1, 0.2, 0.1]


async def test_a_loud_master_comes_down_to_the_level_of_speech(add_song):
    add_song(take_3=tone(2, peak=0.9))
    (clause,) = await sing()
    assert clause.audio.std() == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(
    "lyrics",
    [
        "\ufeff[00:01.00]one\r\n\r\n[00:02.50]two",
        "[0:02.5] two\r[00:01] one ",
        "[00:01:00]one\n[00:02,500]two\n[09:00.00]after the end",
        "[00:00:01.000]one\n[00:00:02.500]two",
        "[offset:+500]\n[00:01.50]one\n[00:03.00]two",
        "[00:01.00]<00:01.00>o<00:01.40>ne\n[00:02.50]t[00:02.70]wo[00:03.00]",
        "A title\n[00:01.00]one\n[00:01.00]一\n[00:02.50]\n[00:02.50]two",
    ],
)
async def test_lyrics_as_people_save_them(add_song, lyrics):
    add_song(lyrics=lyrics)
    assert timeline(await sing()) == [("", 1), ("one", 1.5), ("two", 1.5)]


async def test_a_chorus_may_have_several_times(add_song):
    add_song(lyrics="[00:00.00][00:03.00]chorus\n[00:01.00]verse")
    assert timeline(await sing()) == [("chorus", 1), ("verse", 2), ("chorus", 1)]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("can you sing twinkle twinkle", "Twinkle, twinkle, little star,"),
        ("sing twinkel little star for us", "Twinkle, twinkle, little star,"),
        ("Mika, sing Dont Stop, Me Now!", "Don't Stop Me Now"),
        ("sing cafe song", "Café_Song"),
        ("sing you and me", "You and Me"),
        ("唱一下两只老虎吧", "两只老虎"),
        ("来首老虎", "两只老虎"),
    ],
)
async def test_a_title_is_matched_loosely(add_song, text, title):
    for name in ("Don't Stop Me Now", "Café_Song", "You and Me", "两只老虎"):
        add_song(name, f"[00:01.00]{name}")
    assert (await sing(text))[1].caption == title


@pytest.mark.parametrize("text", ["sing Bohemian Rhapsody", "sing Little Red Corvette", "sing All Star"])
async def test_an_unknown_title_gets_an_honest_answer(text):
    (clause,) = await sing(text)
    assert clause.caption == "I don't know that one yet. I can sing Twinkle Twinkle Little Star."


async def test_an_empty_library_gets_an_honest_answer(monkeypatch):
    monkeypatch.setattr(
        paths, "data_folders", lambda kind, real=paths.data_folders: {} if "songs" in kind else real(kind)
    )
    assert [clause.caption for clause in await sing("sing")] == ["I haven't learned any songs yet."]


@pytest.mark.parametrize(
    ("song", "message"),
    [
        ({"lyrics": "one\ntwo"}, "Lyrics.LRC has no timed lines"),
        ({"lyrics": "[00:01.00]你好".encode("gbk")}, "Lyrics.LRC is not UTF-8"),
        ({"backing": tone(1)}, "needs one vocal track"),
        ({"a": tone(1), "b": tone(1)}, "needs one vocal track"),
        ({"vocal": tone(0)}, "vocal.wav is empty"),
        ({"vocal": tone(901, 100), "rate": 100}, "over 15 minutes"),
    ],
)
async def test_a_faulty_song_names_its_file(add_song, song, message):
    add_song(**song)
    with pytest.raises(UserError, match=message):
        await sing()


async def test_a_file_that_is_not_audio(add_song):
    (add_song() / "vocal.wav").write_text("<html>Not found</html>")
    with pytest.raises(UserError, match=r"vocal\.wav is damaged"):
        await sing()


async def test_dropping_a_song_ends_its_decoder():
    clauses = perform("sing")
    await anext(clauses)
    decoders = [thread for thread in threading.enumerate() if thread.name.startswith("song")]
    await clauses.aclose()
    for thread in decoders:
        thread.join(2)
    assert {thread.is_alive() for thread in decoders} == {False}
