"""A training epoch of our SemSIn against the paper's, on the same encoder and fold, in one run.

python benchmarks/epoch.py [ENCODER]
"""

import sys
import tempfile
from pathlib import Path

from causeline.models.amr.graphs import graph_of
from causeline.models.amr.paths import paths_of
from causeline.models.semsin import recipes
from causeline.models.semsin.trainer import Trainer
from causeline.models.training import Epoch
from causeline.records import ParsedSentence
from causeline.settings import load_settings
from causeline.sources.corpora.authors_graphs import AuthorsGraphs
from causeline.sources.corpora.events import read_event_corpus
from causeline.sources.corpora.pinned import ESC, SEMSIN_AMR
from causeline.sources.corpora.splits import PUBLISHED
from causeline.storage.home import Home

_ONE_SENTENCE_IN = 6  # a whole epoch of the paper's takes minutes


def first_training_fold() -> list[ParsedSentence]:
    settings, split = load_settings(), PUBLISHED["cross-topic"]
    corpus, graphs = (
        source.obtain(settings.corpora, Home(settings.home).downloads)
        for source in (ESC, SEMSIN_AMR)
    )
    parse, held_out = AuthorsGraphs(graphs), [*split["dev_topics"], *split["folds"][0].split()]
    return [
        ParsedSentence(each, graph := graph_of(each, parse(each.text)), paths_of(graph, each.pairs))
        for each in read_event_corpus(ESC.name, corpus)
        if each.pairs and each.topic not in held_out
    ]


def main(encoder: str = recipes.MINILM) -> None:
    sentences = first_training_fold()[::_ONE_SENTENCE_IN]
    epochs: list[Epoch] = []
    for name in ("semsin-minilm", "semsin-paper"):
        trainer = Trainer(recipes.named(name).changed({"encoder": encoder, "epochs": 1}), seed=0)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(trainer.examples(sentences), Path(folder, "checkpoint"), epochs.append)
        print(f"{name}: {epochs[-1].seconds:.1f} s")
    print(f"{epochs[1].seconds / epochs[0].seconds:.1f} times faster")


if __name__ == "__main__":
    main(*sys.argv[1:])
