"""Commands that read the store. They take no lock, so they work during a run."""

import sys
from enum import StrEnum
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from causeline.errors import UsageError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    XLSX = "xlsx"


def status() -> None:
    """Show what is stored, and what is still owed."""
    from causeline.dashboards.coverage import Coverage, Input
    from causeline.models.folder import ModelFolder
    from causeline.settings import load_settings
    from causeline.storage.store import Store

    settings = load_settings()
    store, model = Store(settings.home), ModelFolder.open(settings.model)
    rows = store.filing_rows()
    print(f"home: {settings.home}\nmodel: {model.id}")
    if not rows:
        print("Nothing is stored yet. Start with `causeline run`.")
        return
    coverage = Coverage(store, model.id, [Input(row.path, row.file_hash, row) for row in rows])
    print(f"filings: {coverage.summary()}")
    if report := store.home.latest_report():
        print(f"latest report: {report}")
    for row in coverage.filings("failed"):
        print(f"failed: {row.path}: {row.reason}")
    for row in coverage.filings("done"):
        if row.narrative not in coverage.causes:
            print(f"owed: {row.path}: Only another model has read it. Run it again.")


def export(
    table: Annotated[str, typer.Argument(help="Such as filings, sentences or structures.")],
    file_format: Annotated[Format, typer.Option("--format")] = Format.JSONL,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="By default: standard output for jsonl and csv, else a new file here.",
        ),
    ] = None,
) -> None:
    """Write a stored table out."""
    from causeline import open_store
    from causeline.publish import published
    from causeline.storage import export as writers

    parts = open_store().parts(table)
    as_text = {Format.JSONL: writers.write_jsonl, Format.CSV: writers.write_csv}.get(file_format)
    if output in (Path("-"), Path("/dev/stdout")):
        if not as_text:
            raise UsageError(f"{file_format} cannot go to standard output. Name a file with -o.")
        output = None
    if as_text and output is None:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            as_text(parts, stream)
        return
    output = output or _unused_name(table, file_format)
    if output.exists() and not output.is_file():
        raise UsageError(f"{output} is not a regular file. Name one, or leave --output out.")
    with published(output.resolve()) as draft:
        if as_text:
            # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if file_format is Format.CSV else "utf-8"
            with draft.open("w", encoding=encoding, newline="") as stream:
                as_text(parts, stream)
        else:
            (writers.write_xlsx if file_format is Format.XLSX else writers.write_parquet)(
                parts, draft
            )
    print(output)


def _unused_name(table: str, suffix: str) -> Path:
    stems = chain([table], (f"{table}-{number}" for number in count(2)))
    return next(path for stem in stems if not (path := Path(f"{stem}.{suffix}")).exists())
