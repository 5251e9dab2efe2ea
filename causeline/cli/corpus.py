"""`causeline corpus`: the public corpora of event causality."""

import json
from pathlib import Path
from typing import Annotated, get_args

import typer

from causeline.errors import chosen
from causeline.records import CorpusName, ParserName, SplitName

app = typer.Typer(help="List, fetch, count and prepare the event corpora.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="esc or causal-timebank.")]


@app.command("list")
def list_corpora() -> None:
    """Show each corpus, its licence, and where it is."""
    from causeline.settings import load_settings
    from causeline.sources.corpora.pinned import SOURCES
    from causeline.storage.home import Home

    settings = load_settings()
    for name, source in SOURCES.items():
        folder = source.find(settings.corpora, Home(settings.home).downloads)
        print(f"{name}: {source.credit}. Licence: {source.licence}.\n  {folder or 'not fetched'}")


@app.command()
def fetch(name: Annotated[str, typer.Argument(help="One that `list` shows.")]) -> None:
    """Download a corpus from its pinned source, unless it is here, and print its folder."""
    print(_obtain(name))


@app.command()
def stats(name: Name, as_json: Annotated[bool, typer.Option("--json")] = False) -> None:
    """Count a corpus's documents, events and pairs."""
    from causeline.analysis.corpora import count_corpus
    from causeline.sources.corpora.events import read_event_corpus

    chosen(name, get_args(CorpusName), "event corpus")
    counts = count_corpus(read_event_corpus(name, _obtain(name)))
    lines = (f"{what.replace('_', ' ')}: {count:,}" for what, count in counts.items())
    print(json.dumps(counts) if as_json else "\n".join(lines))


@app.command()
def prepare(
    corpus: Annotated[CorpusName, typer.Argument()],
    parser: ParserName = "authors",
    split: Annotated[SplitName | None, typer.Option(help="By default, the published ones.")] = None,
    split_seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Store a corpus with its AMR graphs, paths and folds, and print its figures as JSON."""
    from causeline.flows.services import services
    from causeline.settings import load_settings
    from causeline.storage.home import Home

    with services(Home(load_settings().home)):
        from causeline.flows.prepare_corpus import prepare_corpus

        figures = prepare_corpus(corpus, parser, split, split_seed)
    print(json.dumps(figures))


def _obtain(name: str) -> Path:
    from causeline.settings import load_settings
    from causeline.sources.corpora.pinned import SOURCES
    from causeline.storage.home import Home

    settings, source = load_settings(), SOURCES[chosen(name, SOURCES, "corpus")]
    home = Home(settings.home)
    with home.locked("corpora"):
        return source.obtain(settings.corpora, home.downloads)
