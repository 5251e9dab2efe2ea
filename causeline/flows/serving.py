"""`causeline serve`: Prefect, MLflow and the deployments, found by every command on that home."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import urlsplit

from causeline.errors import UsageError
from causeline.flows.children import LOOPBACK, Child, address_of, child
from causeline.flows.services import check_prefect, set_environment
from causeline.settings import Settings
from causeline.storage import tracking
from causeline.storage.home import Home

_PREFECT, _MLFLOW = "PREFECT_API_URL", "MLFLOW_TRACKING_URI"


@dataclass(frozen=True)
class Servers:
    addresses: dict[str, str] = field(default_factory=dict)  # by their environment variables
    notes: list[str] = field(default_factory=list)
    children: list[Child] = field(default_factory=list)

    def watch(self) -> None:
        """If one ends then all do, so that a supervisor can start them again."""
        while True:
            for each in self.children:
                if each.process.poll() is not None:
                    raise each.failure("has ended")
            time.sleep(0.5)


@contextmanager
def serving(settings: Settings) -> Iterator[Servers]:
    home, servers = Home(settings.home), Servers()
    set_environment()
    started = datetime.now(UTC)
    with ExitStack() as stack:
        with home.locked("prefect"):
            if (running := home.served()) is not None:
                raise UsageError(
                    f"`causeline serve` is already running for {home.path} "
                    f"({', '.join(running.values())}). Use that one, or stop it first."
                )
            prefect = _listen(_PREFECT, settings.prefect_port, "CAUSELINE_PREFECT_PORT")
            mlflow = _listen(_MLFLOW, settings.mlflow_port, "CAUSELINE_MLFLOW_PORT")
            if prefect:
                address = address_of(prefect)
                os.environ[_PREFECT] = servers.addresses[_PREFECT] = f"{address}/api"
                os.environ.setdefault("PREFECT_SERVER_UI_API_URL", "/api")
                os.environ.setdefault("PREFECT_UI_STATIC_DIRECTORY", str(home.prefect / "ui"))
                servers.notes.append(f"Prefect: {address}")
                servers.children.append(stack.enter_context(child("prefect", home, prefect)))
            else:
                check_prefect()
            if mlflow:
                os.environ[_MLFLOW] = servers.addresses[_MLFLOW] = address_of(mlflow)
                servers.children.append(stack.enter_context(child("mlflow", home, mlflow)))
            # Last in, so it is stopped while the servers can still record that.
            servers.children.append(stack.enter_context(child("runner", home)))
            for each in servers.children:
                each.wait_until_ready()
            if prefect:
                _close_killed_runs(started)
            links = {name: tracking.link_to(home, name) for name in ("nightly", "benchmark")}
            if mlflow:
                servers.notes.extend(f"MLflow, {name}: {link}" for name, link in links.items())
            if settings.follows_edgar:
                try:
                    settings.user_agent()
                except UsageError as error:
                    servers.notes.append(f"Each night will fail until this is set. {error}")
            stack.enter_context(home.serving(servers.addresses))
        yield servers


def _close_killed_runs(before: datetime) -> None:
    """A deployment's run dies with the `serve` that started it, yet would show as running."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.states import Crashed

    still_open = FlowRunFilter.model_validate(
        {"deployment_id": {"is_null_": False}, "state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=still_open):
            if run.state and run.state.timestamp < before:
                client.set_flow_run_state(run.id, Crashed(message="It was killed."), force=True)


def _listen(variable: str, port: int, setting: str) -> socket.socket | None:
    """None if the variable names the user's own server. An earlier serve's export names none."""
    named = urlsplit(os.environ.get(variable, ""))
    if named.geturl() and named.netloc not in (f"{LOOPBACK}:{port}", f"localhost:{port}"):
        return None
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        if named.geturl():
            return None
        raise UsageError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            f"Set {setting} to another, or to 0 for any free one."
        ) from error
