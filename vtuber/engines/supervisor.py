"""Runs native code in a child process, and starts it again when it dies."""

import asyncio
import contextlib
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import vtuber
from vtuber import paths
from vtuber.engines.link import HEADER, Progress, Refused, Started, frame
from vtuber.errors import EngineError, UserError
from vtuber.world.messages import Loading, Notice, Publish

SILENT_START_LIMIT_S = 120.0
FIRST_RETRY_S = 0.2
SLOWEST_RETRY_S = 30.0
STABLE_AFTER_S = 30.0
MAX_UNSENT_BYTES = 32 << 20
MAX_LOG_BYTES = 1 << 20


class Child:
    """`entry` names a function `(link, config)`, which calls `link.ready()` once it can take messages."""

    def __init__(
        self,
        name: str,
        entry: str,
        config: object,
        publish: Publish,
        *,
        on_message: Callable[[Any], None] = lambda message: None,
        on_up: Callable[[], None] = lambda: None,
        on_down: Callable[[], None] = lambda: None,
        env: Mapping[str, str] | None = None,
        niceness: int = 0,
    ) -> None:
        self.name = name
        self.config = config
        self.info: Any = None
        self.up = asyncio.Event()
        self.log = paths.home() / "logs" / f"{name.replace(' ', '-')}.log"
        self._entry = entry
        self._publish = publish
        self._on_message = on_message
        self._on_up = on_up
        self._on_down = on_down
        self._niceness = niceness
        self._env = dict(env or {})
        self._process: asyncio.subprocess.Process | None = None
        self._watcher: asyncio.Task[None] | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def start(self) -> None:
        """Raises UserError if the child refuses its config, and EngineError if it dies or hangs."""
        await self._launch()
        self._watcher = asyncio.create_task(self._watch())

    async def stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])
        await self._reap()

    def send(self, message: object) -> None:
        """Never blocks. A message to a child that is down is dropped."""
        if self.up.is_set():
            self._write(message)

    def kill(self) -> None:
        """Ends a child that has stopped answering; it is then restarted."""
        self.up.clear()
        if self._process and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()

    def _write(self, message: object) -> None:
        assert self._process and self._process.stdin
        pipe = self._process.stdin
        if pipe.transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self.kill()
        elif not pipe.is_closing():
            pipe.write(frame(message))

    async def _read(self) -> Any:
        assert self._process and self._process.stdout
        pipe = self._process.stdout
        return pickle.loads(await pipe.readexactly(*HEADER.unpack(await pipe.readexactly(HEADER.size))))

    async def _spawn(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        overgrown = self.log.exists() and self.log.stat().st_size > MAX_LOG_BYTES
        search_path = [str(Path(vtuber.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        with self.log.open("wb" if overgrown else "ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "vtuber.engines.link", self._entry, str(self._niceness)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                env=os.environ | self._env | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONUTF8": "1"},
            )

    async def _launch(self) -> None:
        self._publish(Loading(self.name))
        await self._spawn()
        self._write(self.config)
        try:
            while True:
                match await asyncio.wait_for(self._read(), SILENT_START_LIMIT_S):
                    case Progress(fraction):
                        self._publish(Loading(self.name, fraction))
                    case Refused(reason):
                        raise UserError(reason)
                    case Started(info):
                        self.info = info
                        break
        except (asyncio.IncompleteReadError, TimeoutError):
            raise EngineError(f"The {self.name} did not start; {self.log} says why.") from None
        else:
            self._publish(Loading(self.name, 1.0))
            self.up.set()
            self._on_up()
        finally:
            if not self.up.is_set():
                await self._reap()

    async def _reap(self) -> None:
        self.kill()
        if self._process:
            await self._process.communicate()
            self._process = None

    async def _watch(self) -> None:
        clock = asyncio.get_running_loop().time
        retry_s = FIRST_RETRY_S
        while True:
            started = clock()
            with contextlib.suppress(asyncio.IncompleteReadError):
                while True:
                    self._on_message(await self._read())
            await self._reap()
            self._on_down()
            self._publish(Notice(f"The {self.name} stopped and is being restarted; {self.log} says why."))
            if clock() - started > STABLE_AFTER_S:
                retry_s = FIRST_RETRY_S
            while not self.up.is_set():
                await asyncio.sleep(retry_s)
                retry_s = min(retry_s * 2, SLOWEST_RETRY_S)
                try:
                    await self._launch()
                except (EngineError, UserError, OSError) as error:
                    self._publish(Notice(str(error)))
