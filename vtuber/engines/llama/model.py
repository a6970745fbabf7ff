"""The show's side of the local language model."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from vtuber.engines.cores import CoreBudget
from vtuber.engines.llama.requests import Config, Read, ReadAhead, Write
from vtuber.engines.worker import Worker
from vtuber.world.messages import Publish
from vtuber.world.protocols import Prompt

LEAST_TIMED_TOKENS = 12  # fewer say more about overheads than about reading
LEAST_SILENCE_LIMIT_S = 6.0
_TUNING = {
    # OpenMP's default spins so long for a thread that has lost its core that a token can take a second.
    "GOMP_SPINCOUNT": "3000",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Every token walks all the weights.
}


class LocalModel:
    def __init__(self, config: Config, cores: CoreBudget, publish: Publish) -> None:
        self.worker = Worker("language model", "vtuber.engines.llama.process:run", config, publish, _TUNING)
        self.reading_speed = 0.0
        self._cores = cores
        self._reading: dict[asyncio.Task[None], Prompt] = {}

    @property
    def silence_limit_s(self) -> float:
        """Time for many tokens at this model's own pace, so that a big model is not taken for a hung one."""
        return LEAST_SILENCE_LIMIT_S + 100 / self.reading_speed

    async def start(self) -> None:
        await self.worker.child.start()
        self.reading_speed = self.worker.child.info.reading_speed
        if not self.worker.child.info.gpu_layers:
            self._cores.model_on_cpu = self.worker

    async def stop(self) -> None:
        for reading in self._reading:
            reading.cancel()
        await asyncio.gather(*self._reading, return_exceptions=True)
        await self.worker.child.stop()

    async def write(self, prompt: Prompt) -> AsyncGenerator[str, None]:
        self._pre_empt(prompt)
        async with contextlib.aclosing(self._run(Write(prompt))) as pieces:
            async for piece in pieces:
                yield piece

    async def read_ahead(self, prompt: Prompt, *, keep: bool = False) -> None:
        async def read() -> None:
            async for _ in self._run(ReadAhead(prompt, keep)):
                pass

        if not keep:
            self._pre_empt(prompt)
        reading = asyncio.create_task(read())
        self._reading[reading] = prompt
        reading.add_done_callback(self._reading.pop)
        await asyncio.shield(reading)  # Only `_pre_empt` knows whether the work is still of use.

    def _pre_empt(self, urgent: Prompt) -> None:
        for reading, prompt in self._reading.items():
            if not prompt.leads_to(urgent):
                reading.cancel()

    async def _run(self, request: Write | ReadAhead) -> AsyncGenerator[str, None]:
        async with contextlib.aclosing(self.worker.stream(request, self.silence_limit_s)) as stream:
            async for values in stream:
                for read in values:
                    if isinstance(read, Read) and read.tokens >= LEAST_TIMED_TOKENS:
                        self.reading_speed += 0.1 * (read.tokens / read.seconds - self.reading_speed)
                if text := "".join(value for value in values if isinstance(value, str)):
                    yield text
