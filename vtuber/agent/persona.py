"""A persona folder: persona.toml, with knowledge/ and scenes/ beside it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from vtuber import paths
from vtuber.errors import UserError
from vtuber.memory.passages import split_passages
from vtuber.memory.store import Passage
from vtuber.user_files import Table, read_text, read_toml

EXAMPLES_IN_PROMPT = 3  # the rest are recalled when they fit the question
MOST_PASSAGES = 20_000
_SCENE_LINE = re.compile(r"\W*([^:：]{1,40}?)[\s*]*[:：][\s*]*(.+)")


class Profile(Table):
    name: str = Field(min_length=1, max_length=40, description="Shown in subtitles; viewers call them by it.")
    identity: str = Field(
        min_length=1, max_length=4000, description="Who they are, written to them as `You…`."
    )
    personality: str = Field(default="", max_length=4000, description="How they feel and behave.")
    speech: str = Field(default="", max_length=4000, description="How they talk.")
    language: str = Field(
        default="en", pattern=r"^[A-Za-z]{2,3}([-_]\w+)?$", description="Such as `en` or `zh`."
    )
    voice: str = Field(default="en_US-kristin-medium", description="A Piper voice's name, or its .onnx file.")
    voice_speed: float = Field(default=1.0, ge=0.5, le=2, description="Above 1 is faster.")
    avatar: str = Field(default="poppy", description="A folder in `models/live2d`, or a model3.json.")
    colour: str = Field(default="#ffffff", pattern=r"^#[0-9a-fA-F]{6}$", description="Of their name.")
    skills: list[str] = Field(default=["sing"], description="What they can do besides chat.")


@dataclass(frozen=True)
class Example:
    """A line said to the character in one of its scenes, and its answer."""

    asker: str
    said: str
    reply: str


@dataclass(frozen=True)
class Persona:
    id: str  # the folder's name, under which its memories are kept
    folder: Path
    profile: Profile
    examples: tuple[Example, ...]
    passages: tuple[Passage, ...]

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def language(self) -> str:
        return re.split("[-_]", self.profile.language.lower())[0]

    @property
    def voice(self) -> str:
        return self._name_or_path(self.profile.voice)

    @property
    def avatar(self) -> str:
        return self._name_or_path(self.profile.avatar)

    def _name_or_path(self, value: str) -> str:
        return str(self.folder / value) if (self.folder / value).exists() else value


def load_cast(names: Sequence[str]) -> list[Persona]:
    folders = paths.data_folders("personas")
    for name in names:
        if name.casefold() not in folders:
            raise UserError(
                f"There is no persona `{name}`; choose from {', '.join(folders)}, "
                f"or add its folder to {paths.home() / 'personas'}."
            )
    cast = [load_persona(folders[name.casefold()]) for name in names]
    if len({persona.name.casefold() for persona in cast}) < len(cast):
        raise UserError(f"Two of {', '.join(names)} have the same name; rename one in its persona.toml.")
    return cast


def load_persona(folder: Path) -> Persona:
    profile = read_toml(folder / "persona.toml", Profile)
    passages = [
        Passage(source, passage)
        for source, text in _texts(folder, "knowledge")
        for passage in split_passages(text)
    ]
    examples: list[Example] = []
    for source, text in _texts(folder, "scenes"):
        found = list(_examples(text, profile.name))
        if text.strip() and not found:
            raise UserError(
                f"{folder / source} has no answer by {profile.name}; write a line as `Viewer: …` "
                f"and the next as `{profile.name}: …`."
            )
        for example in found:
            if len(examples) < EXAMPLES_IN_PROMPT:
                examples.append(example)
            else:
                passages.append(Passage(source, f'Asked "{example.said}", you once said "{example.reply}"'))
    if len(passages) > MOST_PASSAGES:
        raise UserError(f"{folder} holds over {MOST_PASSAGES:,} passages; remove some of its knowledge.")
    return Persona(folder.name.casefold(), folder, profile, tuple(examples), tuple(passages))


def _texts(folder: Path, kind: str) -> Iterator[tuple[str, str]]:
    for file in sorted((folder / kind).rglob("[!.~]*")):
        if file.suffix.lower() in (".md", ".txt") and file.is_file():
            yield file.relative_to(folder).as_posix(), read_text(file)


def _examples(scene: str, name: str) -> Iterator[Example]:
    lines = [
        (found[1], found[2].strip()) for line in scene.splitlines() if (found := _SCENE_LINE.match(line))
    ]
    for (asker, said), (speaker, reply) in itertools.pairwise(lines):
        if speaker.casefold() == name.casefold() != asker.casefold():
            yield Example(asker, said, reply)
