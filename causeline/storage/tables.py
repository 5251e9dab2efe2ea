"""Tables as immutable Parquet files: `<table>/<producer>/<month>/<key>.parquet`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from causeline.errors import CauselineError
from causeline.publish import published
from causeline.storage.schemas import SCHEMAS


class Table:
    """A producer is the versions of the steps and the model that made a file."""

    def __init__(self, root: Path, name: str) -> None:
        self.folder = root / name
        self.schema = SCHEMAS[name]
        self._pointer = self.folder / "_current"

    @cached_property
    def _empty(self) -> pa.Table:
        return self.schema.empty_table()

    @property
    def current(self) -> str | None:
        return self._pointer.read_text().strip() if self._pointer.exists() else None

    def point_at(self, producer: str) -> None:
        (self.folder / producer).mkdir(parents=True, exist_ok=True)
        if self.current != producer:
            with published(self._pointer) as draft:
                draft.write_text(f"{producer}\n")

    def find(self, producer: str, key: str) -> Path | None:
        """Not by glob, which is slow: a ledger's rebuild asks three times for each filing."""
        folder = f"{self.folder}/{producer}"
        months = os.listdir(folder) if os.access(folder, os.F_OK) else ()  # noqa: PTH208
        files = (f"{folder}/{month}/{key}.parquet" for month in months)
        return next((Path(file) for file in files if os.access(file, os.F_OK)), None)

    def write(
        self, producer: str, key: str, rows: Sequence[Mapping[str, Any]], supersede: bool = False
    ) -> None:
        """Write the key's file, unless it is there and may stay."""
        existing = self.find(producer, key)
        if existing and not supersede:
            return
        target = (
            existing or self.folder / producer / f"{datetime.now(UTC):%Y-%m}" / f"{key}.parquet"
        )
        self.write_file(target, rows)

    def write_file(self, target: Path, rows: Sequence[Mapping[Any, Any]]) -> None:
        with published(target) as draft:
            table = pa.Table.from_pylist(list(rows), self.schema)
            pyarrow.parquet.write_table(table, draft, compression="zstd")

    def read_key(self, producer: str, key: str) -> pa.Table:
        file = self.find(producer, key)
        if file is None:
            raise CauselineError(f"{self.folder} lacks the file {key}. Run its input again.")
        return self.read([file])

    def files(self) -> dict[str, Path]:
        """Each key once: the current producer's file, else the latest of an earlier producer."""
        current = self.current

        def rank(path: Path) -> tuple[bool, int]:
            return self.producer_of(path) == current, path.stat().st_mtime_ns

        return {path.stem: path for path in sorted(self.folder.glob("*/*/*.parquet"), key=rank)}

    def read(self, files: Iterable[Path], columns: list[str] | None = None) -> pa.Table:
        parts = [_read_file(file, columns) for file in files]
        return pa.concat_tables(
            [self._empty.select(columns or self.schema.names), *parts],
            promote_options="default",  # a column that was added later is null in older files
        )

    def read_all(self, columns: list[str] | None = None) -> pa.Table:
        return self.read([file for _, file in sorted(self.files().items())], columns)

    @staticmethod
    def producer_of(file: Path) -> str:
        return file.parent.parent.name


def _read_file(file: Path, columns: list[str] | None) -> pa.Table:
    try:
        return pyarrow.parquet.ParquetFile(file).read(columns, use_threads=False)
    except pa.ArrowInvalid as error:
        raise CauselineError(f"{file} is damaged. Delete it, and run its input again.") from error
