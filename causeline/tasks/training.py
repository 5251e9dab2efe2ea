"""The steps from a recipe and a corpus to a model folder and its scores."""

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
from causeline.sources.corpora.labelled import Corpus
from causeline.storage.home import Home
from causeline.storage.provenance import provenance
from causeline.storage.tracking import attach


@task(cache_policy=NO_CACHE)
def fit_model(home: Home, key: str, recipe: Recipe, corpus: Corpus, run_id: str) -> ModelFolder:
    """Train, going on from the key's checkpoint if there is one, unless its model exists."""
    if home.model(key).exists():
        return ModelFolder.open(home.model(key))
    from causeline.models.cdnet.trainer import Trainer
    from causeline.models.training import Epoch, describe_device

    run, dev = attach(home, run_id), corpus.dev()[: recipe.max_sentences]
    trainer = Trainer(recipe, corpus.train()[: recipe.max_sentences])

    def log(epoch: Epoch) -> None:
        f1 = score_structures(dev, (trainer.extractor(each.sentence.text) for each in dev))["f1"]
        run.log_metrics(
            {"loss": epoch.loss, "epoch_f1": f1, "epoch_seconds": epoch.seconds}, epoch.number
        )
        say(f"epoch {epoch.number}: loss {epoch.loss:.2f}, dev F1 {f1:.3f}")

    record = {
        "recipe": asdict(recipe),
        "corpus": corpus.hashes(),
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
def score_model(
    model: ModelFolder, recipe: Recipe, corpus: Corpus, workers: int
) -> dict[str, float]:
    """Scores of the int8 model on the dev set: what users get, not what was trained."""
    dev = corpus.dev()[: recipe.max_sentences]
    found = CausalReader(model, workers)([each.sentence for each in dev])
    return score_structures(dev, (each.structure for each in found))
