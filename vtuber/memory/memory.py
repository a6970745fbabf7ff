"""What the show asks of memory. All of it runs on one thread, away from the event loop."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vtuber.errors import UserError
from vtuber.memory.store import LIVE, Passage, Record, Store
from vtuber.world.conversation import Exchange
from vtuber.world.events import Author, Event, Kind
from vtuber.world.messages import Notice, Publish
from vtuber.world.protocols import Embedder

if TYPE_CHECKING:
    from vtuber.memory.index import Index

MOST_UNSAVED = 10_000
T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recalled:
    record: Record
    relevance: float


class Memory:
    _store: Store
    _index: "Index"

    def __init__(self, folder: Path, embedder: Embedder, publish: Publish, *, rehearsal: bool) -> None:
        self._folder = folder
        self._embedder = embedder
        self._publish = publish
        self._rehearsal = rehearsal
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "memory")
        self._personas: list[str] = []
        self._show = 0
        self._unsaved: deque[Exchange] = deque(maxlen=MOST_UNSAVED)
        self._last_fault = ""
        self._closers: list[Callable[[], None]] = []

    async def open(self, knowledge: Mapping[str, Sequence[Passage]]) -> None:
        """Takes the passages of each persona on stage."""
        self._personas = list(knowledge)
        await self._on_thread(lambda: self._open(knowledge))

    async def close(self) -> None:
        await self._on_thread(lambda: [close() for close in reversed(self._closers)])
        self._thread.shutdown()
        if self._unsaved:
            self._publish(Notice(f"{len(self._unsaved)} exchanges could not be saved. {self._last_fault}"))

    def remember(self, exchange: Exchange) -> None:
        """If the disk is full, the exchange waits and is saved with a later one."""
        if exchange.event.kind is not Kind.LINE:  # What characters improvise to each other is not fact.
            self._thread.submit(self._save, exchange)

    def retract(self, removal: Event) -> None:
        self._thread.submit(self._retract, removal)

    async def recall(self, persona: str, text: str, asker: Author, count: int) -> list[Recalled]:
        """The best `count` passages and `count` of the asker's own exchanges, best first; none on a fault."""
        try:
            return await self._on_thread(lambda: self._recall(persona, text, asker, count))
        except Exception as error:
            self._report(error)
            return []

    async def _on_thread(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._thread, work)

    def _open(self, knowledge: Mapping[str, Sequence[Passage]]) -> None:
        from vtuber.memory.index import Index  # Chroma takes a second to import; the engines load meanwhile.

        self._store = Store(self._folder / "memory.sqlite3")
        self._closers.append(self._store.close)
        for persona, passages in knowledge.items():
            self._store.set_passages(persona, passages)
        self._index = Index(self._folder / "index", self._store, self._embedder)
        self._closers += [self._index.close, self._save]

    def _save(self, *new: Exchange) -> None:
        self._unsaved.extend(new)
        try:
            while self._unsaved:
                self._show = self._show or self._store.begin_show(rehearsal=self._rehearsal)
                ids = self._store.add_exchange(self._show, self._personas, self._unsaved[0])
                self._unsaved.popleft()
                self._index.add(self._store.records(ids))
                self._last_fault = ""
        except Exception as error:
            self._report(error)

    def _retract(self, removal: Event) -> None:
        try:
            self._unsaved = deque(
                (kept for kept in self._unsaved if not removal.removes(kept.event)), MOST_UNSAVED
            )
            self._index.remove(self._store.retract(self._show, removal))
        except Exception as error:
            self._report(error)

    def _recall(self, persona: str, text: str, asker: Author, count: int) -> list[Recalled]:
        rehearsal = self._show if self._rehearsal else LIVE
        similar = self._index.nearest(text, persona, self._store.viewer_id(asker), rehearsal, count)
        best = sorted(similar, key=lambda key: -similar[key])
        return [Recalled(record, similar[record.id]) for record in self._store.records(best)]

    def _report(self, error: Exception) -> None:
        log.error("memory fault", exc_info=error)
        fault = str(error)
        if not isinstance(error, UserError):
            fault = f"The index {self._index.folder} failed ({error}); check the disk space and restart."
        if fault != self._last_fault:
            self._last_fault = fault
            self._loop.call_soon_threadsafe(self._publish, Notice(fault))
