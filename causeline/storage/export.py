"""Tables as JSON Lines, CSV, Parquet or Excel."""

import csv
import json
from collections.abc import Iterator
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet
import xlsxwriter

from causeline.errors import UsageError

Parts = Iterator[pa.Table]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767


def write_jsonl(parts: Parts, stream: TextIO) -> None:
    for part in parts:
        stream.writelines(
            f"{json.dumps(row, default=date.isoformat)}\n" for row in part.to_pylist()
        )


def write_csv(parts: Parts, stream: TextIO) -> None:
    """A spreadsheet would run a cell that starts like a formula, so it gets an apostrophe."""
    csv.writer(stream).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        ]
        for row in _flat_rows(parts)
    )


def write_parquet(parts: Parts, path: Path) -> None:
    first = next(parts)
    with pyarrow.parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def write_xlsx(parts: Parts, path: Path) -> None:
    """Rows that pass Excel's limit go on in another sheet."""
    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
    }
    rows = _flat_rows(parts)
    header = next(rows)
    with xlsxwriter.Workbook(path, options) as book:
        sheet = _sheet(book, header)
        for number, row in enumerate(rows):
            if number and number % _SHEET_ROWS == 0:
                sheet = _sheet(book, header)
            for column, cell in enumerate(row):
                _write_cell(sheet, number % _SHEET_ROWS + 1, column, cell)


def _sheet(book: xlsxwriter.Workbook, header: list[Any]) -> Any:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, header, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 16)
    return sheet


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if not isinstance(cell, str):
        sheet.write(row, column, cell)
    elif len(cell) > _CELL_CHARACTERS:
        raise UsageError(
            f"Row {row} has a text of {len(cell):,} characters, and an Excel cell holds "
            f"{_CELL_CHARACTERS:,}. Export as csv, jsonl or parquet."
        )
    else:
        sheet.write_string(row, column, cell)  # write() would still run "{=...}"


def _flat_rows(parts: Parts) -> Iterator[list[Any]]:
    """The header, then each row with its lists as JSON."""
    first = next(parts)
    yield first.column_names
    for part in chain([first], parts):
        for row in part.to_pylist():
            yield [json.dumps(cell) if isinstance(cell, list) else cell for cell in row.values()]
