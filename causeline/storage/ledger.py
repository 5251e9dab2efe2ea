"""The ledger: which files and filings are stored. It is an index of the `filings` table."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from causeline.storage.rows import FAILURE_PREFIX, FilingRow, failure_id
from causeline.storage.store import READER, Store
from causeline.versions import READER_VERSION

_SCHEMA = """
CREATE TABLE filings (filing_id TEXT PRIMARY KEY, text_hash TEXT, accession TEXT);
CREATE INDEX by_text ON filings (text_hash);
CREATE TABLE files (file_hash TEXT PRIMARY KEY, filing_id TEXT);
CREATE INDEX by_filing ON files (filing_id);
"""


class Ledger:
    """Writes the `filings` table, keeping one row for each filing. Needs the store's lock."""

    def __init__(self, store: Store, database: sqlite3.Connection) -> None:
        self._table = store.filings
        self._database = database

    @classmethod
    @contextmanager
    def open(cls, store: Store) -> Iterator["Ledger"]:
        """The ledger is trusted only if its last run ended well, and is rebuilt otherwise."""
        path = store.home.ledger
        is_sound = _stamp(path) == READER_VERSION
        if not is_sound:
            path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 0")
            ledger = cls(store, database)
            if not is_sound:
                store.remove_drafts()
                ledger._rebuild()
            yield ledger
            database.commit()
            database.execute(f"PRAGMA user_version = {READER_VERSION}")

    def filing_of(self, file_hash: str | None) -> FilingRow | None:
        """The stored filing that a file with this content is."""
        filing_id = self._one("SELECT filing_id FROM files WHERE file_hash = ?", file_hash)
        return self._row(filing_id) if filing_id else None

    def standing(self, row: FilingRow) -> FilingRow:
        """The stored row for a file that was recorded, which may be another file's."""
        return self.filing_of(row.file_hash) or row

    def record(self, row: FilingRow, path: Path) -> None:
        """Store what became of the file at `path`, unless its filing has a row already."""
        stored = self._row(row.filing_id)
        # A failure's latest reason stands, and so does the fuller copy of a submission.
        if (
            stored
            and stored != row
            and (row.status == "failed" or row.sentences > stored.sentences)
        ):
            self._table.write(READER, row.filing_id, [asdict(row)], supersede=True)
            self._database.execute("DELETE FROM filings WHERE filing_id = ?", (row.filing_id,))
        self._add(row)
        if row.status != "failed":
            self._remove(failure_id(path))

    def forget_vanished_failures(self, folders: Sequence[Path]) -> None:
        """A failed file that is gone from a folder that was just read is no longer owed."""
        failures = self._table.folder.glob(f"{READER}/*/{FAILURE_PREFIX}*.parquet")
        for row in self._table.read(failures).to_pylist():
            path = Path(row["path"])
            if not os.path.lexists(path) and any(
                path.is_relative_to(each.resolve()) for each in folders
            ):
                self._remove(row["filing_id"])

    def _add(self, row: FilingRow) -> None:
        submission = "SELECT min(filing_id) FROM filings WHERE text_hash = ? AND accession NOT NULL"
        filing_id = row.accession or self._one(submission, row.text_hash) or row.filing_id
        if filing_id == row.filing_id:
            self._table.write(READER, filing_id, [asdict(row)])
        if row.text_hash is None:  # it failed, so it is tried again next time
            return
        execute = self._database.execute
        execute(
            "INSERT OR IGNORE INTO filings VALUES (?, ?, ?)",
            (filing_id, row.text_hash, row.accession),
        )
        execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (row.file_hash, filing_id))
        # A bare document gives way to the submission that holds it, whichever came first.
        if filing_id != row.text_hash:
            self._remove(row.text_hash)
            execute(
                "UPDATE files SET filing_id = ? WHERE filing_id = ?", (filing_id, row.text_hash)
            )

    def _row(self, filing_id: str) -> FilingRow | None:
        file = self._table.find(READER, filing_id)
        return FilingRow(**self._table.read([file]).to_pylist()[0]) if file else None

    def _remove(self, filing_id: str) -> None:
        if file := self._table.find(READER, filing_id):
            file.unlink()
        self._database.execute("DELETE FROM filings WHERE filing_id = ?", (filing_id,))

    def _rebuild(self) -> None:
        self._database.executescript(_SCHEMA)
        for row in self._table.read(self._table.folder.glob(f"{READER}/*/*.parquet")).to_pylist():
            self._add(FilingRow(**row))

    def _one(self, query: str, value: str | None) -> str | None:
        found = self._database.execute(query, (value,)).fetchone()
        return found[0] if found else None


def _stamp(path: Path) -> int:
    try:
        with closing(sqlite3.connect(path)) as database:
            return int(database.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.DatabaseError:
        return 0
