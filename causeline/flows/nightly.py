"""The `nightly` flow, and `reevaluate`, which is a night with nothing to take in."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from prefect import flow

from causeline.errors import CauselineError, InputError
from causeline.flows.alerts import Alerts
from causeline.flows.intake import Intake
from causeline.flows.outcome import Outcome
from causeline.flows.owed import take_from_drop_folder, take_from_edgar
from causeline.models.cdnet.runtime import load_extractor
from causeline.models.folder import ModelFolder
from causeline.settings import Settings, load_settings
from causeline.sources.edgar.daily import check_days
from causeline.storage.health import HealthHistory
from causeline.storage.home import Home
from causeline.storage.labels import HELD_OUT, Labels
from causeline.storage.registry import Registry
from causeline.tasks.evaluation import Exam, examine_store, log_findings


@flow
def nightly(since: date | None = None, until: date | None = None, retry: bool = False) -> Outcome:
    """Ingest every day that is still owed, then re-evaluate. `retry` includes what was given up."""
    settings = load_settings()

    def take(intake: Intake) -> Iterator[str]:
        if settings.follows_edgar:
            yield from take_from_edgar(intake, since, until, retry)
        if settings.drop_folder:
            yield from take_from_drop_folder(intake, settings.drop_folder, retry)

    with Alerts(settings.notify) as alerts:
        check_days(since, until)
        if settings.follows_edgar:
            settings.user_agent()
        outcome = _night(settings, take, alerts)
    return outcome.unless_incomplete()


@flow
def reevaluate() -> Outcome:
    """Score the champion and the challenger, and check the filings that no night has seen."""
    settings = load_settings()
    with Alerts(settings.notify) as alerts:
        outcome = _night(settings, lambda _: (), alerts)
    return outcome.unless_incomplete()


def _night(settings: Settings, take: Callable[[Intake], Iterable[str]], alerts: Alerts) -> Outcome:
    with Intake.open(settings, "nightly") as intake:
        problems = [*alerts.problems, *take(intake)]
        # So the report and the checks also cover what a killed night stored.
        intake.inputs = [each for each in intake.inputs if each.row.status == "failed"]
        for row in (new := intake.ledger.unchecked()):
            intake.take_stored(row)
        coverage = intake.coverage()
        problems += coverage.problems()
        report = intake.report(coverage) if coverage.inputs else None

        history = HealthHistory(intake.store.home)
        exam = _exam(settings, intake.model, history, problems)
        with intake.tally.timing("evaluate"):
            findings = examine_store(exam, coverage)
        log_findings(intake.run, exam, findings, problems)
        intake.log(coverage, evaluation=findings.manifest)

        summary = f"New filings: {coverage.summary()}\n{findings.summary}"
        outcome = Outcome(intake.run.id, report, summary, problems, findings.flags)
        outcome = alerts.tell(outcome)
        # Last, so that a kill cannot swallow a flag.
        history.write(findings.signs, intake.model.id, flagged=bool(findings.flags))
        intake.ledger.mark_checked([row.filing_id for row in new])
    return outcome


def _exam(
    settings: Settings, champion: ModelFolder, history: HealthHistory, problems: list[str]
) -> Exam:
    """A broken challenger or corpus is one more problem, and the champion is still checked."""
    try:
        with Registry.open(Home(settings.home)) as registry:
            if challenger := registry.challenger():
                load_extractor(challenger)
    except CauselineError as error:
        challenger = None
        problems.append(f"The challenger was left out. {error}")
    try:
        Labels(settings).sets(HELD_OUT)
    except InputError as error:
        settings = settings.model_copy(update={"corpora": None})
        problems.append(f"The corpus was left out. {error}")
    return Exam(settings, champion, challenger, history.trailing())
