"""Runs in MLflow: under the home folder, or wherever MLFLOW_TRACKING_URI points."""

import hashlib
import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from causeline.errors import CauselineError, UsageError
from causeline.publish import published
from causeline.storage.home import Home

if TYPE_CHECKING:
    from mlflow import MlflowClient

_JOB = "causeline.job"


class Result(NamedTuple):
    id: str
    name: str
    parameters: dict[str, str]
    metrics: dict[str, float]


@dataclass(frozen=True)
class Run:
    client: "MlflowClient"
    id: str

    def child(self, name: str) -> "AbstractContextManager[Run]":
        parent = self.client.get_run(self.id)
        tags = {"mlflow.parentRunId": self.id, _JOB: parent.data.tags[_JOB]}
        return _opened(self.client, parent.info.experiment_id, name, tags)

    def log_dataset(self, name: str, digest: str, url: str, rows: int, context: str) -> None:
        from mlflow.entities import Dataset, DatasetInput, InputTag

        source, profile = json.dumps({"url": url}), json.dumps({"num_rows": rows})
        dataset = Dataset(name, digest, "http", source, profile=profile)
        self.client.log_inputs(
            self.id, [DatasetInput(dataset, [InputTag("mlflow.data.context", context)])]
        )

    def log_file(self, name: str, content: bytes | str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, name)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            self.log_path(file)

    def log_parameters(self, parameters: Mapping[str, object]) -> None:
        from mlflow.entities import Param

        batch = [Param(name, str(value)) for name, value in parameters.items()]
        self.client.log_batch(self.id, params=batch)

    def log_metrics(self, metrics: Mapping[str, float], step: int = 0) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id, [Metric(name, float(value), now, step) for name, value in metrics.items()]
        )

    def log_manifest(self, manifest: dict[str, Any]) -> None:
        self.client.log_dict(self.id, manifest, "manifest.json")

    def read_file(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return Path(self.client.download_artifacts(self.id, name, folder)).read_bytes()

    def read_manifest(self) -> dict[str, Any]:
        from mlflow.exceptions import MlflowException

        try:
            return dict(json.loads(self.read_file("manifest.json")))
        except (MlflowException, OSError) as error:
            raise UsageError(
                f"MLflow has no run {self.id} that got as far as its manifest. Copy the id of a "
                "finished run from the MLflow UI."
            ) from error

    def log_path(self, path: Path, folder: str | None = None) -> None:
        log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
        log(self.id, str(path), folder)


def prepare(home: Home) -> None:
    """Load MLflow and see that it answers, while something else is starting."""
    with connection(home) as client:
        client.search_experiments(max_results=1)


def attach(home: Home, run_id: str) -> Run:
    with connection(home) as client:
        return Run(client, run_id)


@contextmanager
def start_run(home: Home, experiment: str, name: str, job: str = "store") -> Iterator[Run]:
    """Hold the job's lock, so any earlier run of it that is still open must have been killed."""
    tags = {_JOB: hashlib.sha256(os.fsencode(home.path / job)).hexdigest()[:16]}
    with home.locked(job):
        with connection(home) as client:
            experiment_id = _experiment_id(client, home, experiment)
            still_open = f"tags.`{_JOB}` = '{tags[_JOB]}' and attributes.status = 'RUNNING'"
            for killed in client.search_runs([experiment_id], still_open):
                client.set_terminated(killed.info.run_id, "KILLED")
        with _opened(client, experiment_id, name, tags) as run:
            yield run


def benchmark_results(home: Home) -> list[Result]:
    """The latest run of each benchmark that has reached its scores."""
    with connection(home) as client:
        query = [_experiment_id(client, home, "benchmark")], "metrics.trainings > 0"
        runs = list(page := client.search_runs(*query))
        while page.token:
            runs += (page := client.search_runs(*query, page_token=page.token))
    latest = {run.data.params["benchmark"]: run for run in reversed(runs)}
    return [
        Result(run.info.run_id, run.info.run_name, run.data.params, run.data.metrics)
        for run in latest.values()
    ]


def server_app(home: Home) -> Any:
    """What `mlflow server` would run, without its extra processes."""
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = _embedded_uri(home)
    # Clients write artifacts straight into this folder, so they can with no server too.
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = home.mlflow_artifacts.as_uri()
    from mlflow.server.fastapi_app import app

    return app


def link_to(home: Home, experiment: str) -> str:
    """MLflow's UI would otherwise open on its GenAI page."""
    with connection(home) as client:
        number = _experiment_id(client, home, experiment)
    return f"{client.tracking_uri}/#/experiments/{number}/runs?workflowType=machine_learning"


@contextmanager
def _opened(
    client: "MlflowClient", experiment_id: str, name: str, tags: Mapping[str, str]
) -> Iterator[Run]:
    run_id = client.create_run(experiment_id, run_name=name, tags=dict(tags)).info.run_id
    status = "KILLED"
    try:
        yield Run(client, run_id)
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        client.set_terminated(run_id, status)


@contextmanager
def connection(home: Home) -> Iterator["MlflowClient"]:
    """Locked, because two runs that create one database or experiment would collide."""
    # Importing MLflow takes seconds, and it reads the environment as it loads.
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    logging.getLogger("mlflow.store.db.utils").disabled = True  # it logs what it then raises
    try:
        with home.locked("mlflow"):
            yield MlflowClient(os.environ.get("MLFLOW_TRACKING_URI") or _embedded_uri(home))
    except MlflowException as error:
        # MLflow's own message may hold the address with its password.
        raise CauselineError(
            f"MLflow cannot be used ({error.error_code}). Check that MLFLOW_TRACKING_URI names a "
            "server or database that is up, or unset it to use the one in the home folder."
        ) from None


def _embedded_uri(home: Home) -> str:
    if not home.mlflow_database.exists():
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        # A database whose set-up was killed half way would never open again.
        with published(home.mlflow_database) as draft:
            SqlAlchemyStore(_sqlite(draft), home.mlflow_artifacts.as_uri()).engine.dispose()
    return _sqlite(home.mlflow_database)


def _experiment_id(client: "MlflowClient", home: Home, name: str) -> str:
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        # Without a server or a stated location, artifacts would land in the current folder.
        has_server = client.tracking_uri.startswith(("http", "databricks"))
        location = None if has_server else (home.mlflow_artifacts / name).as_uri()
        tags = {"mlflow.experimentKind": "custom_model_development"}  # not GenAI, in the UI
        return str(client.create_experiment(name, location, tags))
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"
