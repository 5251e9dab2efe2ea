"""Flows that take what they are asked for into the store: files, companies, or its own history."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from prefect import flow

from causeline.errors import UsageError
from causeline.flows.intake import Intake
from causeline.flows.outcome import Outcome
from causeline.progress import tracked
from causeline.records import Listed
from causeline.settings import load_settings
from causeline.sources.edgar.client import Edgar, UnreachableError
from causeline.sources.edgar.companies import ciks_of, history_of, unknown_tickers
from causeline.sources.files import SAMPLE, find_inputs
from causeline.storage.home import Home


@flow
def ingest(paths: list[Path] | None = None) -> Outcome:
    """Store the causes that filings state, and write a report. By default it reads the sample."""
    settings, paths = load_settings(), paths or [SAMPLE]
    inputs = find_inputs(paths, leave_out=settings.home)
    with Intake.open(settings, "ingest") as intake:
        intake.passed_over += inputs.passed_over
        for path in tracked(inputs.files, "Reading", len(inputs.files)):
            intake.take_file(path)
        intake.ledger.forget_vanished_failures([path for path in paths if path.is_dir()])
        outcome = _finish(intake)
    return outcome.unless_incomplete()


@flow
def fetch(
    companies: list[str], forms: list[str], since: date = date.min, until: date = date.max
) -> Outcome:
    """The same for companies' filings on EDGAR."""
    settings, problems = load_settings(), []
    home = Home(settings.home)
    with home.locked(), Edgar(settings, home.ban) as edgar:
        filings = _filings_of(edgar, companies, forms, since, until)
        with Intake.open(settings, "ingest") as intake:
            try:
                intake.take_listed(edgar, filings, "Fetching")
            except UnreachableError as error:
                problems.append(str(error))
            outcome = _finish(intake, problems)
    return outcome.unless_incomplete()


@flow
def backfill(since: date | None = None) -> Outcome:
    """Redo stored filings with the champion, from their kept documents."""
    with Intake.open(load_settings(), "backfill") as intake:
        rows = [
            row
            for row in intake.store.filing_rows()
            if row.status != "failed"
            and (row.filed or row.period or date.max) >= (since or date.min)
        ]
        for row in tracked(rows, "Backfilling", len(rows), "filing"):
            intake.take_stored(row)
        outcome = _finish(intake, with_report=False)
    return outcome.unless_incomplete()


def _filings_of(
    edgar: Edgar, companies: Sequence[str], forms: Sequence[str], since: date, until: date
) -> list[Listed]:
    """Latest first, and each once, whichever of its filers were asked for."""
    ciks = ciks_of(edgar, companies)
    if problem := unknown_tickers(companies, ciks):
        raise UsageError(problem)
    listed = (
        each for cik in sorted({*ciks.values()}) for each in history_of(edgar, cik, since, until)
    )
    chosen = {each.accession: each for each in listed if each.form in forms}
    return sorted(chosen.values(), key=lambda each: each.filed, reverse=True)


def _finish(intake: Intake, problems: Sequence[str] = (), with_report: bool = True) -> Outcome:
    coverage = intake.coverage()
    report = intake.report(coverage) if with_report else None
    intake.log(coverage)
    return Outcome(intake.run.id, report, coverage.summary(), [*problems, *coverage.problems()])
