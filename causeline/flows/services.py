"""Prefect and MLflow for the length of one command: embedded, unless the user names their own."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from causeline.errors import CauselineError
from causeline.progress import say
from causeline.storage import tracking
from causeline.storage.home import Home

# The user's own value wins over each of these.
ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    # Commands report errors themselves. Prefect's console would add a traceback to each.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_SERVER_API_MAX_PARAMETER_SIZE": "0",  # a shell glob may name thousands of files
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}


@contextmanager
def services(home: Home) -> Iterator[None]:
    """Enter this before importing a flow: both libraries read the environment as they load."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    with ExitStack() as stack:
        # Two first runs must not set up one database together.
        with home.locked("prefect"):
            own_server = os.environ.get("PREFECT_API_URL")
            wait = _check_server if own_server else stack.enter_context(_embedded_prefect(home))
            # Each of these takes seconds, which the server needs anyway.
            tracking.prepare(home)
            import_module("prefect.flow_engine")
            wait()
        yield


@contextmanager
def _embedded_prefect(home: Home) -> Iterator[Callable[[], None]]:
    """Start a server on loopback. Yields the call that waits until it is ready."""
    log, set_up = home.prefect / "server.log", home.prefect / "set-up"
    home.prefect.mkdir(exist_ok=True)
    if not set_up.exists():
        say("Setting up Prefect and MLflow. Only the first run does this.")
        for half_made in home.prefect.glob("prefect.db*"):
            half_made.unlink()
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("ab") as errors:
        os.environ["PREFECT_HOME"] = str(home.prefect)
        # Loopback must not go through an office proxy.
        others = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
        os.environ["no_proxy"] = f"127.0.0.1,{others}".rstrip(",")
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "causeline.flows.prefect_server", str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # it outlives Ctrl-C just long enough to record it
        )

    def wait() -> None:
        if not server.stdout or b"ready\n" not in server.stdout:
            raise CauselineError(
                f"Prefect's server did not start: see {log}. Deleting {home.prefect} sets it up "
                "anew, and loses no result."
            )
        set_up.touch()

    with server:  # leaving closes its input, which stops it
        try:
            yield wait
        finally:
            _flush_events()


def _check_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise CauselineError(
                "No Prefect server answers at PREFECT_API_URL. Start it, or unset the variable "
                "to use the embedded one."
            )


def _flush_events() -> None:
    """Task states and logs are sent in the background, and need the server until they are."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
