"""The steps from a document to its stored sentences, structures and report."""

import hashlib
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.api import causal_reader
from causeline.dashboards.coverage import Coverage
from causeline.dashboards.report import render_report
from causeline.errors import InputError
from causeline.models.folder import ModelFolder
from causeline.publish import published
from causeline.sources.files import suffix_of
from causeline.sources.filing import parse_filing, read_narrative
from causeline.storage.documents import document_of, keep
from causeline.storage.rows import FilingRow, Origin
from causeline.storage.store import Store


@task(cache_policy=NO_CACHE)
def read_file(home: Path, path: Path, origin: Origin) -> FilingRow:
    store = Store(home)
    try:
        content = read_narrative(path)
        filing = parse_filing(content, suffix_of(path))
    except InputError as error:
        return FilingRow.failure(str(error), origin)
    if origin.file_hash is None:  # a pipe
        origin = origin._replace(file_hash=hashlib.sha256(content).hexdigest())
    if not (document := document_of(store.home, origin)).exists():
        keep(document, content)
    store.write_sentences(filing)
    return FilingRow.of(filing, origin)


@task(cache_policy=NO_CACHE, task_run_name="extract {text_hash}")
def extract_structures(home: Path, text_hash: str, model: ModelFolder, workers: int) -> None:
    store = Store(home)
    found = causal_reader(model, workers)(store.read_sentences(text_hash))
    store.write_structures(text_hash, model.id, found)


@task(cache_policy=NO_CACHE)
def write_report(home: Path, coverage: Coverage, name: str) -> Path:
    report = Store(home).home.report(name)
    with published(report) as draft, draft.open("w", encoding="utf-8") as page:
        page.writelines(render_report(coverage))
    return report
