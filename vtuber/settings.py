"""The one settings file and its schema. docs/settings.md is generated from the descriptions here."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from vtuber import paths
from vtuber.user_files import Table, read_toml
from vtuber.world.messages import ListeningMode


class ShowSettings(Table):
    cast: list[str] = Field(
        default=["poppy", "jasper"], min_length=1, max_length=4, description="Persona folders, left to right."
    )
    host_name: str = Field(
        default="Host", min_length=1, max_length=40, description="What the characters call you."
    )
    pause_s: float = Field(default=0.3, ge=0, le=10, description="Silence between two replies.")
    reply_s: float = Field(
        default=6,
        ge=1,
        le=60,
        description="A reply ends with the first sentence that takes it past this length.",
    )
    chime_in: float = Field(
        default=0.3,
        ge=0,
        le=1,
        description="Chance that another character reacts to a reply without being asked.",
    )
    max_banter: int = Field(
        default=2, ge=0, le=20, description="Most lines that characters add to each other's before they wait."
    )


class ModelSettings(Table):
    name: str = Field(
        default="auto",
        description="A name from `models list`, a GGUF file, or `auto` for the best that this machine runs "
        "well. With `server`, the name that the server knows the model by.",
    )
    server: str = Field(
        default="",
        pattern=r"^$|^https?://([^/@\s]+@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/\S*)?$",
        description="Base address of an OpenAI-compatible server, such as `http://localhost:11434/v1`. "
        "Its key, if any, comes from `VTUBER_MODEL_KEY` or the keyring (service `vtuber`, user `model`).",
    )
    context_tokens: int = Field(
        default=0,
        ge=0,
        le=32768,
        description="Context for each character; 0 means 2,048 on a CPU and 4,096 on a GPU.",
    )
    gpu_layers: int | Literal["auto"] = Field(
        default="auto", description="Layers on the GPU; `auto` fits them to the free memory."
    )
    temperature: float = Field(default=0.6, ge=0, le=2, description="Higher is more surprising.")


class HearingSettings(Table):
    mode: ListeningMode = Field(
        default=ListeningMode.ALWAYS,
        description="`always`, `named` (only when you name a character) or `push-to-talk`.",
    )
    model: str = Field(default="whisper-base", description="A recognition model from `models list`.")
    language: str = Field(
        default="",
        description="What you speak, such as `en`, `zh` or `auto`; empty for the first character's language.",
    )
    microphone: str = Field(
        default="", description="Part of the device's name; empty for the system's default."
    )


class SoundSettings(Table):
    speakers: str = Field(
        default="", description="Part of the device's name; empty for the system's default."
    )


class MemorySettings(Table):
    embedder: str = Field(default="all-minilm-l6-v2", description="An embedding model from `models list`.")


class StageSettings(Table):
    width: int = Field(default=1280, ge=320, le=3840, description="Of the picture, in pixels.")
    height: int = Field(default=720, ge=180, le=2160, description="Of the picture, in pixels.")


class Settings(Table):
    show: ShowSettings = Field(default_factory=ShowSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    hearing: HearingSettings = Field(default_factory=HearingSettings)
    sound: SoundSettings = Field(default_factory=SoundSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    stage: StageSettings = Field(default_factory=StageSettings)


def load_settings(file: Path | None = None) -> Settings:
    """Reads `file`, or else the home's settings.toml, which need not exist."""
    usual = paths.home() / "settings.toml"
    if file is None and not usual.exists():
        return Settings()
    return read_toml(file or usual, Settings)
