"""Scores from a benchmark's predictions: of an epoch, of a fold, and over folds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas
from scipy import stats
from sklearn.metrics import average_precision_score

from causeline.models.metrics import Matches

Metrics = dict[str, float]
_COMPARED = ("f1", "f1_picked_on_test")
_WITH_SPREAD = ["precision", "recall", *_COMPARED]


class FoldScores(NamedTuple):
    metrics: Metrics
    curves: dict[int, Metrics]  # by epoch
    test: pandas.DataFrame  # the predictions of the epoch that was chosen on dev


def score_pairs(predictions: pandas.DataFrame, threshold: float) -> Metrics:
    causal, found = predictions["causal"], predictions["score"] >= threshold
    return Matches(int((causal & found).sum()), int(causal.sum()), int(found.sum())).scores()


def score_epoch(predictions: pandas.DataFrame, threshold: float) -> Metrics:
    dev, test = (predictions[predictions["part"] == part] for part in ("dev", "test"))
    return {
        "loss": float(predictions["loss"].iloc[0]),
        "epoch_seconds": float(predictions["seconds"].iloc[0]),
        "epoch_f1": score_pairs(dev, threshold)["f1"],
        "epoch_test_f1": score_pairs(test, threshold)["f1"],
    }


def score_fold(predictions: pandas.DataFrame, threshold: float) -> FoldScores:
    """Only the metrics named `picked_on_test` let the test set choose the epoch."""
    epochs = {int(rows["epoch"].iloc[0]): rows for _, rows in predictions.groupby("epoch")}
    curves = {number: score_epoch(rows, threshold) for number, rows in epochs.items()}
    on_dev, on_test = (
        max(reversed(curves), key=lambda number: curves[number][name])
        for name in ("epoch_f1", "epoch_test_f1")
    )
    test, picked = (epochs[number].query("part == 'test'") for number in (on_dev, on_test))
    metrics = {
        **score_pairs(test, threshold),
        **{f"{name}_picked_on_test": each for name, each in score_pairs(picked, threshold).items()},
        "dev_f1": curves[on_dev]["epoch_f1"],
        "chosen_epoch": on_dev,
        "train_seconds": sum(curve["epoch_seconds"] for curve in curves.values()),
    }
    if test["causal"].any():
        metrics["average_precision"] = float(average_precision_score(test["causal"], test["score"]))
    directed = test.dropna(subset=["forward", "forward_score"])
    if len(directed):
        right = (directed["forward_score"] >= 0.5) == directed["forward"].astype(bool)
        metrics["direction_accuracy"] = float(right.mean())
    return FoldScores(metrics, curves, test)


def mean_of(metrics: Sequence[Mapping[str, float]]) -> Metrics:
    return {str(name): float(mean) for name, mean in pandas.DataFrame(metrics).mean().items()}


def summarise(folds: Sequence[FoldScores]) -> Metrics:
    """Means over folds and seeds, and standard deviations where there are several."""
    metrics = [fold.metrics for fold in folds]
    spread = pandas.DataFrame(metrics)[_WITH_SPREAD].std().dropna()
    return {
        **mean_of(metrics),
        **{f"{name}_std": float(value) for name, value in spread.items()},
        "trainings": len(folds),
    }


def paired_differences(variant: Sequence[FoldScores], full: Sequence[FoldScores]) -> Metrics:
    """The variant less the full model, with half of the 95% t-interval over folds.

    A fold's seeds share its test set, so they count as one observation.
    """
    differences = pandas.DataFrame(
        {"fold": one.test["fold"].iloc[0]}
        | {name: one.metrics[name] - other.metrics[name] for name in _COMPARED}
        for one, other in zip(variant, full, strict=True)
    )
    by_fold = differences.groupby("fold").mean()
    metrics = {f"{name}_difference": float(by_fold[name].mean()) for name in _COMPARED}
    if len(by_fold) > 1:
        width = stats.t.ppf(0.975, len(by_fold) - 1)
        metrics |= {
            f"{name}_difference_margin": float(width * stats.sem(by_fold[name]))
            for name in _COMPARED
        }
    return metrics
