"""Writes what was heard as transcript.jsonl and show.srt."""

import json
from dataclasses import dataclass
from pathlib import Path

from vtuber.world.clauses import MOUTH_RATE, join_captions
from vtuber.world.messages import Cue, Spoken, Update

SHORTEST_SUBTITLE_CHARS = 28


@dataclass
class _Subtitle:
    start: float
    end: float
    text: str


class Transcript:
    """Both files grow a reply at a time, so a rehearsal that is stopped keeps what it had."""

    def __init__(self, folder: Path, began: float) -> None:
        self._lines, self._subtitles = folder / "transcript.jsonl", folder / "show.srt"
        self._began = began
        self._cues: dict[int, Cue] = {}
        self._written = 0
        for file in (self._lines, self._subtitles):
            file.write_bytes(b"")

    def observe(self, update: Update) -> None:
        if isinstance(update, Cue):
            self._cues = {i: cue for i, cue in self._cues.items() if cue.task_id == update.task_id}
            self._cues[update.index] = update
        elif isinstance(update, Spoken):
            self._add_line(update)
            self._add_subtitles(update)

    def _add_line(self, spoken: Spoken) -> None:
        line = {
            "start": round(spoken.start - self._began, 3),
            "end": round(spoken.end - self._began, 3),
            "speaker": spoken.speaker,
            "text": spoken.text,
            "reply_to": spoken.reply_to,
            "skill": spoken.skill,
        }
        _append(self._lines, json.dumps(line, ensure_ascii=False) + "\n")

    def _add_subtitles(self, spoken: Spoken) -> None:
        subtitles: list[_Subtitle] = []
        for cue in filter(lambda cue: cue.caption, self._cues.values()):
            end = min(spoken.end, cue.starts_at + len(cue.mouth) / MOUTH_RATE)
            if (
                subtitles
                and len(subtitles[-1].text) < SHORTEST_SUBTITLE_CHARS
                and cue.starts_at - subtitles[-1].end < 1
            ):
                subtitles[-1].end, subtitles[-1].text = end, join_captions([subtitles[-1].text, cue.caption])
                continue
            if subtitles:
                subtitles[-1].end = min(subtitles[-1].end, cue.starts_at)
            subtitles.append(_Subtitle(cue.starts_at, end, cue.caption))
        for subtitle in subtitles:
            self._written += 1
            span = f"{self._stamp(subtitle.start)} --> {self._stamp(subtitle.end)}"
            _append(self._subtitles, f"{self._written}\n{span}\n{spoken.speaker}: {subtitle.text}\n\n")

    def _stamp(self, at: float) -> str:
        seconds, milliseconds = divmod(round((at - self._began) * 1000), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def _append(file: Path, text: str) -> None:
    try:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        error.filename = file  # A failed write does not name its file.
        raise
