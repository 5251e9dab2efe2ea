"""Runs in MLflow: under the home folder, or wherever MLFLOW_TRACKING_URI points."""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from causeline.errors import CauselineError
from causeline.publish import published
from causeline.storage.home import Home

if TYPE_CHECKING:
    from mlflow import MlflowClient


@dataclass(frozen=True)
class Run:
    client: "MlflowClient"
    id: str

    def log_parameters(self, parameters: Mapping[str, object]) -> None:
        from mlflow.entities import Param

        batch = [Param(name, str(value)) for name, value in parameters.items()]
        self.client.log_batch(self.id, params=batch)

    def log_metrics(self, metrics: Mapping[str, float], step: int = 0) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id, [Metric(name, value, now, step) for name, value in metrics.items()]
        )

    def log_manifest(self, manifest: dict[str, Any]) -> None:
        self.client.log_dict(self.id, manifest, "manifest.json")

    def log_path(self, path: Path, folder: str | None = None) -> None:
        log = self.client.log_artifacts if path.is_dir() else self.client.log_artifact
        log(self.id, str(path), folder)


def prepare(home: Home) -> None:
    """Load MLflow and see that it answers, while something else is starting."""
    with _connection(home) as client:
        client.search_experiments(max_results=1)


def attach(home: Home, run_id: str) -> Run:
    with _connection(home) as client:
        return Run(client, run_id)


@contextmanager
def start_run(home: Home, experiment: str, name: str) -> Iterator[Run]:
    with _connection(home) as client:
        run_id = client.create_run(
            _experiment_id(client, home, experiment), run_name=name
        ).info.run_id
    status = "FAILED"
    try:
        yield Run(client, run_id)
        status = "FINISHED"
    except KeyboardInterrupt:
        status = "KILLED"
        raise
    finally:
        client.set_terminated(run_id, status)


@contextmanager
def _connection(home: Home) -> Iterator["MlflowClient"]:
    """Locked, because two runs that create one database or experiment would collide."""
    # Importing MLflow takes seconds, and it reads the environment as it loads.
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    logging.getLogger("mlflow").setLevel(logging.WARNING)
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
        return str(client.create_experiment(name, location))
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"
