"""Commands that print one JSON line for each sentence, with no server and no store."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from causeline.errors import InputError
from causeline.records import Sentence

Files = Annotated[
    list[Path],
    typer.Argument(
        help="Filings, folders of them, or .jsonl files of id and text.", readable=False
    ),
]
Step = Callable[[Sequence[Sentence]], Iterable[dict[str, Any]]]


def sentences(files: Files) -> None:
    """Print the sentences of the MD&A, the risk factors and earnings releases."""
    _print_lines(files, lambda found: map(Sentence.to_dict, found))


def extract(
    files: Files,
    as_nested: Annotated[bool, typer.Option("--nested", help="Add the nested relations.")] = False,
) -> None:
    """Print each sentence with its causes, effects and offsets."""
    from causeline.analysis.nesting import nested
    from causeline.api import causal_reader
    from causeline.settings import load_settings
    from causeline.storage.registry import last_known_champion

    settings = load_settings()
    read = causal_reader(last_known_champion(settings), settings.workers)

    def records(found: Sequence[Sentence]) -> Iterator[dict[str, Any]]:
        for each in read(found):
            record = each.to_dict()
            if as_nested:
                record["relations"] = [one.to_dict() for one in nested(each.structure.edges)]
            yield record

    _print_lines(files, records)


def _print_lines(files: list[Path], step: Step) -> None:
    from causeline.progress import say, tracked
    from causeline.sources.files import find_inputs, printable
    from causeline.sources.filing import read_filing
    from causeline.sources.jsonl import BadLinesError

    inputs = find_inputs(files)
    failed = False
    for path in tracked(inputs.files, "Reading", len(inputs.files)):
        found: Sequence[Sentence]
        try:
            filing = read_filing(path)
        except InputError as error:
            say(f"failed: {printable(path)}: {error}")
            failed, found = True, error.sentences if isinstance(error, BadLinesError) else ()
        else:
            found = filing.sentences
            if filing.skipped:
                say(f"skipped: {printable(path)}: {filing.skipped}")
        sys.stdout.writelines(f"{json.dumps(each)}\n" for each in step(found))
        sys.stdout.flush()
    raise typer.Exit(int(failed))
