"""The `ingest` flow: files to the store, a report and an MLflow run."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from prefect import flow

from causeline.dashboards.coverage import Coverage, Input
from causeline.errors import InputError
from causeline.flows.tally import Tally
from causeline.models.cdnet.runtime import BACKEND
from causeline.models.folder import ModelFolder
from causeline.progress import say, tracked
from causeline.settings import load_settings
from causeline.sources.files import SAMPLE, find_inputs, hash_file, printable
from causeline.storage.ledger import Ledger
from causeline.storage.provenance import provenance
from causeline.storage.store import Store
from causeline.storage.tracking import start_run
from causeline.tasks.ingestion import extract_structures, read_file, write_report


@dataclass(frozen=True)
class Ingested:
    report: Path
    summary: str


class IncompleteError(InputError):
    """Fails the flow run, once the inputs that are sound have been stored."""

    def __init__(self, result: Ingested) -> None:
        super().__init__(f"{result.summary} The reasons are in {result.report}.")
        self.result = result


@flow
def ingest(paths: list[Path] | None = None) -> Ingested:
    """Store the causes that filings state, and write a report. By default it reads the sample."""
    settings, paths = load_settings(), paths or [SAMPLE]
    inputs, model = find_inputs(paths, leave_out=settings.home), ModelFolder.open(settings.model)
    store, tally = Store(settings.home), Tally("files_read", "sentences_extracted")
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    with start_run(store.home, "ingest", name) as run:
        run.log_parameters({"model": model.id, "backend": BACKEND, "workers": settings.workers})
        store.use_model(model.id)
        with Ledger.open(store) as ledger:
            done = [
                _ingest_file(path, store, ledger, model, settings.workers, tally)
                for path in tracked(inputs.files, "Reading", len(inputs.files))
            ]
            ledger.forget_vanished_failures([path for path in paths if path.is_dir()])
            # A later file may have been the submission that an earlier one belongs to.
            done = [each._replace(row=ledger.standing(each.row)) for each in done]
        coverage = Coverage(store, model.id, done, list(map(printable, inputs.passed_over)))
        with tally.timing("report"):
            report = write_report(settings.home, coverage, f"{name}-{run.id[:6]}")
        counts = coverage.counts() | tally.totals()
        run.log_metrics(counts)
        run.log_manifest(coverage.manifest() | {"backend": BACKEND} | provenance())
        run.log_path(report)
    result = Ingested(report, coverage.summary())
    if counts["filings_failed"]:
        raise IncompleteError(result)
    return result


def _ingest_file(
    path: Path, store: Store, ledger: Ledger, model: ModelFolder, workers: int, tally: Tally
) -> Input:
    """The filing's row is written last, so a `done` row always has its sentences and structures."""
    file_hash = hash_file(path)
    row = ledger.filing_of(file_hash)
    if row is None or (row.narrative and not store.has_sentences(row.narrative)):
        with tally.timing("read", files_read=1):
            row = read_file(store.home.path, path, file_hash)
    if row.narrative and not store.has_structures(row.narrative, model.id):
        with tally.timing("extract", sentences_extracted=row.sentences):
            extract_structures(store.home.path, row.narrative, model, workers)
    ledger.record(row, path)
    if row.reason:
        say(f"{row.status}: {printable(path)}: {row.reason}")
    return Input(printable(path.absolute()), file_hash, row)
