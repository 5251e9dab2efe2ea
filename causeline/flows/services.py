"""Prefect and MLflow for the length of one command: the user's, else serve's, else embedded."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from causeline.errors import CauselineError
from causeline.flows.children import LOOPBACK, address_of, child
from causeline.storage import tracking
from causeline.storage.home import Home

_LEAST_FREE_BYTES = 2**22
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
    "PREFECT_LOGGING_EXTRA_LOGGERS": "causeline",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    "PREFECT_SERVER_API_MAX_PARAMETER_SIZE": "0",  # a shell glob may name thousands of files
    # torch's threads spin while they wait, which makes training crawl if another program is busy.
    "GOMP_SPINCOUNT": "1000",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # By default any web page could call the API on loopback, and so run code here.
    "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "",
}


@contextmanager
def services(home: Home) -> Iterator[None]:
    """Enter this before importing a flow: both libraries read the environment as they load."""
    set_environment()
    with _with_room(home), ExitStack() as stack:
        # Two first runs must not set up one database together.
        with home.locked("prefect"):
            for name, address in (home.served() or {}).items():
                os.environ[name] = os.environ.get(name) or address
            wait = check_prefect
            if not os.environ.get("PREFECT_API_URL"):
                listener = socket.create_server((LOOPBACK, 0))
                os.environ["PREFECT_API_URL"] = f"{address_of(listener)}/api"
                wait = stack.enter_context(child("prefect-api", home, listener)).wait_until_ready
            # Each of these takes seconds, which the server needs anyway.
            tracking.prepare(home)
            import_module("prefect.flow_engine")
            wait()
        stack.callback(_flush_events)
        yield


def set_environment() -> None:
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    # Loopback must not go through an office proxy.
    others = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    os.environ["no_proxy"] = f"{LOOPBACK},{others}".rstrip(",")


def check_prefect() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise CauselineError(
                "No Prefect server answers at PREFECT_API_URL. Start it, or unset the variable "
                "to use the embedded one."
            )


@contextmanager
def _with_room(home: Home) -> Iterator[None]:
    """A full disk shows as an error of SQLite, Prefect, MLflow or Arrow, whichever meets it."""

    def check() -> None:
        if home.path.exists() and shutil.disk_usage(home.path).free < _LEAST_FREE_BYTES:
            raise CauselineError(
                f"The disk that holds {home.path} is full. Make room and run again: "
                "all that was finished is stored."
            )

    check()
    try:
        yield
    except Exception:
        check()
        raise


def _flush_events() -> None:
    """Task states and logs are sent in the background, and need the server until they are."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
