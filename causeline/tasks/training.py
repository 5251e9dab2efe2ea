"""The steps from a recipe and labels to a model folder and its scores."""

import json
import shutil
from dataclasses import asdict

from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.api import CausalReader
from causeline.models.cdnet.recipes import Recipe
from causeline.models.folder import ModelFolder
from causeline.models.metrics import score_structures
from causeline.progress import say
from causeline.publish import published
from causeline.records import digest_of
from causeline.storage.home import Home
from causeline.storage.labels import Labels
from causeline.storage.provenance import provenance
from causeline.storage.tracking import attach


@task(cache_policy=NO_CACHE)
def fit_model(home: Home, key: str, recipe: Recipe, labels: Labels, run_id: str) -> ModelFolder:
    """Train, going on from the key's checkpoint if there is one, unless its model exists."""
    if home.model(key).exists():
        return ModelFolder.open(home.model(key))
    from causeline.models.cdnet.trainer import Trainer
    from causeline.models.training import Epoch, describe_device

    run, dev = attach(home, run_id), labels.validation()[: recipe.max_sentences]
    training = labels.training()[: recipe.max_sentences]
    trainer = Trainer(recipe, training)

    def log(epoch: Epoch) -> None:
        f1 = score_structures(dev, (trainer.extractor(each.sentence.text) for each in dev))["f1"]
        run.log_metrics(
            {"loss": epoch.loss, "epoch_f1": f1, "epoch_seconds": epoch.seconds}, epoch.number
        )
        say(f"epoch {epoch.number}: loss {epoch.loss:.2f}, dev F1 {f1:.3f}")

    record = {
        "recipe": asdict(recipe),
        "labels": digest_of(training),
        "training_sentences": len(trainer.examples),
        "encoder_sha256": trainer.encoder_hash,
        "device": describe_device(),
        **provenance(),
    }
    trainer.train(home.checkpoint(key), log)
    with published(home.model(key)) as draft:
        trainer.export(ModelFolder(draft))
        ModelFolder(draft).record.write_text(f"{json.dumps(record, indent=2)}\n")
    shutil.rmtree(home.checkpoint(key).parent)
    return ModelFolder.open(home.model(key))


@task(cache_policy=NO_CACHE)
def score_model(model: ModelFolder, recipe: Recipe, labels: Labels) -> dict[str, float]:
    """The int8 model on the validation sets: what users get, not what was trained."""
    dev = labels.validation()[: recipe.max_sentences]
    return score_structures(dev, CausalReader(model, labels.settings.workers).structures(dev))
