"""The SQLite file that is the truth for everything remembered."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from vtuber.errors import UserError
from vtuber.world.conversation import Exchange
from vtuber.world.events import Author, Event, Kind

# Each script takes the file from the version that is its place in this list to the next. Only append.
MIGRATIONS = (
    """
    CREATE TABLE viewers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        platform TEXT NOT NULL,
        user_id TEXT NOT NULL,
        name TEXT NOT NULL,
        UNIQUE (platform, user_id)
    );
    CREATE TABLE shows (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        began TEXT NOT NULL,
        rehearsal INTEGER NOT NULL
    );
    CREATE TABLE exchanges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        show INTEGER NOT NULL REFERENCES shows,
        persona TEXT NOT NULL,  -- who remembers it: each character on stage has a row
        viewer INTEGER NOT NULL REFERENCES viewers,
        event_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        said TEXT NOT NULL,
        speaker TEXT NOT NULL,
        reply TEXT NOT NULL,
        time TEXT NOT NULL
    );
    CREATE INDEX exchanges_by_viewer ON exchanges (viewer, persona);
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        persona TEXT NOT NULL,
        source TEXT NOT NULL,
        text TEXT NOT NULL,
        UNIQUE (persona, source, text)
    );
    """,
)
LIVE = 0  # the `rehearsal` of what was said on air


@dataclass(frozen=True)
class Passage:
    source: str  # the file within the persona's folder
    text: str


@dataclass(frozen=True)
class Record:
    """Something a character can recall: a passage of its persona, or an exchange with a viewer."""

    id: str
    persona: str
    text: str
    source: str = ""
    viewer: int = 0
    rehearsal: int = LIVE  # or the id of the rehearsal it was said in
    event_id: str = ""
    speaker: str = ""
    reply: str = ""


_PASSAGES = "SELECT 'p' || id, persona, text, source FROM passages"
_EXCHANGES = """
    SELECT 'x' || exchanges.id, persona, said, '', viewer, shows.id * rehearsal, event_id, speaker, reply
    FROM exchanges JOIN shows ON shows.id = show"""


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    def __init__(self, file: Path) -> None:
        self.file = file
        with self._faults():
            self._db = sqlite3.connect(file)
            try:
                self._migrate()
            except Exception:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def begin_show(self, *, rehearsal: bool) -> int:
        with self._transaction():
            added = self._db.execute(
                "INSERT INTO shows VALUES (NULL, ?, ?) RETURNING id", (_now(), rehearsal)
            )
            return int(added.fetchone()[0])

    def viewer_id(self, author: Author) -> int | None:
        with self._faults():
            query = "SELECT id FROM viewers WHERE platform = ? AND user_id = ?"
            row = self._db.execute(query, (author.platform, author.user_id)).fetchone()
        return row[0] if row else None

    def add_exchange(self, show: int, personas: Sequence[str], exchange: Exchange) -> list[str]:
        event = exchange.event
        with self._transaction():
            (viewer,) = self._db.execute(
                """INSERT INTO viewers VALUES (NULL, ?, ?, ?) ON CONFLICT (platform, user_id) DO UPDATE
                SET name = iif((SELECT rehearsal FROM shows WHERE id = ?), name, excluded.name)
                RETURNING id""",
                (event.author.platform, event.author.user_id, event.author.name, show),
            ).fetchone()
            row = (viewer, event.id, event.kind, event.text, exchange.speaker, exchange.reply, _now())
            insert = "INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING 'x' || id"
            return [self._db.execute(insert, (show, persona, *row)).fetchone()[0] for persona in personas]

    def retract(self, show: int, removal: Event) -> list[str]:
        """Only from this show: a time-out must not cost a regular everything they ever said."""
        column, value = (
            ("event_id", removal.target)
            if removal.kind is Kind.DELETE
            else ("viewer", self.viewer_id(removal.author))
        )
        with self._transaction():
            query = f"DELETE FROM exchanges WHERE show = ? AND {column} = ? RETURNING 'x' || id"
            return [record_id for (record_id,) in self._db.execute(query, (show, value))]

    def set_passages(self, persona: str, passages: Sequence[Passage]) -> None:
        """Unchanged passages keep their ids, and so their place in the index."""
        with self._transaction():
            rows = self._db.execute("SELECT source, text, id FROM passages WHERE persona = ?", (persona,))
            stored = {Passage(source, text): row_id for source, text, row_id in rows}
            gone = [(stored[passage],) for passage in stored.keys() - set(passages)]
            self._db.executemany("DELETE FROM passages WHERE id = ?", gone)
            new = [(persona, p.source, p.text) for p in dict.fromkeys(passages) if p not in stored]
            self._db.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?)", new)

    def ids(self) -> set[str]:
        with self._faults():
            query = "SELECT 'p' || id FROM passages UNION ALL SELECT 'x' || id FROM exchanges"
            return {record_id for (record_id,) in self._db.execute(query)}

    def records(self, ids: Sequence[str]) -> list[Record]:
        queries = {"p": f"{_PASSAGES} WHERE id = ?", "x": f"{_EXCHANGES} WHERE exchanges.id = ?"}
        with self._faults():
            return [Record(*row) for key in ids for row in self._db.execute(queries[key[0]], (key[1:],))]

    def _migrate(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise UserError(f"{self.file} was written by a newer release; update the app to open it.")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
        for reached, script in enumerate(MIGRATIONS[version:], version + 1):
            self._db.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}; COMMIT")

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._faults(), self._db:
            yield

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise UserError(
                f"The memory file {self.file} cannot be used ({error}); free some disk space and check "
                "that its folder can be written to."
            ) from error
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"The memory file {self.file} is damaged ({error}); restore it from a backup, or move it "
                "away to start with no memories."
            ) from error
