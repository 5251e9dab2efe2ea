"""A benchmark's results into MLflow: curves as they grow, then scores, predictions and pages."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context

import pandas

from causeline.analysis.folds import FoldScores, Metrics, mean_of, score_epoch, score_fold
from causeline.dashboards.curves import plot_precision_recall
from causeline.dashboards.leaderboard import render_leaderboard
from causeline.dashboards.mistakes import render_mistakes
from causeline.keys import key_of
from causeline.progress import say
from causeline.publish import published
from causeline.sources.corpora.pinned import SOURCES
from causeline.sources.corpora.splits import describe_fold
from causeline.storage.home import Home
from causeline.storage.provenance import provenance
from causeline.storage.tracking import Run, benchmark_results
from causeline.storage.trainings import Training

_POLL_SECONDS = 2


@contextmanager
def following(run: Run, training: Training) -> Iterator[None]:
    """Log each epoch once its file appears, wherever the training runs."""
    threshold, logged, over = training.recipe.threshold, 0, threading.Event()

    def log(predictions: pandas.DataFrame) -> Metrics:
        nonlocal logged
        curve = score_epoch(predictions, threshold)
        run.log_metrics(curve, logged + 1)
        logged += 1
        return curve

    def follow() -> None:
        while not over.wait(_POLL_SECONDS):
            while (predictions := training.read_epoch(logged + 1)) is not None:
                curve = log(predictions)
                say(
                    f"{training.name}, epoch {logged} of {training.recipe.epochs}: "
                    f"loss {curve['loss']:.3f}, dev F1 {curve['epoch_f1']:.3f}"
                )

    follower = threading.Thread(target=copy_context().run, args=[follow], daemon=True)
    follower.start()
    try:
        yield
    finally:
        over.set()
        follower.join()
    for _, predictions in list(training.predictions().groupby("epoch"))[logged:]:
        log(predictions)


def log_fold(run: Run, title: str, training: Training) -> FoldScores:
    examples, corpus = training.examples(), training.corpus
    for part, rows in examples.groupby("part"):
        digest = key_of(corpus.key, rows["sentence"].tolist())
        name = f"{corpus.name} {training.recipe.split} {training.fold} {part}"
        run.log_dataset(name, digest, SOURCES[corpus.name].url, len(rows), str(part))
    scores = score_fold(training.predictions(), training.recipe.threshold)
    run.log_metrics(scores.metrics | describe_fold(examples))
    _log_files(run, f"{title}, {training.name}", [training], [scores])
    say(f"{title}, {training.name}: F1 {scores.metrics['f1']:.3f}")
    return scores


def log_benchmark(
    run: Run, title: str, trainings: Sequence[Training], folds: Sequence[FoldScores]
) -> None:
    corpus = trainings[0].corpus
    size = len(corpus.frame("corpus_pairs"))
    run.log_dataset(corpus.name, corpus.checksum[:12], SOURCES[corpus.name].url, size, "corpus")
    for epoch in folds[0].curves:
        run.log_metrics(mean_of([fold.curves[epoch] for fold in folds]), epoch)
    rows = [
        {"fold": training.fold, "seed": training.seed}
        | fold.metrics
        | describe_fold(training.examples())
        for training, fold in zip(trainings, folds, strict=True)
    ]
    run.log_file("folds.csv", pandas.DataFrame(rows).to_csv(index=False, float_format="%.4f"))
    _log_files(run, title, trainings, folds)


def log_leaderboard(run: Run, home: Home) -> None:
    with published(home.leaderboard) as draft:
        draft.write_text(render_leaderboard(benchmark_results(home)), "utf-8")
    run.log_path(home.leaderboard)


def _log_files(
    run: Run, title: str, trainings: Sequence[Training], folds: Sequence[FoldScores]
) -> None:
    recipe, corpus = trainings[0].recipe, trainings[0].corpus
    test = pandas.concat([fold.test for fold in folds], ignore_index=True)
    predictions = test.drop(columns=["loss", "seconds", "trained_with"])
    run.log_file("predictions.parquet", predictions.to_parquet())
    named = [(training.name, fold) for training, fold in zip(trainings, folds, strict=True)]
    run.log_file("precision_recall.png", plot_precision_recall(title, named))
    parsed = corpus.read_parsed(set(test["sentence"]))
    run.log_file("errors.html", render_mistakes(title, test, recipe.threshold, parsed))
    run.log_manifest(
        {
            "recipe": recipe.model_dump(mode="json"),
            "corpus": {"name": corpus.name, "checksum": corpus.checksum},
            "producers": corpus.producers,
            "encoder_revision": trainings[0].encoder_revision,
            "trainings": [
                {"key": each.key, "fold": each.fold, "seed": each.seed}
                | json.loads(fold.test["trained_with"].iloc[0])
                for each, fold in zip(trainings, folds, strict=True)
            ],
            **provenance(),
        }
    )
