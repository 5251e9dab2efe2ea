"""Commands for benchmarks, replays and the servers."""

import json
from contextlib import suppress
from typing import Annotated, Any

import typer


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


def replay(run_id: Annotated[str, typer.Argument(help="As MLflow shows it.")]) -> None:
    """Recompute an ingestion, a night or a benchmark, and say whether it is identical."""
    from causeline.flows.services import services
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.storage.home import Home

    with services(Home(load_settings().home)):
        from causeline.flows.replay import replay as replay_flow

        differences, changes = replay_flow(run_id.strip())
    if not differences:
        if changes:
            say("\n".join(["Changed since then, with no effect:", *changes]))
        print("identical")
        return
    print("differs", *differences, *changes or ["No version has changed."], sep="\n")
    raise typer.Exit(1)


def serve() -> None:
    """Run Prefect, MLflow and the deployments on loopback, until stopped."""
    from causeline.flows.serving import serving
    from causeline.progress import say
    from causeline.settings import load_settings

    with suppress(KeyboardInterrupt), serving(load_settings()) as servers:
        for name, address in servers.addresses.items():
            print(f"export {name}={address}", flush=True)
        say("\n".join([*servers.notes, "Ready. Ctrl-C stops it."]))
        servers.watch()


def _setting(change: str) -> tuple[str, Any]:
    """As in `prefect deployment run`, a value is JSON or else plain text."""
    name, _, value = change.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
