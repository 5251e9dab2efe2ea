"""The deployments that `causeline serve` offers."""

import asyncio
from collections.abc import Callable
from typing import Any

from prefect import Flow
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType

from causeline.flows.benchmark import benchmark
from causeline.flows.ingest import ingest
from causeline.flows.prepare_corpus import prepare_corpus
from causeline.flows.train import train

MANUAL: tuple[Flow[..., Any], ...] = (ingest, prepare_corpus, benchmark, train)


async def run_deployments(ready: Callable[[], None]) -> None:
    """Register them, then run each flow run in a process of its own."""
    runner = Runner("causeline", query_seconds=1, pause_on_shutdown=False)
    for flow in MANUAL:
        # The default entry point is a file path, which an installed package does not have.
        deployment = await flow.ato_deployment("manual", entrypoint_type=EntrypointType.MODULE_PATH)
        await runner.aadd_deployment(deployment)
    polling = asyncio.create_task(runner.start())
    ready()
    await polling
