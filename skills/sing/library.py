"""Finds the song that a request asks for. A song's title is the name of its folder."""

import random
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import regex

from vtuber import paths
from vtuber.speech.boundaries import UNSPACED

MIN_LIKENESS = 0.75
MAX_OFFERED = 3

_ASKED_FOR = regex.compile(
    r"(?i)(?:\b(?:sing(?:ing)?|song request|cover of|perform)\b|唱|[来來]一?首|[点點]歌)"
    r"[\s:：,]*([^.,!?。，！？]*)"
)
# What is left of a request without these is a title.
_FILLER = regex.compile(
    r"\b(?:a|about|again|an|and|another|any|anything|best|bit|by|called|chat|cute|else|everyone|favou?rite|for"
    r"|fun|happy|it|like|lil|little|me|more|new|nice|now|of|one|please|pls|plz|pretty|quick|right|sad|short"
    r"|soft|some|something|song|songs|sweet|that|the|then|this|to|today|tonight|tune|us|voice|want|whatever"
    r"|you|your)\b|[给給]?大家|好不好|好[听聽]的"
    r"|[一首个個歌曲下遍次点點吧呗唄嘛啊呀吗嗎呢给給我们們听聽]"
)


def song_folders() -> list[Path]:
    return list((paths.data_folders("assets/songs") | paths.data_folders("songs")).values())


def choose_song(request: str, folders: Sequence[Path], performer: str) -> Path | None:
    """Any song if the request names none; None if it names one that is not there."""
    asked = _ASKED_FOR.search(request)
    wanted = _plain(asked[1] if asked else "")
    keywords = _keywords(f" {wanted} ".replace(f" {_plain(performer)} ", " "))
    if not folders:
        return None
    # Titles may hold punctuation, or be made of filler, so a whole one is looked for first.
    rest = _plain(request[asked.start(1) :] if asked else request)
    named = [folder for folder in folders if _contains(rest, _plain(folder.name))]
    if named:
        return max(named, key=lambda folder: len(folder.name))
    if not keywords:
        return random.choice(folders)
    likeness = {folder: _likeness(keywords, _keywords(_plain(folder.name))) for folder in folders}
    best = max(likeness, key=likeness.__getitem__)
    return best if likeness[best][0] >= MIN_LIKENESS else None


def excuse(request: str, folders: Sequence[Path]) -> str:
    """Never repeats the title asked for, which is a viewer's own text."""
    titles = [folder.name.replace("_", " ") for folder in random.sample(folders, len(folders))[:MAX_OFFERED]]
    if regex.search(r"\p{Han}", request):
        return f"这首我还不会。我会唱{'、'.join(titles)}。" if titles else "我还没有学会唱歌呢。"
    if not titles:
        return "I haven't learned any songs yet."
    return f"I don't know that one yet. I can sing {', or '.join(titles)}."


def _plain(text: str) -> str:
    bare = regex.sub(r"['’]|(?<=\p{Latin})\p{M}", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(regex.findall(r"[\p{L}\p{M}\d]+", bare))


def _contains(text: str, title: str) -> bool:
    return bool(title and regex.search(rf"(?<!\p{{Latin}}){regex.escape(title)}(?!\p{{Latin}})", text))


def _keywords(text: str) -> set[str]:
    return set(regex.findall(rf"{UNSPACED}|(?:(?!{UNSPACED})\S)+", _FILLER.sub(" ", text)))


def _likeness(asked: set[str], title: set[str]) -> tuple[float, int]:
    """The share of either's words that the other has, give or take a typo; then how many that is."""
    shared = sum(any(SequenceMatcher(None, word, other).ratio() >= 0.8 for other in title) for word in asked)
    return max(shared / len(asked), shared / len(title) if len(title) > 1 else 0), shared
