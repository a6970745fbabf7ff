"""Word error rate of our recognition against faster-whisper's defaults, on the same clips and model.

python -m benchmarks.hearing [FOLDER]

FOLDER adds recordings of real people, listed in its transcripts.json as objects with file, lang and text.
"""

import argparse
import functools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel, decode_audio
from num2words import num2words

from benchmarks.clips import Clip, clips
from benchmarks.results import once
from tests.talker import silence
from vtuber.engines.catalogue import recognition_model
from vtuber.engines.whisper.process import Whisper
from vtuber.engines.whisper.recogniser import Config
from vtuber.world.clauses import words_of


def words(text: str) -> list[str]:
    """A Chinese character counts as a word."""

    def spell(number: re.Match[str]) -> str:
        return str(num2words(number[0], to="year" if len(number[0]) == 4 else "cardinal"))

    text = re.sub(r"\d+", spell, text.lower().replace(",", "")).replace("our", "or").replace("-", " ")
    return [bare for word in words_of(text) if (bare := re.sub(r"\W", "", word))]


def edits(truth: Sequence[str], heard: Sequence[str]) -> int:
    row = list(range(len(heard) + 1))
    for count, word in enumerate(truth, 1):
        above, row = row, [count]
        for place, other in enumerate(heard):
            row.append(min(above[place + 1] + 1, row[-1] + 1, above[place] + (word != other)))
    return row[-1]


def compare(group: Sequence[Clip], language: str) -> dict[str, Any]:
    folder = recognition_model("whisper-base")
    ours = Whisper(Config(folder, language, ("Poppy", "Jasper"), threads=2), "cpu")
    default = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=2)
    rows = []
    for clip in group:
        audio = np.concatenate([silence(0.3), clip.audio, silence(0.07)])  # as the listener cuts it
        rows.append(
            (clip.text, ours.transcribe(audio), "".join(part.text for part in default.transcribe(audio)[0]))
        )
    total = sum(len(words(row[0])) for row in rows)
    errors = [sum(edits(words(row[0]), words(row[column])) for row in rows) for column in (1, 2)]
    return {
        "clips": len(rows),
        "words": total,
        "our_errors": errors[0],
        "default_errors": errors[1],
        "rows": rows,
    }


def joined(parts: Sequence[Clip]) -> Clip:
    audio = np.concatenate([piece for part in parts for piece in (part.audio, silence(0.2))])
    return Clip(" ".join(part.text for part in parts), audio)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    short = [*clips("standard"), *clips("unseen"), *clips("facts")]
    groups = {
        ("short", "en"): short,
        ("long", "en"): [joined(short[start : start + 7]) for start in range(0, 49, 7)],
    }
    for entry in json.loads((folder / "transcripts.json").read_text("utf-8")) if folder else []:
        clip = Clip(entry["text"], decode_audio(str(folder / entry["file"])))
        groups.setdefault(("people", entry["lang"]), []).append(clip)
    results = [
        once(f"hearing-{name}-{language}", functools.partial(compare, group, language))
        for (name, language), group in groups.items()
    ]
    total = sum(result["words"] for result in results)
    for who in ("our", "default"):
        print(
            f"{who} error rate: {sum(result[f'{who}_errors'] for result in results) / total:.1%} of {total}"
        )


if __name__ == "__main__":
    main()
