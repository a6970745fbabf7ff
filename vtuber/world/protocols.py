"""What the engines offer the rest of the show."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from vtuber.world.clauses import Samples


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prompt:
    owner: str  # the character, whose cache it extends
    messages: tuple[Message, ...]
    max_tokens: int = 0
    stale_openings: tuple[str, ...] = ()  # first words that the reply should not start with


class LanguageModel(Protocol):
    @property
    def reading_speed(self) -> float:
        """Prompt tokens a second, as measured."""

    @property
    def context_tokens(self) -> int: ...

    def write(self, prompt: Prompt) -> AsyncGenerator[str, None]:
        """Streams the reply. Closing the stream stops the computation."""

    async def read_ahead(self, prompt: Prompt, *, keep: bool = False) -> None:
        """Caches a prompt whose last message is unfinished; with `keep`, on disk too. Yields to `write`."""


class Voice(Protocol):
    async def speak(self, text: str) -> Samples:
        """Mono at SAMPLE_RATE, with no silence before or after."""


class Recogniser(Protocol):
    async def transcribe(self, audio: Samples) -> str:
        """Takes mono at 16 kHz. Gives "" for anything that is not speech."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> Samples:
        """One unit vector a text."""
