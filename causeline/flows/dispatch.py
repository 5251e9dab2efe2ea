"""Where a task runs: in this process, or on a Dask cluster with one task to a GPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from prefect import Task

from causeline.errors import CauselineError
from causeline.progress import say

Wait = Callable[[], object]


@contextmanager
def dispatcher(task: Task[..., Any], address: str | None) -> Iterator[Callable[..., Wait]]:
    """Yields a call that submits the task, and returns a call that waits or raises its error.

    With no cluster it is the waiting that runs it, in this thread, where Ctrl-C can stop it.
    """
    if address is None:
        yield lambda **parameters: partial(task, **parameters)
        return
    from dask.base import annotate
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs={"timeout": 10}) as runner:
        try:
            workers = runner.client.scheduler_info(n_workers=-1)["workers"].values()
        except (OSError, ValueError) as error:
            raise CauselineError(
                f"No Dask scheduler answers at {address}. Start it, or unset "
                "CAUSELINE_DASK_ADDRESS to train in this process."
            ) from error
        if not workers:
            say(f"Waiting for a worker to join the Dask cluster at {address}")
            runner.client.wait_for_workers(1)
            workers = runner.client.scheduler_info(n_workers=-1)["workers"].values()
        # A task that asks for a GPU would wait for ever on a cluster that declares none.
        has_gpus = any("GPU" in worker["resources"] for worker in workers)
        order = count()

        def submit(**parameters: object) -> Wait:
            with annotate(resources={"GPU": 1} if has_gpus else {}, priority=-next(order)):
                wait: Wait = runner.submit(task, parameters).result
            return wait

        yield submit
