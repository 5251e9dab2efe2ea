"""Where a task runs: in this process, or on a Dask cluster with one task to a GPU."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from prefect import Task

from causeline.errors import CauselineError
from causeline.progress import say

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner, PrefectDaskFuture

Wait = Callable[[], object]
_POLL_SECONDS = 1


@contextmanager
def dispatcher(task: Task[..., Any], address: str | None) -> Iterator[Callable[..., Wait]]:
    """Yields a call that submits the task, and returns a call that waits or raises its error.

    With no cluster it is the waiting that runs it, in this thread, where Ctrl-C can stop it.
    """
    if address is None:
        yield lambda **parameters: partial(task, **parameters)
        return
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(address=address, client_kwargs={"timeout": 10}) as runner:
        yield partial(_Cluster(runner).submit, task)


class _Cluster:
    def __init__(self, runner: "DaskTaskRunner") -> None:
        self._runner = runner
        self._futures: list[PrefectDaskFuture[Any]] = []
        # A task that asks for a GPU would wait for ever on a cluster that declares none.
        has_gpus = any("GPU" in worker["resources"] for worker in self._workers())
        self._resources = {"GPU": 1} if has_gpus else {}

    def submit(self, task: Task[..., Any], **parameters: object) -> Wait:
        from dask.base import annotate

        with annotate(resources=self._resources, priority=-len(self._futures)):
            self._futures.append(future := self._runner.submit(task, parameters))
        return partial(self._wait, future)

    def _wait(self, wanted: "PrefectDaskFuture[Any]") -> None:
        """Any task's failure ends the wait, and not only this one's."""
        from distributed import KilledWorker

        while True:
            is_over = wanted.wrapped_future.done()
            try:
                for future in self._futures:
                    if future.wrapped_future.done():
                        future.result()
            except (KilledWorker, CancelledError) as error:
                raise CauselineError(
                    f"The Dask cluster lost a task ({type(error).__name__}). See its logs, for a "
                    "lack of memory above all, then run again to resume."
                ) from error
            if is_over:
                return
            self._workers()
            time.sleep(_POLL_SECONDS)

    def _workers(self) -> list[dict[str, Any]]:
        """Waits for one, as a cluster may be starting or scaling."""
        try:
            client = self._runner.client
            while not (workers := client.scheduler_info(n_workers=-1)["workers"]):
                say(f"Waiting for a worker to join the Dask cluster at {self._runner.address}")
                client.wait_for_workers(1)
        except (OSError, ValueError, KeyError) as error:
            raise CauselineError(
                f"No Dask scheduler answers at {self._runner.address}. Start it, or unset "
                "CAUSELINE_DASK_ADDRESS to train in this process."
            ) from error
        return list(workers.values())
