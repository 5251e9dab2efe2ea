"""Commands that fill the store. Each checks its call first, as the servers take seconds."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from causeline.errors import UsageError

if TYPE_CHECKING:
    from causeline.flows.outcome import Outcome
    from causeline.settings import Settings


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise typer.BadParameter("write a day as YYYY-MM-DD") from error


Since = Annotated[date | None, typer.Option(parser=_day, metavar="DAY", help="The first day.")]
Until = Annotated[date | None, typer.Option(parser=_day, metavar="DAY", help="The last day.")]


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Filings or folders of them. By default, the sample.", readable=False),
    ] = None,
) -> None:
    """Store the filings' causes, log the run to MLflow, and print the report's path."""
    from causeline.sources.files import SAMPLE, find_inputs

    settings, paths = _settings(), paths or [SAMPLE]
    find_inputs(paths, leave_out=settings.home)
    with _running(settings):
        from causeline.flows.ingest import ingest

        _show(ingest([path.absolute() for path in paths]))


def fetch(
    companies: Annotated[list[str], typer.Argument(help="Tickers or CIKs.")],
    forms: Annotated[
        str | None, typer.Option(help="Such as 10-K,10-Q. By default, the setting.")
    ] = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """As `run`, for companies' filings on EDGAR."""
    from causeline.settings import companies_in, forms_in
    from causeline.sources.edgar.daily import check_days

    settings = _settings()
    settings.user_agent()
    check_days(since, until)
    if not (names := companies_in(companies)):
        raise UsageError("Name a ticker or a CIK.")
    chosen = forms_in(forms or "") or settings.forms
    with _running(settings):
        from causeline.flows.ingest import fetch as fetch_flow

        _show(fetch_flow(list(names), list(chosen), since or date.min, until or date.max))


def nightly(
    since: Since = None,
    until: Until = None,
    retry: Annotated[bool, typer.Option("--retry", help="Also what was given up.")] = False,
) -> None:
    """Ingest every day that is still owed, then re-evaluate."""
    from causeline.sources.edgar.daily import check_days

    settings = _settings()
    check_days(since, until)
    if settings.follows_edgar:
        settings.user_agent()
    with _running(settings):
        from causeline.flows.nightly import nightly as nightly_flow

        _show(nightly_flow(since, until, retry))


def reevaluate() -> None:
    """Score the champion and the challenger, and check the health of the new filings."""
    with _running(_settings()):
        from causeline.flows.nightly import reevaluate as reevaluate_flow

        _show(reevaluate_flow())


def backfill(since: Since = None) -> None:
    """Redo the stored filings with the champion. It needs no network."""
    with _running(_settings()):
        from causeline.flows.ingest import backfill as backfill_flow

        _show(backfill_flow(since))


def _settings() -> "Settings":
    from causeline.models.folder import ModelFolder
    from causeline.settings import load_settings

    settings = load_settings()
    ModelFolder.open(settings.model)
    return settings


@contextmanager
def _running(settings: "Settings") -> Iterator[None]:
    from causeline.flows.outcome import IncompleteError
    from causeline.flows.services import services
    from causeline.storage.home import Home

    try:
        with services(Home(settings.home)):
            yield
    except IncompleteError as error:
        _show(error.outcome)
        raise typer.Exit(1) from None


def _show(outcome: "Outcome") -> None:
    from causeline.progress import say

    say(str(outcome))
    if outcome.report:
        print(outcome.report)
