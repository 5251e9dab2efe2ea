import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from causeline.sources.filing import read_filing

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

TEST_DATA = os.environ.get("CAUSELINE_TEST_DATA")
# The developer's own store, model and servers must play no part.
for name in list(os.environ):
    if name.startswith(("CAUSELINE_", "PREFECT_", "MLFLOW_")):
        del os.environ[name]
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
ENVIRONMENT = dict(os.environ)
os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # as the commands do, for training in this process


class Causeline:
    """The installed command, with a home folder of its own."""

    def __init__(self, folder, **environment):
        self.folder = folder
        self.home = folder / "my home é"
        self.environment = ENVIRONMENT | {"CAUSELINE_HOME": str(self.home)} | environment

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [Path(sys.executable).with_name("causeline"), *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, *arguments, status=0, **environment):
        with self.start(*arguments, **environment) as process:
            out, err = process.communicate(timeout=600)
        assert process.returncode == status, err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def mlflow(self):
        from mlflow import MlflowClient

        return MlflowClient(f"sqlite:///{self.home}/mlflow/mlflow.db")

    def runs(self, experiment):
        """Oldest first."""
        client = self.mlflow()
        return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])[::-1]


@pytest.fixture
def causeline(tmp_path):
    return Causeline(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not TEST_DATA:
        pytest.skip("set CAUSELINE_TEST_DATA to a folder with filings/, edgar/ and corpora/")
    return Path(TEST_DATA)


@pytest.fixture
def read(tmp_path):
    """Read content as if it were a file."""

    def read(content, name="filing.htm"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_filing(path)

    return read
