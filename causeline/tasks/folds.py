"""Training one fold. It only computes files, so it runs as well on a worker with no MLflow."""

import json
import threading

import pandas
from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.errors import CauselineError
from causeline.storage.provenance import provenance
from causeline.storage.trainings import Training

# A process has one GPU and one random state, whatever the number of a worker's threads.
_ONE_AT_A_TIME = threading.Lock()
_DECISIVE_PACKAGES = ("torch", "torch-geometric", "transformers", "tokenizers")


@task(cache_policy=NO_CACHE)
def find_encoder(name: str) -> str:
    """Returns its revision."""
    from causeline.models.encoders import revision_of

    return revision_of(name)


@task(cache_policy=NO_CACHE, task_run_name="train {training.name}")
def train_fold(training: Training) -> None:
    """Go on from the last finished epoch, if there is one."""
    home = training.corpus.home
    if not home.tables.is_dir():
        raise CauselineError(f"A Dask worker cannot see {home.path}. Mount it there at that path.")
    _finish(training)


def _finish(training: Training) -> None:
    """Apart from the task, which Dask copies along with whatever it names: a lock cannot travel."""
    with _ONE_AT_A_TIME, training.corpus.home.locked(training.key):
        if not training.is_finished():
            _train(training)
            training.finish()
        training.remove_checkpoint()


def _train(training: Training) -> None:
    from causeline.models.semsin.trainer import Trainer
    from causeline.models.training import Epoch, describe_device

    pairs = training.examples()
    trainer = Trainer(training.recipe, training.seed, training.encoder_revision)
    train, dev, test = (
        trainer.examples(training.corpus.read_parsed(set(pairs["sentence"][pairs["part"] == part])))
        for part in ("train", "dev", "test")
    )
    # Kept with the scores, since a later run with other code may log them again.
    here = provenance()
    packages = {name: here["packages"][name] for name in _DECISIVE_PACKAGES}
    setting = json.dumps({"device": describe_device(), "code": here["code"], "packages": packages})

    def predict(epoch: Epoch) -> None:
        scores = pandas.DataFrame([*trainer.score(dev), *trainer.score(test)])
        if scores["score"].isna().any():
            raise CauselineError(
                f"Training diverged in epoch {epoch.number} of {training.name}. "
                "Lower encoder_rate and head_rate."
            )
        training.write_epoch(
            epoch.number,
            pairs.merge(scores).assign(
                loss=epoch.loss, seconds=epoch.seconds, trained_with=setting
            ),
        )

    trainer.train(train, training.checkpoint, predict)
