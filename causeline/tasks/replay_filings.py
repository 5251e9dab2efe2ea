"""An ingestion or a night again, from the kept documents."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from math import isclose
from pathlib import Path
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from pydantic import TypeAdapter

from causeline.api import CausalReader
from causeline.errors import CauselineError, InputError, UsageError
from causeline.models.folder import ModelFolder
from causeline.progress import tracked
from causeline.records import CausalSentence, Listed, digest_of
from causeline.settings import Settings
from causeline.sources.filing import read_filing
from causeline.storage.labels import HELD_OUT, Labels
from causeline.storage.provenance import changes_between
from causeline.storage.registry import Registry
from causeline.storage.rows import FilingRow, Origin
from causeline.storage.store import Store
from causeline.storage.tracking import attach
from causeline.tasks.evaluation import Exam, Findings, Reading

Manifest = Mapping[str, Any]
_LISTED: TypeAdapter[Listed | None] = TypeAdapter(Listed | None)


@task(cache_policy=NO_CACHE)
def replay_filings(settings: Settings, run_id: str) -> list[str]:
    """Returns what differs. An input that failed left nothing to compare."""
    store, differences = Store(settings.home), list[str]()
    manifest = attach(store.home, run_id).read_manifest()
    model = _model(store, manifest["model"], manifest["model_path"])
    readings = _read_again(store, manifest, CausalReader(model, settings.workers), differences)
    if evaluation := manifest.get("evaluation"):
        differences += list(_evaluate_again(settings, model, evaluation, readings))
    for _ in readings:
        pass
    return differences


def _read_again(
    store: Store, manifest: Manifest, read: CausalReader, differences: list[str]
) -> Iterator[Reading]:
    inputs = {each["filing_id"]: each for each in manifest["inputs"] if each["status"] != "failed"}
    for _, then in tracked(sorted(inputs.items()), "Replaying", len(inputs), "filing"):
        try:
            filing = read_filing(document := store.home.path / then["document"])
        except InputError as error:
            differences.append(f"{then['path']}: its kept copy {document} was not read. {error}")
            continue
        listed = _LISTED.validate_python(then["listed"])
        row = FilingRow.of(filing, Origin(then["path"], None, listed))
        found, before = list(read(filing.sentences)), then["reading"]
        changes = list(changes_between(before, row.reading))
        if digest_of(found) != then["structures"]:
            what = "structures" if row.text_hash == before["text_hash"] else "sentences"
            detail = _first_difference(store, before["text_hash"], manifest["model"], found)
            changes.insert(0, f"the {what} differ.{detail}")
        if changes:
            differences.append(f"{then['path']}: {' '.join(changes)}")
        yield row, found


def _first_difference(
    store: Store, text_hash: str, model_id: str, found: Sequence[CausalSentence]
) -> str:
    """The manifest has only hashes, so this needs the rows that the run stored."""
    try:
        stored = store.read_structures(text_hash, model_id)
    except CauselineError:
        return ""
    differing = [
        (then or now).sentence.text
        for then, now in zip_longest(stored, found)
        if not (then and now and digest_of([then]) == digest_of([now]))
    ]
    return f" The first of {len(differing)} is: {differing[0]!r}" if differing else ""


def _evaluate_again(
    settings: Settings, champion: ModelFolder, then: Manifest, readings: Iterator[Reading]
) -> Iterator[str]:
    challenger = then["challenger"] and _model(
        Store(settings.home), then["challenger"], then["challenger_path"]
    )
    sets = [each for each in Labels(settings).sets(HELD_OUT) if each.name in then["labelled_sets"]]
    findings = Findings(
        Exam(settings, champion, challenger, then["trailing_nights"]), sets, readings
    )
    for name, digest in then["labelled_sets"].items():
        if (now := findings.manifest["labelled_sets"].get(name)) != digest:
            yield f"The labelled set {name} {'has changed' if now else 'is not at hand'}."
    for name, value in then["metrics"].items():
        now = findings.metrics.get(name)
        if now is None or not isclose(now, value, abs_tol=1e-12):
            yield f"{name} was {value}, and is {now}."


def _model(store: Store, model_id: str, path: str) -> ModelFolder:
    with suppress(UsageError):
        if (model := ModelFolder.open(Path(path))).id == model_id:
            return model
    with Registry.open(store.home) as registry:
        if registered := registry.find(model_id):
            return registered
    raise CauselineError(f"The model {model_id} is not in MLflow's registry. Restore it to {path}.")
