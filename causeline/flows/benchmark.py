"""The `benchmark` flow: a recipe to scores on its folds, as a parent run with its children."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from prefect import flow

from causeline.analysis.folds import FoldScores, paired_differences, summarise
from causeline.errors import chosen
from causeline.flows.dispatch import Wait, dispatcher
from causeline.flows.parameters import one_of
from causeline.keys import key_of
from causeline.models.semsin import recipes
from causeline.settings import load_settings
from causeline.sources.corpora.pinned import SOURCES
from causeline.sources.corpora.splits import PUBLISHED
from causeline.storage.tracking import Result, start_run
from causeline.storage.trainings import Training
from causeline.tasks.corpora import store_corpus, store_split
from causeline.tasks.folds import find_encoder, train_fold
from causeline.tasks.results import following, log_benchmark, log_fold, log_leaderboard

Ablation = Annotated[str, one_of(["all", *recipes.ABLATIONS])]


@flow
def benchmark(
    recipe: Annotated[str, one_of(recipes.RECIPES)],
    settings: dict[str, Any] | None = None,
    ablations: list[Ablation] | Ablation | None = None,
) -> list[Result]:
    """Train and score a recipe on its folds. `settings` change it, and each ablation runs too."""
    machine, plan = load_settings(), recipes.named(recipe).changed(settings or {})
    names = [ablations] if isinstance(ablations, str) else ablations or []
    variants = {"none": plan} | recipes.ablated(plan, names)
    revision = find_encoder(plan.encoder)
    corpus = store_corpus(machine, plan.corpus, plan.parser)
    folds = store_split(corpus, plan.split, plan.split_seed)
    for fold in plan.folds or ():
        chosen(str(fold), list(map(str, folds)), "fold")
    trainings = {
        ablation: [
            Training(variant, corpus, revision, fold, seed)
            for fold in sorted(plan.folds or folds)
            for seed in sorted(plan.seeds)
        ]
        for ablation, variant in variants.items()
    }
    title = " ".join([recipe, *(f"{name}={value}" for name, value in (settings or {}).items())])
    results: list[Result] = []
    full: Sequence[FoldScores] = ()
    with dispatcher(train_fold, machine.dask_address) as submit:
        waits = {each.key: submit(training=each) for group in trainings.values() for each in group}
        for ablation, group in trainings.items():
            labels = {"architecture": "semsin", "recipe": recipe, "ablation": ablation}
            name = f"{ablation}: {title}" if full else title  # MLflow's table cuts names short
            result, scores = _log_variant(name, labels, group, waits, full)
            results.append(result)
            full = full or scores
    return results


def _log_variant(
    name: str,
    labels: Mapping[str, str],
    trainings: Sequence[Training],
    waits: Mapping[str, Wait],
    full: Sequence[FoldScores],
) -> tuple[Result, list[FoldScores]]:
    home, recipe = trainings[0].corpus.home, trainings[0].recipe
    key = key_of(labels["ablation"], recipe.threshold, *(each.key for each in trainings))
    labels = {**labels, "benchmark": key}
    with start_run(home, "benchmark", name, f"benchmark-{key}") as parent:
        parent.log_parameters(parameters := _parameters(labels, trainings))
        folds = []
        for training in trainings:
            with parent.child(training.name) as child:
                child.log_parameters(_parameters(labels, [training]))
                with following(child, training):
                    waits[training.key]()
                folds.append(log_fold(child, name, training))
        log_benchmark(parent, name, trainings, folds)
        metrics = summarise(folds) | (paired_differences(folds, full) if full else {})
        parent.log_metrics(metrics)
        log_leaderboard(parent, home)
    return Result(parent.id, name, parameters, metrics), folds


def _parameters(labels: Mapping[str, str], trainings: Sequence[Training]) -> dict[str, str]:
    """The same names for a parent and its children, so that any two runs can be compared."""
    recipe, corpus = trainings[0].recipe, trainings[0].corpus
    folds, seeds = ({each.fold for each in trainings}, {each.seed for each in trainings})
    comparable = (
        recipe.split in PUBLISHED
        and len(folds) == len(PUBLISHED[recipe.split]["folds"])
        and recipe.max_sentences is None
        and corpus.checksum == SOURCES[corpus.name].checksum
    )
    return {
        **labels,
        **{name: str(value) for name, value in recipe.settings().items()},
        "fold": ",".join(map(str, sorted(folds))),
        "seed": ",".join(map(str, sorted(seeds))),
        "comparable": str(comparable),
    }
