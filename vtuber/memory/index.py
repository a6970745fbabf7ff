"""A Chroma index over the store. It holds vectors and ids only, and can always be rebuilt."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chromadb
from chromadb.api.shared_system_client import SharedSystemClient
from chromadb.config import Settings

from vtuber.errors import UserError
from vtuber.memory.store import LIVE, Record, Store
from vtuber.world.protocols import Embedder

BATCH = 256

log = logging.getLogger(__name__)


class Index:
    def __init__(self, folder: Path, store: Store, embedder: Embedder) -> None:
        self.folder = folder
        self._store = store
        self._embedder = embedder
        self._client: Any = None
        self._shelves: dict[str, Any] = {}
        try:
            self._open()
        except UserError:
            raise
        except BaseException as error:  # Chroma's Rust core panics on some damage, which is no Exception.
            if isinstance(error, KeyboardInterrupt | SystemExit):
                raise
            log.warning("rebuilding the index: %r", error)
            self._rebuild()

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def add(self, records: Sequence[Record]) -> None:
        for shelf, collection in self._shelves.items():
            if chosen := [record for record in records if record.id[0] == shelf]:
                collection.upsert(
                    ids=[record.id for record in chosen],
                    embeddings=self._embedder.embed([record.text for record in chosen]),
                    metadatas=[{"scope": _scope(r.persona, r.viewer, r.rehearsal)} for r in chosen],
                )

    def remove(self, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), BATCH):
            for collection in self._shelves.values():
                collection.delete(ids[start : start + BATCH])

    def nearest(
        self, text: str, persona: str, viewer: int | None, rehearsal: int, count: int
    ) -> dict[str, float]:
        """Similarity by id, among the persona's passages and this viewer's exchanges with it."""
        scopes = {"p": [_scope(persona, 0, LIVE)]}
        if viewer:
            scopes["x"] = [_scope(persona, viewer, show) for show in {LIVE, rehearsal}]
        found: dict[str, float] = {}
        for shelf, allowed in scopes.items():
            hits = self._shelves[shelf].query(
                self._embedder.embed([text]),
                n_results=count,
                where={"scope": {"$in": allowed}},
                include=["distances"],
            )
            found |= {
                key: 1 - distance for key, distance in zip(hits["ids"][0], hits["distances"][0], strict=True)
            }
        return found

    def _open(self) -> None:
        self._client = chromadb.PersistentClient(self.folder, Settings(anonymized_telemetry=False))
        for shelf, name in {"p": "passages", "x": "exchanges"}.items():
            self._shelves[shelf] = self._client.get_or_create_collection(
                name,
                configuration={"hnsw": {"space": "cosine", "num_threads": 1}},
                metadata={"embedder": self._embedder.name},
                embedding_function=None,
            )
            if self._shelves[shelf].metadata["embedder"] != self._embedder.name:
                raise ValueError("the index was made by another embedding model")
        self._catch_up()
        self.nearest("hello", "", 1, LIVE, 1)  # loads the vectors now, not during the first turn

    def _catch_up(self) -> None:
        stored = self._store.ids()
        indexed: set[str] = set()
        for collection in self._shelves.values():
            for offset in range(0, collection.count(), 20 * BATCH):
                indexed.update(collection.get(include=[], limit=20 * BATCH, offset=offset)["ids"])
        self.remove(sorted(indexed - stored))
        missing = sorted(stored - indexed)
        for start in range(0, len(missing), BATCH):
            self.add(self._store.records(missing[start : start + BATCH]))

    def _rebuild(self) -> None:
        try:
            self.close()
            SharedSystemClient.clear_system_cache()
            shutil.rmtree(self.folder, ignore_errors=True)
            self._open()
        except Exception as error:
            raise UserError(
                f"The index {self.folder} cannot be built ({error}); free some disk space and start again."
            ) from error


def _scope(persona: str, viewer: int, rehearsal: int) -> str:
    return f"{viewer}/{rehearsal}/{persona}"
