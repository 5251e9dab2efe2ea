import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

HOLD_SERVICES = """
import os, sys
from causeline.flows.services import services
from causeline.settings import load_settings
from causeline.storage.home import Home
with services(Home(load_settings().home)):
    print(os.environ["PREFECT_API_URL"], os.environ["DO_NOT_TRACK"], flush=True)
    sys.stdin.read()
"""


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_the_user_s_own_servers_are_used_and_ours_dies_with_its_parent(causeline, tmp_path):
    environment = causeline.environment | {"CAUSELINE_HOME": str(tmp_path / "host")}
    command = [sys.executable, "-c", HOLD_SERVICES]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as host:
        url, do_not_track = host.stdout.readline().split()
        assert (urlsplit(url).hostname, do_not_track) == ("127.0.0.1", "1")
        database = tmp_path / "host/mlflow/mlflow.db"
        causeline(
            "run",
            PREFECT_API_URL=url,
            PREFECT_HOME=str(tmp_path / "client"),
            MLFLOW_TRACKING_URI=f"sqlite:///{database}",
        )
        assert is_listening(url)
        host.kill()
    assert not list(causeline.home.rglob("*.db"))
    causeline.home = tmp_path / "host"
    assert causeline.runs("ingest")[0].data.metrics["filings_done"] == 3
    deadline = time.monotonic() + 30
    while is_listening(url) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_listening(url)


def test_an_mlflow_server_that_is_down_is_named_without_its_password(causeline, closed_port):
    result = causeline(
        "run",
        status=1,
        PREFECT_API_URL=f"http://127.0.0.1:{closed_port}/api",
        PREFECT_HOME=os.fspath(causeline.folder),
        MLFLOW_TRACKING_URI=f"http://me:secret@127.0.0.1:{closed_port}",
        MLFLOW_HTTP_REQUEST_MAX_RETRIES="0",
    )
    assert "MLFLOW_TRACKING_URI" in result.stderr and "secret" not in result.stderr


def test_a_prefect_server_that_is_down_is_named(causeline, closed_port):
    url = f"http://127.0.0.1:{closed_port}/api"
    result = causeline(
        "run", status=1, PREFECT_API_URL=url, PREFECT_HOME=os.fspath(causeline.folder)
    )
    assert "No Prefect server answers at PREFECT_API_URL" in result.stderr
