"""Starting and stopping servers. `child.py` is what runs inside one."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from causeline.errors import CauselineError
from causeline.progress import say
from causeline.storage.home import Home

# "prefect-api" has no UI and no scheduler, so it starts sooner.
Kind = Literal["prefect-api", "prefect", "mlflow", "runner"]
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Child:
    kind: Kind
    home: Home
    process: subprocess.Popen[bytes]

    def wait_until_ready(self) -> None:
        if not self.process.stdout or b"ready\n" not in self.process.stdout:
            raise self.failure("did not start")
        if self.kind.startswith("prefect"):
            self.home.prefect_is_set_up.touch()

    def failure(self, what: str) -> CauselineError:
        message = f"The {self.kind} process {what}: see {self.home.log(self.kind)}."
        if self.kind.startswith("prefect"):
            message += f" Deleting {self.home.prefect} sets it up anew, and loses no result."
        return CauselineError(message)


@contextmanager
def child(kind: Kind, home: Home, listener: socket.socket | None = None) -> Iterator[Child]:
    """It takes the listener over, so no other program can get the port in between."""
    if kind.startswith("prefect"):
        _prepare_prefect(home)
    descriptors = [listener.fileno()] if listener else []
    home.log(kind).parent.mkdir(exist_ok=True)
    with home.log(kind).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "causeline.flows.child", kind, str(home.path)]
            + [str(descriptor) for descriptor in descriptors],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=descriptors,
            start_new_session=True,  # it outlives Ctrl-C just long enough to record it
        )
    if listener:
        listener.close()
    try:
        yield Child(kind, home, process)
    finally:
        process.communicate()  # closes its input, which stops it


def address_of(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


def _prepare_prefect(home: Home) -> None:
    home.prefect.mkdir(exist_ok=True)
    os.environ["PREFECT_HOME"] = str(home.prefect)
    if not home.prefect_is_set_up.exists():
        say("Setting up Prefect and MLflow. Only the first run does this.")
        for half_made in home.prefect.glob("prefect.db*"):
            half_made.unlink()
