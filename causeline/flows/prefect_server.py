"""Prefect's API server as a child that cannot outlive its parent.

Prefect's own temporary server starts only once the flow does, and a killed run leaves it behind.
"""

import os
import socket
import sys
import threading

import uvicorn


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            print("ready", flush=True)


def _exit_with_parent() -> None:
    """Standard input closes when the parent ends, however it ends."""
    sys.stdin.read()
    os._exit(0)


def serve(listener: socket.socket) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    _Server(uvicorn.Config(app, log_level="error", lifespan="on")).run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
