"""The show's side of speech recognition."""

from dataclasses import dataclass
from pathlib import Path

from vtuber.engines.cores import CoreBudget
from vtuber.engines.worker import Worker
from vtuber.world.clauses import Samples
from vtuber.world.messages import Publish

LEAST_SILENCE_LIMIT_S = 8.0


@dataclass(frozen=True)
class Config:
    model: Path
    language: str  # or "auto"
    names: tuple[str, ...]  # words to spell as given
    threads: int


class WhisperRecogniser:
    def __init__(
        self, model: Path, language: str, names: tuple[str, ...], cores: CoreBudget, publish: Publish
    ) -> None:
        config = Config(model, language, names, cores.speech_threads)
        self.worker = Worker("recogniser", "vtuber.engines.whisper.process:run", config, publish)
        self._cores = cores

    async def transcribe(self, audio: Samples, *, rough: bool = False) -> str:
        warm_up_s: float = self.worker.child.info
        with self._cores.for_speech():
            return str(await self.worker.call((audio, rough), LEAST_SILENCE_LIMIT_S + 30 * warm_up_s))
