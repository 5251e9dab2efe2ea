"""The ledger: what is stored, what failed and what is new. It is an index of the tables."""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from causeline.storage.health import HealthHistory
from causeline.storage.rows import FilingRow, Origin
from causeline.storage.store import READER, Store
from causeline.storage.tables import Table

_SCHEMA = """
CREATE TABLE filings (filing_id TEXT PRIMARY KEY, text_hash TEXT, accession TEXT, is_new INTEGER);
CREATE INDEX by_text ON filings (text_hash);
CREATE INDEX new_ones ON filings (filing_id) WHERE is_new;
CREATE TABLE files (file_hash TEXT PRIMARY KEY, filing_id TEXT);
CREATE INDEX by_filing ON files (filing_id);
CREATE TABLE failures (filing_id TEXT PRIMARY KEY);
CREATE TABLE checked (filing_id TEXT PRIMARY KEY);
CREATE TABLE dropped (state TEXT PRIMARY KEY);
"""
# The database's stamp. Any other value means that it may disagree with the tables.
_CLOSED = zlib.crc32(f"{READER}{_SCHEMA}".encode()) >> 2
_IN_USE = _CLOSED + 1


class Ledger:
    """Writes the `filings` table, keeping one row for each filing. Needs the store's lock."""

    def __init__(self, store: Store, database: sqlite3.Connection) -> None:
        self._table = store.filings
        self._database = database

    @classmethod
    @contextmanager
    def open(cls, store: Store) -> Iterator["Ledger"]:
        """It is rebuilt if it is lost, or if its last run was stopped in the middle of a change."""
        path = store.home.ledger
        stamp = _stamp(path)
        if must_rebuild := stamp not in (_CLOSED, _IN_USE):
            path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database:
            ledger = cls(store, database)
            if stamp != _CLOSED:
                store.home.remove_drafts()
            with ledger._changing():
                if must_rebuild:
                    ledger._rebuild()
                if stamp != _CLOSED:
                    ledger.mark_checked(HealthHistory(store.home).filing_ids())
            yield ledger
            ledger._set_stamp(_CLOSED)

    def row(self, filing_id: str) -> FilingRow | None:
        file = self._table.find(READER, filing_id)
        return self._read(file) if file else None

    def filing_of(self, file_hash: str | None) -> FilingRow | None:
        """The stored filing that a file with this content is."""
        filing_id = self._one("SELECT filing_id FROM files WHERE file_hash = ?", file_hash)
        return self.row(filing_id) if filing_id else None

    def standing(self, row: FilingRow) -> FilingRow:
        """The stored row for a file that was recorded, which may be another file's."""
        return self.row(row.filing_id) or self.filing_of(row.file_hash) or row

    def failures(self) -> list[FilingRow]:
        return self._rows("SELECT filing_id FROM failures ORDER BY filing_id")

    def written_at(self, row: FilingRow) -> float:
        file = self._table.find(READER, row.filing_id)
        return file.stat().st_mtime if file else 0

    def unchecked(self) -> list[FilingRow]:
        """The filings that no re-evaluation has seen."""
        return self._rows("SELECT filing_id FROM filings WHERE is_new ORDER BY filing_id")

    def mark_checked(self, filing_ids: Sequence[str]) -> None:
        update = "UPDATE filings SET is_new = 0 WHERE filing_id = ?"
        self._database.executemany(update, zip(filing_ids))
        self._database.executemany("INSERT OR IGNORE INTO checked VALUES (?)", zip(filing_ids))

    def has_taken(self, state: str) -> bool:
        """Whether a dropped file was read in this state. Forgetting that only costs a hash."""
        return self._one("SELECT state FROM dropped WHERE state = ?", state) is not None

    def mark_taken(self, state: str) -> None:
        self._database.execute("INSERT OR IGNORE INTO dropped VALUES (?)", (state,))

    def record(self, row: FilingRow, origin: Origin) -> None:
        """Store what became of a document, unless its filing has a row already."""
        stored = self.row(row.filing_id)
        # Anything later replaces a failure, and the fuller copy of a submission stands.
        is_better = stored and (stored.status == "failed" or row.sentences > stored.sentences)
        with self._changing():
            if is_better and stored != row:
                self._table.write(READER, row.filing_id, [asdict(row)], supersede=True)
                self._forget(row.filing_id)
            self._add(row)
            if row.status != "failed" and not origin.listed:
                self._remove(origin.failure_id)

    def forget_vanished_failures(self, folders: Sequence[Path]) -> None:
        """A failed file that is gone from a folder that was just read is no longer owed."""
        for row in self.failures():
            path = Path(row.path)
            if not os.path.lexists(path) and any(
                path.is_relative_to(each.resolve()) for each in folders
            ):
                with self._changing():
                    self._remove(row.filing_id)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._set_stamp(0)
        yield
        self._set_stamp(_IN_USE)

    def _set_stamp(self, stamp: int) -> None:
        self._database.execute(f"PRAGMA user_version = {stamp}")
        self._database.commit()

    def _add(self, row: FilingRow) -> None:
        submission = "SELECT min(filing_id) FROM filings WHERE text_hash = ? AND accession NOT NULL"
        filing_id = row.accession or self._one(submission, row.text_hash) or row.filing_id
        if filing_id == row.filing_id:
            self._table.write(READER, filing_id, [asdict(row)])
        execute = self._database.execute
        if row.text_hash is None:
            execute("INSERT OR IGNORE INTO failures VALUES (?)", (filing_id,))
            return
        is_new = not self._one("SELECT filing_id FROM checked WHERE filing_id = ?", filing_id)
        execute(
            "INSERT OR IGNORE INTO filings VALUES (?, ?, ?, ?)",
            (filing_id, row.text_hash, row.accession, is_new),
        )
        execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (row.file_hash, filing_id))
        # A bare document gives way to the submission that holds it, whichever came first.
        if filing_id != row.text_hash:
            self._remove(row.text_hash)
            execute(
                "UPDATE files SET filing_id = ? WHERE filing_id = ?", (filing_id, row.text_hash)
            )

    def _remove(self, filing_id: str) -> None:
        if file := self._table.find(READER, filing_id):
            file.unlink()
        self._forget(filing_id)

    def _forget(self, filing_id: str) -> None:
        for table in ("filings", "failures"):
            self._database.execute(f"DELETE FROM {table} WHERE filing_id = ?", (filing_id,))

    def _rebuild(self) -> None:
        self._database.executescript(_SCHEMA)
        for key, file in sorted(self._table.files().items()):
            if row := self.row(key):
                self._add(row)
            elif Table.producer_of(file) != READER:
                # A new reader may well read what an earlier one failed on.
                row = self._read(file)
                if row.status == "failed" and row.origin.listed:
                    self._add(replace(row, attempts=0))

    def _read(self, file: Path) -> FilingRow:
        return FilingRow(**self._table.read([file]).to_pylist()[0])

    def _rows(self, query: str) -> list[FilingRow]:
        rows = [self.row(filing_id) for (filing_id,) in self._database.execute(query)]
        return [row for row in rows if row]

    def _one(self, query: str, value: str | None) -> str | None:
        found = self._database.execute(query, (value,)).fetchone()
        return found[0] if found else None


def _stamp(path: Path) -> int:
    try:
        with closing(sqlite3.connect(path)) as database:
            return int(database.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.DatabaseError:
        return 0
