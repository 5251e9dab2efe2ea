"""A benchmark again, from its corpus's files, in an empty second home."""

import io
import json
import shutil
from collections.abc import Iterator, Mapping
from typing import Any

import pandas
from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.analysis.folds import score_fold, score_pairs
from causeline.models.semsin.recipes import Recipe
from causeline.progress import tracked
from causeline.settings import Settings
from causeline.storage.home import Home
from causeline.storage.provenance import changes_between
from causeline.storage.tracking import attach
from causeline.storage.trainings import Training
from causeline.tasks.corpora import store_corpus, store_split
from causeline.tasks.folds import train_fold

_PAIR = ["sentence", "first", "second"]


@task(cache_policy=NO_CACHE)
def replay_benchmark(settings: Settings, run_id: str) -> list[str]:
    """Returns what differs in the test pairs' scores, at the epoch chosen on dev."""
    home = Home(settings.home)
    run = attach(home, run_id)
    logged = pandas.read_parquet(io.BytesIO(run.read_file("predictions.parquet")))
    with home.locked("replay"):
        shutil.rmtree(home.scratch, ignore_errors=True)
        try:
            home.scratch.mkdir()
            home.downloads.mkdir(exist_ok=True)
            Home(home.scratch).downloads.symlink_to(home.downloads)
            scratch = settings.model_copy(update={"home": home.scratch})
            return list(_train_again(scratch, run.read_manifest(), logged))
        finally:
            shutil.rmtree(home.scratch, ignore_errors=True)


def _train_again(
    settings: Settings, manifest: Mapping[str, Any], logged: pandas.DataFrame
) -> Iterator[str]:
    recipe = Recipe().changed(manifest["recipe"])
    corpus = store_corpus(settings, recipe.corpus, recipe.parser)
    store_split(corpus, recipe.split, recipe.split_seed)
    if corpus.checksum != manifest["corpus"]["checksum"]:
        yield f"The files of the corpus {corpus.name} have changed."
    for then in tracked(manifest["trainings"], "Training", len(manifest["trainings"]), "fold"):
        training = Training(
            recipe, corpus, manifest["encoder_revision"], then["fold"], then["seed"]
        )
        train_fold(training)
        now = score_fold(training.predictions(), recipe.threshold).test
        before = logged[logged["training"] == then["key"]]
        old, new = (each.set_index(_PAIR)["score"].sort_index() for each in (before, now))
        if not old.equals(new):
            f1s = (score_pairs(each, recipe.threshold)["f1"] for each in (before, now))
            changes = changes_between(then, json.loads(now["trained_with"].iloc[0]))
            yield " ".join(
                [
                    f"{training.name}: scores differ by up to {(old - new).abs().max():.2g}.",
                    "F1 was {:.4f}, and is {:.4f}.".format(*f1s),
                    *changes,
                ]
            )
