"""The `train` flow: a recipe to a model folder, with its curves and scores in MLflow."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from prefect import flow

from causeline.flows.parameters import one_of
from causeline.models.cdnet import recipes
from causeline.records import digest_of
from causeline.settings import load_settings
from causeline.storage.home import Home
from causeline.storage.labels import Labels
from causeline.storage.registry import Registry
from causeline.storage.tracking import start_run
from causeline.tasks.training import fit_model, score_model


@dataclass(frozen=True)
class Trained:
    folder: Path
    scores: dict[str, float]


@flow
def train(recipe: Annotated[str, one_of(recipes.RECIPES)] = "cdnet") -> Trained:
    """Train CDNet, log its scores on the validation sets, and register it as the challenger."""
    settings = load_settings()
    home, plan = Home(settings.home), recipes.named(recipe)
    labels = Labels(settings)
    key = plan.key(digest_of(labels.training()))
    with start_run(home, "train", plan.name, key) as run:
        run.log_parameters(plan.parameters())
        model = fit_model(home, key, plan, labels, run.id)
        scores = score_model(model, plan, labels)
        run.log_parameters({"model": model.id})
        run.log_metrics(scores)
        run.log_manifest(json.loads(model.record.read_bytes()))
        with Registry.open(home) as registry:
            registry.enter_challenger(run, model)
    return Trained(model.path, scores)
