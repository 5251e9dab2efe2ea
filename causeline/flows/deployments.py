"""The deployments that `causeline serve` offers."""

import asyncio
from collections.abc import Callable
from typing import Any

from prefect import Flow
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from causeline.flows.benchmark import benchmark
from causeline.flows.ingest import ingest
from causeline.flows.nightly import nightly, reevaluate
from causeline.flows.prepare_corpus import prepare_corpus
from causeline.flows.train import train
from causeline.settings import load_settings

MANUAL: tuple[Flow[..., Any], ...] = (ingest, prepare_corpus, benchmark, train, reevaluate)


async def run_deployments(ready: Callable[[], None]) -> None:
    """Register them, then run each flow run in a process of its own."""
    runner = Runner("causeline", query_seconds=1, pause_on_shutdown=False)
    every_night = Cron(load_settings().schedule, timezone="America/New_York")
    # No limit on concurrent runs: a killed one would keep its slot. The store's lock orders them.
    offers = [(nightly, "nightly", every_night), *((flow, "manual", None) for flow in MANUAL)]
    for flow, name, schedule in offers:
        # The default entry point is a file path, which an installed package does not have.
        deployment = await flow.ato_deployment(
            name, schedule=schedule, entrypoint_type=EntrypointType.MODULE_PATH
        )
        await runner.aadd_deployment(deployment)
    polling = asyncio.create_task(runner.start())
    ready()
    await polling
