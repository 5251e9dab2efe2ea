"""One run's way into the store, whatever its source: read, extract, then record."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from causeline.dashboards.coverage import Coverage, Input
from causeline.errors import InputError
from causeline.flows.tally import Tally
from causeline.models.cdnet.runtime import BACKEND
from causeline.models.folder import ModelFolder
from causeline.progress import say, tracked
from causeline.records import Listed
from causeline.settings import Settings
from causeline.sources.edgar.client import Edgar
from causeline.sources.edgar.shapes import whole_submission
from causeline.sources.files import hash_file, printable
from causeline.storage.documents import document_of, keep
from causeline.storage.ledger import Ledger
from causeline.storage.provenance import provenance
from causeline.storage.registry import current_champion
from causeline.storage.rows import FilingRow, Origin
from causeline.storage.store import Store
from causeline.storage.tracking import Run, start_run
from causeline.tasks.ingestion import extract_structures, read_file, write_report


class Intake:
    """A filing's row is written last, so a `done` row always has its sentences and structures."""

    def __init__(
        self, settings: Settings, run: Run, ledger: Ledger, model: ModelFolder, started: float
    ) -> None:
        self.settings, self.run, self.ledger, self.model = settings, run, ledger, model
        self.store, self._started = Store(settings.home), started
        self.tally = Tally("files_read", "sentences_extracted")
        self.inputs: list[Input] = []
        self.passed_over: list[Path] = []

    @classmethod
    @contextmanager
    def open(cls, settings: Settings, experiment: str) -> Iterator["Intake"]:
        """Holds the store's lock, so a run that overlaps waits and then finds the work done."""
        store, started = Store(settings.home), time.time()
        with start_run(store.home, experiment, _now()) as run, Ledger.open(store) as ledger:
            model = current_champion(settings)
            run.log_parameters({"model": model.id, "backend": BACKEND, "workers": settings.workers})
            store.use_model(model.id)
            yield cls(settings, run, ledger, model, started)

    def is_due(self, failure: FilingRow) -> bool:
        """Not if a run that overlapped this one has just tried it."""
        return not failure.is_given_up and self.ledger.written_at(failure) < self._started

    def take_file(self, path: Path, counts_attempts: bool = False) -> FilingRow:
        origin = Origin.of_file(path, hash_file(path))
        row = self.ledger.filing_of(origin.file_hash)
        if row is None or not (self._is_read(row) and self._document(origin).exists()):
            row = self._read(path, origin)
        if counts_attempts:
            row = self._counted(row)
        return self._record(row, origin, printable(path.absolute()))

    def take_listed(self, edgar: Edgar, filings: Sequence[Listed], label: str) -> None:
        """One thread downloads ahead, to disk, while this one reads."""
        rows = [self.ledger.row(each.accession) for each in filings]
        with ThreadPoolExecutor(1) as downloader:
            try:
                downloads = [
                    downloader.submit(copy_context().run, self._download, edgar, listed, row)
                    for listed, row in zip(filings, rows, strict=True)
                ]
                work = zip(filings, rows, downloads, strict=True)
                for listed, row, download in tracked(work, label, len(filings), "filing"):
                    with self.tally.timing("waiting_for_edgar"):
                        failure = download.result()
                    self._take_download(listed, row, failure)
            except BaseException:
                edgar.stop()
                raise

    def take_stored(self, row: FilingRow) -> None:
        """Bring a filing up to this reader and model. If that fails, its old rows stand."""
        origin, current = row.origin, self.ledger.row(row.filing_id)
        if current is None or not self._is_read(current):
            current = self._read(self._document(origin), origin)
        if current.status == "failed":
            say(f"failed: {row.path}: Its kept copy was not read. {current.reason}")
            self.inputs.append(Input(row.path, row.file_hash, current))
        else:
            self._record(current, origin, row.path)

    def coverage(self) -> Coverage:
        # A later file may have been the submission that an earlier one belongs to.
        inputs = [
            each._replace(row=self.ledger.standing(each.row)) if each.row.text_hash else each
            for each in self.inputs
        ]
        return Coverage(self.store, self.model.id, inputs, list(map(printable, self.passed_over)))

    def report(self, coverage: Coverage) -> Path:
        with self.tally.timing("report"):
            report = write_report(self.settings.home, coverage, f"{_now()}-{self.run.id[:6]}")
        self.run.log_path(report)
        return report

    def log(self, coverage: Coverage, **manifest: Any) -> None:
        how = {"model_path": printable(self.model.path), "backend": BACKEND}
        self.run.log_manifest(coverage.manifest() | how | manifest | provenance())
        self.run.log_metrics(coverage.counts() | self.tally.totals())

    def _download(self, edgar: Edgar, listed: Listed, stored: FilingRow | None) -> str | None:
        """Returns why it failed, if it did."""
        document = self._document(Origin.on_edgar(listed))
        has_failed = stored is not None and stored.status == "failed"
        if has_failed or not (document.exists() or (stored and self._is_read(stored))):
            try:
                keep(document, edgar.get(listed.path, whole_submission))
            except InputError as error:
                return str(error)
        return None

    def _take_download(self, listed: Listed, row: FilingRow | None, failure: str | None) -> None:
        origin = Origin.on_edgar(listed)
        if failure:
            row = FilingRow.failure(failure, origin)
        elif row is None or not self._is_read(row):
            document = self._document(origin)
            row = self._read(document, origin._replace(file_hash=hash_file(document)))
        self._record(self._counted(row), origin._replace(file_hash=row.file_hash), origin.place)

    def _read(self, path: Path, origin: Origin) -> FilingRow:
        with self.tally.timing("read", files_read=1):
            return read_file(self.settings.home, path, origin)

    def _record(self, row: FilingRow, origin: Origin, shown_as: str) -> FilingRow:
        self._extract(row)
        self.ledger.record(row, origin)
        if row.text_hash:
            self._extract(self.ledger.standing(row))  # which may be a fuller copy's
        # Most of a night's 8-Ks are skipped, and the report lists them.
        if row.status == "failed" or (row.reason and not origin.listed):
            say(f"{row.status}: {shown_as}: {row.reason}")
        self.inputs.append(Input(shown_as, origin.file_hash, row))
        return row

    def _extract(self, row: FilingRow) -> None:
        home, workers = self.settings.home, self.settings.workers
        if row.narrative and not self.store.has_structures(row.narrative, self.model.id):
            with self.tally.timing("extract", sentences_extracted=row.sentences):
                extract_structures(home, row.narrative, self.model, workers)

    def _counted(self, row: FilingRow) -> FilingRow:
        """A dropped file that has changed starts anew."""
        if row.status != "failed":
            return row
        earlier = self.ledger.row(row.filing_id)
        is_same = earlier and (row.accession or earlier.file_hash == row.file_hash)
        return replace(row, attempts=1 + (earlier.attempts or 0) if earlier and is_same else 1)

    def _is_read(self, row: FilingRow) -> bool:
        lacks_sentences = row.narrative and not self.store.has_sentences(row.narrative)
        return row.status != "failed" and not lacks_sentences

    def _document(self, origin: Origin) -> Path:
        return document_of(self.store.home, origin)


def _now() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}"
