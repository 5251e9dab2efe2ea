import io
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from causeline.cli.app import main
from causeline.flows.children import address_of, child
from causeline.flows.services import set_environment
from causeline.sources.filing import read_filing
from causeline.storage import tracking
from causeline.storage.home import Home
from tests.edgar_server import EdgarServer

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
set_environment()  # as the commands do, for flows and training in this process


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the endurance tests in full")


class Causeline:
    """The installed command, with a home folder of its own."""

    def __init__(self, folder, **environment):
        folder.mkdir(exist_ok=True)
        self.folder, self.wrapper = folder, []
        self.home = folder / "my home é"
        self.environment = ENVIRONMENT | {"CAUSELINE_HOME": str(self.home)} | environment

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [*self.wrapper, Path(sys.executable).with_name("causeline"), *map(str, arguments)],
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
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def set_up_like(self, home):
        """With another home's empty databases, which take seconds to make."""
        for part in ("prefect", "mlflow"):
            shutil.copytree(home / part, self.home / part)
        return self

    def mlflow(self):
        from mlflow import MlflowClient

        return MlflowClient(f"sqlite:///{self.home}/mlflow/mlflow.db")

    def runs(self, experiment):
        """Oldest first."""
        client = self.mlflow()
        return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])[::-1]


class InProcess(Causeline):
    """The same commands without their start-up, for tests that give many."""

    def __call__(self, *arguments, status=0, **environment):
        out, err = io.StringIO(), io.StringIO()
        with (
            patch.dict(os.environ, self.environment | environment),
            patch.object(sys, "argv", ["causeline", *map(str, arguments)]),
            chdir(self.folder),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as end,
        ):
            main()
        assert (end.value.code or 0) == status, err.getvalue()
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session")
def blank_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("blank")
    with patch.dict(os.environ), child("prefect-api", Home(home), _listener()) as server:
        tracking.prepare(Home(home))
        server.wait_until_ready()
    return home


@pytest.fixture(scope="session")
def in_process(blank_home, tmp_path_factory):
    """Makes InProcess commands, which share one Prefect server."""
    from prefect.settings import PREFECT_API_URL, PREFECT_HOME, temporary_settings

    host = Causeline(tmp_path_factory.mktemp("prefect")).set_up_like(blank_home).home
    listener = _listener()
    url = f"{address_of(listener)}/api"

    def make(folder, **environment):
        return InProcess(folder, PREFECT_API_URL=url, **environment).set_up_like(blank_home)

    with ExitStack() as stack:
        with patch.dict(os.environ):
            stack.enter_context(child("prefect-api", Home(host), listener)).wait_until_ready()
        stack.enter_context(temporary_settings({PREFECT_API_URL: url, PREFECT_HOME: host}))
        yield make


def _listener():
    return socket.create_server(("127.0.0.1", 0))


@pytest.fixture
def edgar():
    with EdgarServer() as server:
        yield server


@pytest.fixture(scope="session")
def soak(request):
    return request.config.getoption("--soak")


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
