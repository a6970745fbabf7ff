"""The show's side of the local voices, which share one process."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vtuber.engines.cores import CoreBudget
from vtuber.engines.worker import Worker
from vtuber.world.clauses import Samples
from vtuber.world.messages import Publish

SILENCE_LIMIT_S = 8.0


@dataclass(frozen=True)
class PiperVoice:
    worker: Worker
    cores: CoreBudget
    model: Path
    speed: float

    async def speak(self, text: str) -> Samples:
        with self.cores.for_speech():
            audio: Samples = await self.worker.call((self.model, text, self.speed), SILENCE_LIMIT_S)
        return audio


class PiperVoices:
    def __init__(self, models: Iterable[Path], cores: CoreBudget, publish: Publish) -> None:
        self._cores = cores
        self.worker = Worker(
            "voice", "vtuber.engines.piper.process:run", (set(models), cores.speech_threads), publish
        )

    def voice(self, model: Path, speed: float = 1.0) -> PiperVoice:
        return PiperVoice(self.worker, self._cores, model, speed)
