"""Commands that run a Prefect flow. Each checks its call first, as the servers take seconds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

SAMPLE = Path(__file__).parent.parent / "sample"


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
    from causeline.sources.files import find_inputs
    from causeline.storage.home import Home

    settings, paths = load_settings(), paths or [SAMPLE]
    find_inputs(paths, leave_out=settings.home)
    ModelFolder.open(settings.model)
    with services(Home(settings.home)):
        from causeline.flows.ingest import ingest

        result = ingest([path.absolute() for path in paths])
    say(summary(result.counts))
    print(result.report)
    raise typer.Exit(int(result.counts["filings_failed"] > 0))


def train(recipe: Annotated[str, typer.Argument(help="Such as cdnet or cdnet-debug.")]) -> None:
    """Train a model, log it to MLflow, and print its folder."""
    from causeline.flows.services import services
    from causeline.models import recipes
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.sources.corpora import Corpus
    from causeline.storage.home import Home

    settings = load_settings()
    Corpus.find(settings.corpora, recipes.named(recipe).corpus)
    with services(Home(settings.home)):
        from causeline.flows.train import train as train_flow

        result = train_flow(recipe)
    say("dev set: " + ", ".join(f"{name} {score:.3f}" for name, score in result.scores.items()))
    print(result.folder)


def summary(counts: Mapping[str, float]) -> str:
    return (
        "{filings_done:,} done, {filings_skipped:,} skipped, {filings_failed:,} failed: "
        "{causal_sentences:,} of {sentences:,} sentences state a cause."
    ).format_map(counts)
