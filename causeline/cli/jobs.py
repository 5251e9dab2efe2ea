"""Commands that run a Prefect flow. Each checks its call first, as the servers take seconds."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Filings or folders of them. By default, the sample.", readable=False),
    ] = None,
) -> None:
    """Store the filings' causes, log the run to MLflow, and print the report's path."""
    from causeline.flows.services import services
    from causeline.models.folder import ModelFolder
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.sources.files import SAMPLE, find_inputs
    from causeline.storage.home import Home

    settings, paths = load_settings(), paths or [SAMPLE]
    find_inputs(paths, leave_out=settings.home)
    ModelFolder.open(settings.model)
    with services(Home(settings.home)):
        from causeline.flows.ingest import IncompleteError, ingest

        try:
            result, status = ingest([path.absolute() for path in paths]), 0
        except IncompleteError as error:
            result, status = error.result, 1
    say(result.summary)
    print(result.report)
    raise typer.Exit(status)


def train(recipe: Annotated[str, typer.Argument(help="Such as cdnet or cdnet-debug.")]) -> None:
    """Train a model, log it to MLflow, and print its folder."""
    from causeline.flows.services import services
    from causeline.models.cdnet import recipes
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.sources.corpora.labelled import Corpus
    from causeline.storage.home import Home

    settings = load_settings()
    Corpus.find(settings.corpora, recipes.named(recipe).corpus)
    with services(Home(settings.home)):
        from causeline.flows.train import train as train_flow

        result = train_flow(recipe)
    say("dev set: " + ", ".join(f"{name} {score:.3f}" for name, score in result.scores.items()))
    print(result.folder)


def benchmark(
    recipe: Annotated[str, typer.Argument(help="Such as semsin-esc or semsin-debug.")],
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, such as epochs=3."),
    ] = None,
    ablations: Annotated[
        list[str] | None,
        typer.Option("--ablate", metavar="NAME", help="Also run an ablation, or all."),
    ] = None,
) -> None:
    """Train and score a recipe on its folds, log that to MLflow, and print the scores as JSON."""
    from causeline.flows.services import services
    from causeline.models.semsin import recipes
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.storage.home import Home

    home = Home(load_settings().home)
    settings = dict(map(_setting, changes or ()))
    recipes.ablated(recipes.named(recipe).changed(settings), ablations or ())
    with services(home):
        from causeline.flows.benchmark import benchmark as benchmark_flow

        results = benchmark_flow(recipe, settings, ablations or [])
    for result in results:
        print(json.dumps({"run_id": result.id, "name": result.name} | result.metrics))
    say(f"Leaderboard: {home.leaderboard}")


def serve() -> None:
    """Run Prefect, MLflow and the deployments on loopback, until stopped."""
    from causeline.flows.serving import serving
    from causeline.progress import say
    from causeline.settings import load_settings

    with suppress(KeyboardInterrupt), serving(load_settings()) as servers:
        for name, address in servers.addresses.items():
            print(f"export {name}={address}", flush=True)
        say("\n".join([*servers.pages, "Ready. Ctrl-C stops it."]))
        servers.watch()


def _setting(change: str) -> tuple[str, Any]:
    """As in `prefect deployment run`, a value is JSON or else plain text."""
    name, _, value = change.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
