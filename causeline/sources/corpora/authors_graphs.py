"""The AMR graphs that SemSIn's authors published for both event corpora."""

import re
from pathlib import Path

from causeline.sources.corpora.pinned import SEMSIN_AMR
from causeline.sources.files import decode

_ENTRY = re.compile(r"^# ::snt (.*)\n((?:[ (].*\n?)+)", re.MULTILINE)


class AuthorsGraphs:
    """Stands in for a parser: it looks a sentence up, and gives None for one that it lacks."""

    def __init__(self, folder: Path) -> None:
        self._graphs = {
            _spaceless(text): graph.strip()
            for file in SEMSIN_AMR.files(folder)
            for text, graph in _ENTRY.findall(decode(file.read_bytes()))
        }

    def __call__(self, text: str) -> str | None:
        return self._graphs.get(_spaceless(text))


def _spaceless(text: str) -> str:
    return "".join(text.split())
