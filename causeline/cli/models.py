"""Commands that change which model reads filings, and what it is judged on."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from causeline.cli.names import unused_name
from causeline.errors import UsageError


def train(recipe: Annotated[str, typer.Argument(help="Such as cdnet or cdnet-debug.")]) -> None:
    """Train a model, register it as the challenger, and print its folder."""
    from causeline.flows.services import services
    from causeline.models.cdnet import recipes
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.storage.home import Home
    from causeline.storage.labels import Labels

    settings = load_settings()
    recipes.named(recipe)
    Labels(settings).training()
    with services(Home(settings.home)):
        from causeline.flows.train import train as train_flow

        result = train_flow(recipe)
    say("validation: " + ", ".join(f"{name} {score:.3f}" for name, score in result.scores.items()))
    print(result.folder)


def promote() -> None:
    """Make the challenger the champion, if it is better on the validation sets."""
    _move_champion("promote")


def rollback() -> None:
    """Undo the latest promotion."""
    _move_champion("rollback")


def review(
    corrected: Annotated[
        Path | None, typer.Argument(help="A corrected file to read back.", exists=True)
    ] = None,
    at_random: Annotated[
        int, typer.Option("--random", min=0, help="For validation and test.")
    ] = 100,
    least_sure: Annotated[int, typer.Option("--unsure", min=0, help="For training.")] = 100,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, a new file here.")
    ] = None,
) -> None:
    """Write sentences to correct and print the file's path, or read a corrected file back."""
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.storage.reviews import read_review, write_review

    if corrected:
        roles, changed = read_review(load_settings(), corrected)
        say(
            f"Stored {roles['validation']} validation, {roles['test']} test and {roles['train']} "
            f"training sentences. In {changed}, the edges are not the model's."
        )
        return
    output = output or unused_name(f"review-{date.today()}", "txt")
    if output.exists():
        raise UsageError(f"{output} exists, and may hold corrections. Name another file.")
    count = write_review(load_settings(), output, at_random, least_sure)
    say(f"Correct its {count} sentences, then run `causeline review` with this file:")
    print(output)


def _move_champion(how: str) -> None:
    from causeline.flows.services import services
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.storage.home import Home

    with services(Home(load_settings().home)):
        from causeline.flows import promotion

        champion = promotion.promote() if how == "promote" else promotion.rollback()
    say("Stored filings keep their rows until `causeline backfill`. The champion is now:")
    print(champion.id)
