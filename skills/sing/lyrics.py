"""Reads timed lyrics from an LRC file."""

from pathlib import Path

import regex

from vtuber.errors import UserError
from vtuber.user_files import read_text

MAX_LINE_CHARS = 200

_TIME = (
    r"(?:(?P<hours>\d\d?):(?=\d\d:\d\d[.,]))?"
    r"(?P<minutes>\d{1,3})[:：](?P<seconds>\d{1,2})(?:[.,:](?P<part>\d{1,3}))?"
)
_STAMP = regex.compile(rf"[\[［]\s*{_TIME}\s*[\]］]")
_LEADING_STAMPS = regex.compile(rf"(?:\W*?{_STAMP.pattern})+")
_WORD_STAMP = regex.compile(rf"[<\[]{_TIME}[>\]]")
_OFFSET = regex.compile(r"(?i)\[\s*offset\s*:\s*([+-]?\d{1,7})\s*\]")


def read_lyrics(file: Path) -> dict[float, str]:
    """Each line by the second at which it starts, in order. An empty line ends the one before."""
    text = read_text(file)
    offset = _OFFSET.search(text)
    early_s = int(offset[1]) / 1000 if offset else 0.0
    lines: dict[float, str] = {}
    for row in text.splitlines():
        if stamps := _LEADING_STAMPS.match(row):
            words = " ".join(_WORD_STAMP.sub("", row[stamps.end() :]).split())[:MAX_LINE_CHARS]
            for stamp in _STAMP.finditer(stamps[0]):
                start_s = max(0.0, round(_seconds(stamp) - early_s, 2))
                lines[start_s] = lines.get(start_s) or words  # a second line at one time is a translation
    if text.strip() and not lines:
        raise UserError(f"{file} has no timed lines; start each with its time, such as [00:12.50].")
    return dict(sorted(lines.items()))


def _seconds(stamp: regex.Match[str]) -> float:
    minutes = int(stamp["hours"] or 0) * 60 + int(stamp["minutes"])
    return minutes * 60 + float(f"{stamp['seconds']}.{stamp['part'] or 0}")
