"""What a night owes, from EDGAR and from the drop folder. The store says so, not the clock."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from causeline.errors import InputError
from causeline.flows.intake import Intake
from causeline.keys import key_of
from causeline.progress import say, tracked
from causeline.sources.edgar.client import Edgar, MissingError, UnreachableError
from causeline.sources.edgar.companies import ciks_of, unknown_tickers
from causeline.sources.edgar.daily import FIRST_DAY, filings_of_day, listed_days
from causeline.sources.files import gather_inputs, hash_file
from causeline.storage.days import Days
from causeline.storage.rows import Origin

_LONGEST_DELAY = timedelta(weeks=1)


def take_from_edgar(
    intake: Intake, since: date | None, until: date | None, retry: bool
) -> Iterator[str]:
    """Yields each problem, and goes on with what it can."""
    settings, days = intake.settings, Days(intake.store.home)
    if since:
        days.begin(since)
    failed = [row for row in intake.ledger.failures() if retry or intake.is_due(row)]
    with Edgar(settings, intake.store.home.ban) as edgar:
        try:
            ciks = ciks_of(edgar, settings.watchlist)
            if problem := unknown_tickers(settings.watchlist, ciks):
                yield f"{problem} Then `causeline nightly --since DAY` takes what was missed."
            selection = key_of(
                sorted(settings.forms), bool(settings.watchlist), sorted(ciks.values())
            )
            for day in _owed_days(edgar, days, since, until or date.max, selection):
                try:
                    count = _take_day(intake, edgar, day, {*ciks.values()})
                except MissingError:
                    late = f"The index of {day} is listed but not there yet, so it stays owed."
                    if days.latest - day > _LONGEST_DELAY:
                        yield late
                    else:
                        say(late)
                except InputError as error:
                    yield f"The index of {day} could not be read, and stays owed. {error}"
                else:
                    days.settle(day, selection, count)
            again = [listed for row in failed if (listed := row.origin.listed)]
            intake.take_listed(edgar, again, "Trying again")
        except InputError as error:
            yield f"EDGAR's lists of days and tickers could not be read. {error}"
        except UnreachableError as error:
            yield str(error)
    intake.run.log_metrics({"days_owed": len(days.having("owed"))})


def take_from_drop_folder(intake: Intake, folder: Path, retry: bool) -> Iterator[str]:
    """The files stay where they are. Each is read again only when it changes."""
    if not folder.is_dir():
        yield f"The drop folder {folder} is not there. Mount it, or unset CAUSELINE_DROP_FOLDER."
        return
    ledger, inputs = intake.ledger, gather_inputs([folder], leave_out=intake.settings.home)
    if inputs.passed_over:
        say(f"Passed over {len(inputs.passed_over):,} dropped files of kinds that are not read.")
        intake.passed_over += inputs.passed_over
    new = {path: state for path in inputs.files if not ledger.has_taken(state := _state_of(path))}
    for path, state in tracked(new.items(), "Drop folder", len(new)):
        origin = Origin.of_file(path, hash_file(path))
        if failure := ledger.row(origin.failure_id):
            is_owed = retry or failure.file_hash != origin.file_hash or intake.is_due(failure)
        else:
            is_owed = ledger.filing_of(origin.file_hash) is None
        if is_owed:
            intake.take_file(path, counts_attempts=True)
        if not ledger.row(origin.failure_id):
            ledger.mark_taken(state)
    ledger.forget_vanished_failures([folder])


def _owed_days(
    edgar: Edgar, days: Days, since: date | None, until: date, selection: str
) -> list[date]:
    first = since or days.first or next(listed_days(edgar, FIRST_DAY, until), None)
    if first is None:
        raise InputError("It lists no day at all. Check --until and CAUSELINE_EDGAR_URL.")
    days.begin(first)
    listed = list(listed_days(edgar, first, until))
    if not listed and any(first <= day <= until for day in days.having("done")):
        raise InputError("It no longer lists the days that it did. Check CAUSELINE_EDGAR_URL.")
    # Naming days asks for them under today's forms and watchlist.
    days.owe(listed, unless_done_for=selection if since else None)
    owed = [day for day in days.having("owed") if (since or date.min) <= day <= until]
    if len(owed) > 1:
        say(f"{len(owed):,} days are owed, from {owed[0]} to {owed[-1]}.")
    return owed


def _take_day(intake: Intake, edgar: Edgar, day: date, ciks: set[int]) -> int:
    settings = intake.settings
    chosen = {
        each.accession: each
        for each in reversed(filings_of_day(edgar, day))
        if each.form in settings.forms and (each.cik in ciks or not settings.watchlist)
    }
    new = [each for _, each in sorted(chosen.items()) if not intake.ledger.row(each.accession)]
    intake.take_listed(edgar, new, str(day))
    return len(chosen)


def _state_of(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:  # it has gone, or is a broken link
        return ""
    return key_of(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
