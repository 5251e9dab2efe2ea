"""Commands that read the store. They take no lock, so they work during a run."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from causeline.cli.names import unused_name
from causeline.errors import UsageError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    XLSX = "xlsx"


def status() -> None:
    """Show what is stored, and what is still owed."""
    from causeline.dashboards.coverage import Coverage, Input
    from causeline.settings import load_settings
    from causeline.storage.days import Days
    from causeline.storage.registry import last_known_champion
    from causeline.storage.store import Store

    settings = load_settings()
    store, model = Store(settings.home), last_known_champion(settings)
    rows, days = store.filing_rows(), Days(store.home)
    print(f"home: {settings.home}\nmodel: {model.id}")
    if done := days.having("done"):
        print(f"EDGAR days: {len(done):,} done, from {done[0]} to {done[-1]}")
    if owed := days.having("owed"):
        print(f"owed: {len(owed):,} of EDGAR's days, from {owed[0]}. Run `causeline nightly`.")
    if not rows:
        print("Nothing is stored yet. Start with `causeline run`.")
        return
    coverage = Coverage(store, model.id, [Input(row.path, row.file_hash, row) for row in rows])
    print(f"filings: {coverage.summary()}")
    if report := store.home.latest_report():
        print(f"latest report: {report}")
    for row in coverage.filings("failed"):
        print(f"{'given up' if row.is_given_up else 'failed'}: {row.path}: {row.reason}")
    if stale := sum(row.narrative not in coverage.causes for row in rows if row.narrative):
        print(f"owed: only another model has read {stale:,} of them. Run `causeline backfill`.")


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
    output = output or unused_name(table, file_format)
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
