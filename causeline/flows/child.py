"""A server as a child process that cannot outlive its parent. `children.py` is the parent's side.

Prefect's own temporary server starts only once the flow does, and a killed run leaves it behind.
"""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import uvicorn

_GRACE_SECONDS = 10


def main(kind: str, home: str, descriptor: str = "") -> None:
    # Nobody reads standard output after "ready", so nothing else may fill it.
    to_parent = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    def ready() -> None:
        os.write(to_parent, b"ready\n")

    if kind == "runner":
        from causeline.flows.deployments import run_deployments

        asyncio.run(run_deployments(ready))
    elif kind == "mlflow":
        from causeline.storage.home import Home
        from causeline.storage.tracking import server_app

        _serve(server_app(Home(Path(home))), descriptor, ready)
    else:
        from prefect.server.api.server import create_app

        _serve(create_app(ephemeral=kind == "prefect-api", final=True), descriptor, ready)


def _serve(app: Any, descriptor: str, ready: Callable[[], None]) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                ready()

    config = uvicorn.Config(app, log_level="error", lifespan="on")
    Server(config).run([socket.socket(fileno=int(descriptor))])


def _exit_with_parent() -> None:
    """Standard input closes when the parent ends, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    flow_runs = psutil.Process().children(recursive=True)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in flow_runs:
            with suppress(psutil.NoSuchProcess):
                stop(process)
        _, flow_runs = psutil.wait_procs(flow_runs, _GRACE_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
