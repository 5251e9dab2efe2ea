"""The `prepare-corpus` flow: a corpus to Parquet caches and folds, described in MLflow."""

import pandas
from prefect import flow

from causeline.analysis.corpora import count_corpus, graph_coverage
from causeline.models.semsin.recipes import Seed
from causeline.records import CorpusName, ParserName, SplitName
from causeline.settings import load_settings
from causeline.sources.corpora.splits import describe_fold, fold_of, published_splits
from causeline.storage.home import Home
from causeline.storage.provenance import provenance
from causeline.storage.tracking import start_run
from causeline.tasks.corpora import store_corpus, store_split


@flow
def prepare_corpus(
    corpus: CorpusName = "esc",
    parser: ParserName = "authors",
    split: SplitName | None = None,
    split_seed: Seed = 0,
) -> dict[str, float]:
    """Store a corpus with its AMR graphs and paths, and a split: by default the published ones."""
    settings = load_settings()
    with start_run(Home(settings.home), "prepare-corpus", corpus, f"prepare-{corpus}") as run:
        run.log_parameters({"corpus": corpus, "parser": parser, "split_seed": split_seed})
        cache = store_corpus(settings, corpus, parser)
        figures = count_corpus(cache.read_sentences()) | graph_coverage(cache.read_parsed())
        run.log_metrics(figures)
        examples, rows = cache.examples(), []
        for name in [split] if split else published_splits(corpus):
            folds = store_split(cache, name, split_seed)
            documents = cache.read_split(name, split_seed)
            for fold in folds:
                balance = describe_fold(fold_of(examples, documents, fold))
                run.log_metrics({f"{name}/{key}": value for key, value in balance.items()}, fold)
                rows.append({"split": name, "fold": fold} | balance)
        run.log_file("folds.csv", pandas.DataFrame(rows).to_csv(index=False, float_format="%.4f"))
        run.log_manifest({"checksum": cache.checksum, "producers": cache.producers} | provenance())
    return figures
