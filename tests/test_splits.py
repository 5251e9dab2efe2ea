import random

import pandas
import pytest

from causeline.errors import UsageError
from causeline.sources.corpora.events import read_event_corpus
from causeline.sources.corpora.splits import describe_fold, fold_of, split_documents


@pytest.fixture(scope="module")
def examples():
    chance = random.Random(0)
    return pandas.DataFrame(
        {
            "sentence": f"{document}/{number}",
            "text": f"{document}/{number}",
            "document": f"d{document}",
            "topic": f"t{document % 17}",
            "company": f"c{document % 23}",
            "causal": chance.random() < (0.6 if document % 4 == 0 else 0.1),
        }
        for document in range(120)
        for number in range(10)
    )


@pytest.mark.parametrize("group", ["topic", "document", "company"])
def test_stratified_folds_keep_groups_whole_and_test_each_once(examples, group):
    splits = split_documents(examples, "any", f"by-{group}", 0)
    assert sorted(splits.query("part == 'test'")["document"]) == sorted(set(examples["document"]))
    for fold in range(1, 6):
        parted = fold_of(examples, splits, fold)
        assert parted.groupby(group)["part"].nunique().max() == 1
        assert abs(describe_fold(parted)["test_causal_share"] - examples["causal"].mean()) < 0.03


def test_the_seed_decides_the_folds(examples):
    first, again, other = (split_documents(examples, "any", "by-document", n) for n in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_a_split_that_the_corpus_cannot_give_lists_those_it_can(examples):
    for split in ("by-company", "ten-fold"):
        with pytest.raises(UsageError, match=r"cross-topic, random, by-topic, by-document\.$"):
            split_documents(examples.drop(columns="company"), "esc", split, 0)


def test_balance_and_overlap_are_counted_by_example():
    parted = pandas.DataFrame(
        [
            ("train", "a", True),
            ("dev", "b", False),
            *[("test", "A .", False)] * 3,
            ("test", "b", True),
        ],
        columns=["part", "text", "causal"],
    )
    figures = describe_fold(parted)
    assert (figures["test_share_seen_in_train"], figures["test_causal_share"]) == (0.75, 0.25)


@pytest.mark.parametrize(
    ("corpus", "split", "folds", "overlap"),
    [
        ("esc", "cross-topic", 5, 0),
        ("esc", "random", 5, 0.11),
        ("causal-timebank", "ten-fold", 10, None),
    ],
)
def test_the_published_folds_of_the_real_corpora(data, corpus, split, folds, overlap):
    examples = pandas.DataFrame(
        {"document": each.document, "topic": each.topic, "text": each.text, "causal": pair.causal}
        for each in read_event_corpus(corpus, data / "corpora" / corpus)
        for pair in each.pairs
    )
    splits = split_documents(examples, corpus, split, 0)
    tested = splits.query("part == 'test'")["document"]
    assert splits["fold"].max() == folds and tested.is_unique
    assert set(tested) == set(examples["document"][~examples["topic"].isin(["37", "41"])])
    figures = pandas.DataFrame(
        describe_fold(fold_of(examples, splits, fold)) for fold in range(1, folds + 1)
    )
    assert figures["dev_causal_share"].min() > 0.02
    if overlap is not None:
        assert figures["test_share_seen_in_train"].mean() == pytest.approx(overlap, abs=0.01)
