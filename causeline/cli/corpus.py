"""`causeline corpus`: the public corpora of event causality, and ours of filings."""

import json
from pathlib import Path
from typing import Annotated, get_args

import typer

from causeline.errors import InputError, UsageError, chosen
from causeline.records import CorpusName, ParserName, SplitName

app = typer.Typer(help="List, fetch, count and prepare the corpora.", no_args_is_help=True)

_LEAST_RECOVERED = 0.95
Name = Annotated[str, typer.Argument(help="esc or causal-timebank.")]


@app.command("list")
def list_corpora() -> None:
    """Show each corpus, its licence, and where it is."""
    from causeline.settings import load_settings
    from causeline.sources.corpora.labelled import CORPUS
    from causeline.sources.corpora.pinned import SOURCES, find_corpus
    from causeline.sources.corpora.rebuild import CREDIT
    from causeline.storage.home import Home

    settings = load_settings()
    about = {name: f"{each.credit}. Licence: {each.licence}" for name, each in SOURCES.items()}
    for name, words in (about | {CORPUS: CREDIT}).items():
        folder = find_corpus(name, settings.corpora, Home(settings.home).downloads)
        print(f"{name}: {words}.\n  {folder or 'not fetched'}")


@app.command()
def fetch(name: Annotated[str, typer.Argument(help="One that `list` shows.")]) -> None:
    """Download a corpus from its pinned source, unless it is here, and print its folder."""
    from causeline.sources.corpora.labelled import CORPUS
    from causeline.sources.corpora.pinned import SOURCES

    print(_rebuild(name) if chosen(name, [*SOURCES, CORPUS], "corpus") == CORPUS else _obtain(name))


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

    settings, source = load_settings(), SOURCES[name]
    home = Home(settings.home)
    with home.locked("corpora"):
        return source.obtain(settings.corpora, home.downloads)


def _rebuild(name: str) -> Path:
    from causeline.progress import say
    from causeline.settings import load_settings
    from causeline.sources.corpora.rebuild import SourceFile, from_github, rebuild
    from causeline.sources.edgar.client import Edgar, UnreachableError
    from causeline.sources.edgar.shapes import whole_submission
    from causeline.storage.home import Home

    settings = load_settings()
    if settings.corpora and (own := settings.corpora / name).is_dir():
        return own
    home = Home(settings.home)

    def download(source: SourceFile) -> bytes:
        if source.host != "edgar":
            return from_github(source)
        try:
            with home.locked(), Edgar(settings, home.ban) as edgar:
                return edgar.get(source.path, whole_submission)
        except (UsageError, UnreachableError) as error:
            raise InputError(str(error)) from error

    with home.locked("corpora"):
        found, labelled = rebuild(home.downloads / name, download)
    summary = f"Recovered {found:,} of {labelled:,} sentences ({found / labelled:.1%})."
    if found < _LEAST_RECOVERED * labelled:
        raise InputError(f"{summary} Run it again once the files above can be fetched.")
    say(summary)
    return home.downloads / name
