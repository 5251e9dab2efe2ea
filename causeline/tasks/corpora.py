"""The steps from a corpus's source to its stored sentences, graphs and folds."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.models.amr.graphs import graph_of
from causeline.models.amr.paths import paths_of
from causeline.progress import say, tracked
from causeline.records import ParsedSentence
from causeline.settings import Settings
from causeline.sources.corpora.authors_graphs import AuthorsGraphs
from causeline.sources.corpora.events import read_event_corpus
from causeline.sources.corpora.pinned import SEMSIN_AMR, SOURCES
from causeline.sources.corpora.splits import split_documents
from causeline.storage.corpora import CorpusCache
from causeline.storage.home import Home


@task(cache_policy=NO_CACHE, task_run_name="store {name}")
def store_corpus(settings: Settings, name: str, parser: str) -> CorpusCache:
    home, source = Home(settings.home), SOURCES[name]
    with home.locked("corpora"):
        folder, parses = (
            each.obtain(settings.corpora, home.downloads) for each in (source, SEMSIN_AMR)
        )
        parser_id = f"{parser}-{SEMSIN_AMR.checksum_of(parses)[:12]}"
        cache = CorpusCache(home, name, source.checksum_of(folder), parser_id)
        if cache.checksum != source.checksum:
            say(f"{folder} differs from the pinned {name}, so no paper's score is comparable.")
        if not cache.has_sentences():
            cache.write_sentences(read_event_corpus(name, folder))
        if not cache.has_graphs():
            parse = AuthorsGraphs(parses)
            sentences = [each for each in cache.read_sentences() if each.pairs]
            graphs = (
                (each, graph_of(each, parse(each.text)))
                for each in tracked(sentences, "Aligning", len(sentences), "sentence")
            )
            cache.write_graphs(
                ParsedSentence(each, graph, paths_of(graph, each.pairs)) for each, graph in graphs
            )
    return cache


@task(cache_policy=NO_CACHE, task_run_name="split {split}")
def store_split(corpus: CorpusCache, split: str, seed: int) -> list[int]:
    """Returns the numbers of its folds."""
    with corpus.home.locked("corpora"):
        if not corpus.has_split(split, seed):
            documents = split_documents(corpus.examples(), corpus.name, split, seed)
            corpus.write_split(split, seed, documents)
    return sorted(set(corpus.read_split(split, seed)["fold"].tolist()))
