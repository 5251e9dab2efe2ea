"""The home folder's layout, its format version, and the lock that a coordinator holds."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from causeline.errors import UsageError
from causeline.progress import say
from causeline.publish import DRAFT_PREFIX, published

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Home:
    path: Path

    def __post_init__(self) -> None:
        if not self._format.exists():
            return
        try:
            version = int(json.loads(self._format.read_bytes())["version"])
        except (ValueError, LookupError, TypeError) as error:
            raise UsageError(
                f"{self._format} states no format version. Restore it from a backup, "
                "or set CAUSELINE_HOME to another folder."
            ) from error
        if version > FORMAT_VERSION:
            raise UsageError(
                f"The store in {self.path} has format {version}, and this causeline reads "
                f"{FORMAT_VERSION}. Upgrade causeline, or set CAUSELINE_HOME to another folder."
            )

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def ledger(self) -> Path:
        return self.path / "ledger.sqlite"

    @property
    def documents(self) -> Path:
        return self.path / "documents"

    @property
    def first_day(self) -> Path:
        return self.path / "edgar" / "first-day"

    @property
    def ban(self) -> Path:
        return self.path / "edgar" / "banned-at"

    @property
    def scratch(self) -> Path:
        """A second home, for the length of a replay."""
        return self.path / "replay"

    @property
    def prefect(self) -> Path:
        return self.path / "prefect"

    @property
    def prefect_is_set_up(self) -> Path:
        return self.prefect / "set-up"

    @property
    def mlflow_database(self) -> Path:
        return self.path / "mlflow" / "mlflow.db"

    @property
    def mlflow_artifacts(self) -> Path:
        return self.path / "mlflow" / "artifacts"

    @property
    def downloads(self) -> Path:
        return self.path / "corpora"

    @property
    def leaderboard(self) -> Path:
        return self.path / "leaderboard.html"

    @property
    def evaluation(self) -> Path:
        return self.path / "evaluation.html"

    @property
    def reviews(self) -> Path:
        return self.path / "reviews"

    def log(self, server: str) -> Path:
        return self.path / "logs" / f"{server}.log"

    def report(self, name: str) -> Path:
        return self.path / "reports" / f"{name}.html"

    def latest_report(self) -> Path | None:
        return max(self.path.glob("reports/*.html"), default=None)

    def model(self, key: str) -> Path:
        return self.path / "models" / key

    def champion(self) -> Path | None:
        """Its folder, when MLflow was last asked. None stands for the shipped model."""
        folder = self._champion.exists() and self.model(self._champion.read_text().strip())
        return folder if folder and folder.exists() else None

    def note_champion(self, model_id: str) -> None:
        with published(self._champion) as draft:
            draft.write_text(f"{model_id}\n")

    def remove_drafts(self) -> None:
        """What a killed holder of the store's lock left. Other tables have other writers."""
        tables = [
            f"tables/{name}" for name in ("filings", "sentences", "structures", "days", "health")
        ]
        folders = [f"{each}{depth}" for each in (*tables, "documents") for depth in ("", "/*/*")]
        for folder in (*folders, "reports", "edgar"):
            for draft in list(self.path.glob(f"{folder}/{DRAFT_PREFIX}*")):
                shutil.rmtree(draft)

    def checkpoint(self, key: str) -> Path:
        """In a folder of its own, which goes when the training is finished."""
        return self.path / "checkpoints" / key / "state.safetensors"

    def served(self) -> dict[str, str] | None:
        """The addresses of `causeline serve`, while it is alive. Its lock tells, not the file."""
        try:
            with self._lock("serve").acquire(blocking=False):
                return None
        except Timeout:
            return dict(json.loads(self._addresses.read_bytes()))

    @contextmanager
    def serving(self, addresses: Mapping[str, str]) -> Iterator[None]:
        with published(self._addresses) as draft:
            draft.write_text(json.dumps(addresses))
        with self.locked("serve"):
            yield

    @contextmanager
    def locked(self, job: str = "store") -> Iterator[None]:
        """Wait for an operating-system lock, which a kill releases. It may be taken twice."""
        try:
            lock = self._lock(job)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                say(f"Waiting for another run that is using {self.path}")
                lock.acquire()
        except OSError as error:
            raise UsageError(
                f"The home folder {self.path} cannot be written to: {error.strerror}. "
                "Set CAUSELINE_HOME to a folder that can."
            ) from error
        try:
            if not self._format.exists():
                with published(self._format) as draft:
                    draft.write_text(json.dumps({"version": FORMAT_VERSION}))
            yield
        finally:
            lock.release()

    def _lock(self, job: str) -> BaseFileLock:
        (self.path / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / "locks" / job, is_singleton=True, thread_local=False)

    @property
    def _addresses(self) -> Path:
        return self.path / "serve.json"

    @property
    def _champion(self) -> Path:
        return self.path / "models" / "champion"

    @property
    def _format(self) -> Path:
        return self.path / "format.json"
