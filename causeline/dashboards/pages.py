"""What all pages share."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from causeline.analysis.chains import nodes_of
from causeline.records import CausalSentence, Span


def _points(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.1f}".replace("-", "−")


TEMPLATES = Environment(
    loader=PackageLoader("causeline.dashboards"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "file_name": lambda path: PurePath(path).name,
    "number": "{:,}".format,
    "points": _points,
}


class Piece(NamedTuple):
    text: str
    role: str | None


def pieces_of(text: str, marked: Iterable[tuple[Span, str]]) -> list[Piece]:
    """The whole text, cut at the marked spans. Of two that overlap, the first keeps the words."""
    pieces: list[Piece] = []
    position = 0
    for (start, end), role in sorted(marked):
        pieces += Piece(text[position:start], None), Piece(text[max(start, position) : end], role)
        position = max(position, end)
    return [*pieces, Piece(text[position:], None)]


def highlighted(causal: CausalSentence) -> list[Piece]:
    structure = causal.structure
    marked: list[tuple[Span, str]] = [
        (structure.segments[node.segment], node.role) for node in nodes_of(structure)
    ]
    marked += ((span, "connective") for span in structure.connectives)
    return pieces_of(causal.sentence.text, marked)
