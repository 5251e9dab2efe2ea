"""The `train` flow: a recipe to a model folder, with its curves and scores in MLflow."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from prefect import flow

from causeline.flows.parameters import one_of
from causeline.models.cdnet import recipes
from causeline.settings import load_settings
from causeline.sources.corpora.labelled import Corpus
from causeline.storage.home import Home
from causeline.storage.tracking import start_run
from causeline.tasks.training import fit_model, score_model


@dataclass(frozen=True)
class Trained:
    folder: Path
    scores: dict[str, float]


@flow
def train(recipe: Annotated[str, one_of(recipes.RECIPES)] = "cdnet") -> Trained:
    """Train CDNet, and log the model with its scores on the dev set."""
    settings = load_settings()
    home, plan = Home(settings.home), recipes.named(recipe)
    corpus = Corpus.find(settings.corpora, plan.corpus)
    key = plan.key(corpus.hashes())
    with start_run(home, "train", plan.name, key) as run:
        run.log_parameters(plan.parameters())
        model = fit_model(home, key, plan, corpus, run.id)
        scores = score_model(model, plan, corpus, settings.workers)
        run.log_parameters({"model": model.id})
        run.log_metrics(scores)
        run.log_manifest(json.loads(model.record.read_bytes()))
        run.log_path(model.path, "model")
    return Trained(model.path, scores)
