"""The `replay` flow: recompute a run from its manifest, with nothing cached, and compare."""

from typing import NamedTuple

from prefect import flow

from causeline.errors import UsageError
from causeline.settings import load_settings
from causeline.storage.home import Home
from causeline.storage.provenance import changes_between, provenance
from causeline.storage.tracking import attach
from causeline.tasks.replay_benchmark import replay_benchmark
from causeline.tasks.replay_filings import replay_filings


class Verdict(NamedTuple):
    differences: list[str]
    changes: list[str]  # of the code, its packages and the machine


@flow
def replay(run_id: str) -> Verdict:
    """It stores nothing, and needs no network for filings."""
    settings = load_settings()
    manifest = attach(Home(settings.home), run_id).read_manifest()
    if "inputs" in manifest:
        differences = replay_filings(settings, run_id)
    elif "trainings" in manifest:
        differences = replay_benchmark(settings, run_id)
    else:
        raise UsageError("Only an ingestion, a night or a benchmark can be replayed.")
    return Verdict(differences, list(changes_between(manifest, provenance())))
