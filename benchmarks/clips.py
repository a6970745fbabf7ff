"""The benchmarks' speech. It is made once, so that every program hears the same samples."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.results import FOLDER
from tests.talker import silence, spoken
from vtuber.world.clauses import HEARING_RATE, Samples

LINES = Path(__file__).with_name("lines.toml")


@dataclass(frozen=True)
class Clip:
    text: str
    audio: Samples
    fact: str = ""


def clips(name: str, lines_file: Path = LINES) -> list[Clip]:
    group = tomllib.loads(lines_file.read_text())[name]
    pauses_s = list(np.linspace(0.3, 0.7, len(group["lines"])))
    random.Random(0).shuffle(pauses_s)
    made = []
    for number, (line, pause_s) in enumerate(zip(group["lines"], pauses_s, strict=True)):
        text, _, rest = line.partition("|")
        file = FOLDER / "clips" / f"{lines_file.stem}-{name}-{number:02}.wav"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            parts = [spoken(f"{text}," if name == "pauses" else text, group["voice"])]
            parts += [silence(pause_s), spoken(rest, group["voice"])] if name == "pauses" else []
            soundfile.write(file, np.concatenate(parts), HEARING_RATE)
        audio = soundfile.read(file, dtype="float32")[0]
        made.append(Clip(f"{text} {rest}", audio) if name == "pauses" else Clip(text, audio, rest))
    return made
