"""The steps from a file to its stored sentences, structures and report."""

from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.api import causal_reader
from causeline.dashboards.coverage import Coverage
from causeline.dashboards.report import render_report
from causeline.errors import InputError
from causeline.models.folder import ModelFolder
from causeline.publish import published
from causeline.sources.filing import read_filing
from causeline.storage.rows import FilingRow
from causeline.storage.store import Store


@task(cache_policy=NO_CACHE)
def read_file(home: Path, path: Path, file_hash: str | None) -> FilingRow:
    try:
        filing = read_filing(path)
    except InputError as error:
        return FilingRow.failure(str(error), path, file_hash)
    Store(home).write_sentences(filing)
    return FilingRow.of(filing, path, file_hash)


@task(cache_policy=NO_CACHE, task_run_name="extract {text_hash}")
def extract_structures(home: Path, text_hash: str, model: ModelFolder, workers: int) -> None:
    store = Store(home)
    found = causal_reader(model, workers)(store.read_sentences(text_hash))
    store.write_structures(text_hash, model.id, found)


@task(cache_policy=NO_CACHE)
def write_report(home: Path, coverage: Coverage, name: str) -> Path:
    store = Store(home)
    report = store.home.report(name)
    with published(report) as draft, draft.open("w", encoding="utf-8") as page:
        page.writelines(render_report(store, coverage))
    return report
