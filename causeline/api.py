"""Text or files to records, with no store and no Prefect."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from causeline.errors import InputError, UsageError
from causeline.models.cdnet.runtime import load_extractor
from causeline.models.folder import ModelFolder
from causeline.records import CausalSentence, Sentence, Structure
from causeline.sources.files import SUFFIXES, find_inputs, printable, suffix_of
from causeline.sources.filing import read_filing

# Consecutive filings repeat up to three quarters of their sentences.
_REMEMBERED_SENTENCES = 100_000
# Bounds the queue of waiting calls, and so memory and the wait after Ctrl-C.
_CHUNK = 512


class CausalReader:
    """Runs CDNet over sentences, one to a thread. No result depends on its neighbours."""

    def __init__(self, model: ModelFolder, workers: int) -> None:
        self._extract = lru_cache(_REMEMBERED_SENTENCES)(load_extractor(model))
        self._workers = workers

    def __call__(self, sentences: Sequence[Sentence]) -> Iterator[CausalSentence]:
        with ThreadPoolExecutor(self._workers) as threads:
            for start in range(0, len(sentences), _CHUNK):
                chunk = sentences[start : start + _CHUNK]
                structures = threads.map(self._extract, [sentence.text for sentence in chunk])
                yield from map(CausalSentence, chunk, structures)

    def structures(self, labels: Iterable[CausalSentence]) -> list[Structure]:
        """What it finds in sentences that have labels."""
        return [each.structure for each in self([label.sentence for label in labels])]


@lru_cache(maxsize=1)
def causal_reader(model: ModelFolder, workers: int) -> CausalReader:
    """Loaded once, so that later calls are quick and share what it remembers."""
    return CausalReader(model, workers)


def extract(
    texts_or_paths: str | Path | Iterable[str | Path], model: ModelFolder, workers: int
) -> list[CausalSentence]:
    items = [texts_or_paths] if isinstance(texts_or_paths, str | Path) else texts_or_paths
    sentences: list[Sentence] = []
    for number, item in enumerate(items, start=1):
        if not isinstance(item, str | os.PathLike):
            raise UsageError(f"Item {number} is {item!r}, and must be a text or a path.")
        if isinstance(item, str) and not _names_file(item):
            sentences.append(Sentence(str(number), "other", item))
            continue
        for path in find_inputs([Path(item).expanduser()]).files:
            try:
                sentences += read_filing(path).sentences
            except InputError as error:
                raise InputError(f"{printable(path)}: {error}") from error
    return list(causal_reader(model, workers)(sentences))


def _names_file(text: str) -> bool:
    """A mistyped file name must fail, not pass for a sentence with no cause."""
    if os.path.exists(text):  # noqa: PTH110 (Path.exists raises on long text)
        return True
    if text.endswith(".") or "://" in text:
        return False
    return suffix_of(Path(text)) in SUFFIXES or (
        " " not in text and text.startswith(("~/", "./", "../", "/"))
    )
