"""Folds for cross-validation. A document is never divided.

They work on any corpus as a frame of examples, with the columns `sentence`, `text`, `causal`,
`document`, and `topic` or `company` where it has them.
"""

import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np
import pandas
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from causeline.errors import UsageError
from causeline.records import Part

PUBLISHED = tomllib.loads(Path(__file__).with_name("published_folds.toml").read_text("utf-8"))
_FOLDS = 5
_DEV_IS_ONE_IN = 8

Mask = NDArray[np.bool_]


def published_splits(corpus: str) -> list[str]:
    return [name for name, split in PUBLISHED.items() if split["corpus"] == corpus]


def split_documents(
    examples: pandas.DataFrame, corpus: str, split: str, seed: int
) -> pandas.DataFrame:
    """The `part` of each `document` in each `fold`, counted from 1."""
    groups = [name for name in ("topic", "document", "company") if _has_groups(examples, name)]
    choices = [*published_splits(corpus), *(f"by-{group}" for group in groups)]
    if split not in choices:
        raise UsageError(
            f"{corpus} cannot be split {split!r}. Choose one of: {', '.join(choices)}."
        )
    dev_topics = []
    if split in PUBLISHED:
        group, dev_topics = PUBLISHED[split]["group"], PUBLISHED[split]["dev_topics"]
        tests = [
            examples[group].isin(each.split()).to_numpy() for each in PUBLISHED[split]["folds"]
        ]
    else:
        group = split.removeprefix("by-")
        tests = list(_stratified(examples, group, _FOLDS, seed))
    folds = []
    for fold, is_test in enumerate(tests, start=1):
        if dev_topics:
            is_dev = examples["topic"].isin(dev_topics).to_numpy()
        else:
            is_dev = np.zeros_like(is_test)
            is_dev[~is_test] = next(_stratified(examples[~is_test], group, _DEV_IS_ONE_IN, seed))
        parts = np.select([is_test, is_dev], ["test", "dev"], "train")
        folds.append(examples[["document"]].assign(fold=fold, part=parts).drop_duplicates())
    return pandas.concat(folds, ignore_index=True)


def fold_of(
    examples: pandas.DataFrame,
    splits: pandas.DataFrame,
    fold: int,
    max_sentences: int | None = None,
) -> pandas.DataFrame:
    """The examples, each with its `part` in that fold."""
    parted = examples.merge(splits.loc[splits["fold"] == fold, ["document", "part"]])
    if missing := set(get_args(Part)) - set(parted["part"]):
        raise UsageError(
            f"Fold {fold} has no {min(missing)} set. Check that the corpus is whole, or choose "
            "the split by-document."
        )
    if max_sentences is None:
        return parted
    shuffled = parted.drop_duplicates("sentence").sample(frac=1, random_state=0)
    return parted[parted["sentence"].isin(shuffled.groupby("part").head(max_sentences)["sentence"])]


def describe_fold(parted: pandas.DataFrame) -> dict[str, float]:
    """Each part's size and class balance, and how much of the test set training has seen."""
    figures: dict[str, float] = {}
    for part, causal in parted.groupby("part")["causal"]:
        figures |= {f"{part}_examples": len(causal), f"{part}_causal_share": float(causal.mean())}
    letters = (
        parted["text"].str.lower().str.replace(r"\W", "", regex=True)
    )  # copies differ in quotes
    train, test = (letters[parted["part"] == part] for part in ("train", "test"))
    return figures | {"test_share_seen_in_train": float(test.isin(train).mean())}


def _has_groups(examples: pandas.DataFrame, column: str) -> bool:
    if column not in examples or examples[column].isna().any():
        return False
    return examples[column].nunique() >= _FOLDS


def _stratified(examples: pandas.DataFrame, group: str, count: int, seed: int) -> Iterator[Mask]:
    folds = StratifiedGroupKFold(
        min(count, examples[group].nunique()), shuffle=True, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a rare class
        held_out = [rows for _, rows in folds.split(examples, examples["causal"], examples[group])]
    return (np.isin(np.arange(len(examples)), rows) for rows in held_out)
