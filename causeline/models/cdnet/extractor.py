"""Text to structure: the steps around CDNet's two modules, whichever backend runs them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from causeline.models.cdnet.pairs import candidate_pairs, edge_of, without_cycles
from causeline.models.cdnet.tags import CONNECTIVE, Scores, Unit, best_units
from causeline.models.words import Words, WordSplitter
from causeline.records import Edge, Span, Structure

Indices = NDArray[np.int64]


class Backend(Protocol):
    """Runs the modules of `network.py`, on arrays with one row."""

    def segment(self, pieces: Indices, word_starts: Indices) -> tuple[Scores, Scores]: ...

    def relate(self, words: Scores, units: Indices, pairs: Indices) -> Scores: ...


@dataclass(frozen=True)
class Extractor:
    split: WordSplitter
    backend: Backend

    def __call__(self, text: str) -> Structure:
        words = self.split(text)
        if not words:
            return Structure()
        # Windows are joined before decoding, so spans and edges may cross them.
        encoded = [
            self.backend.segment(_row(window.pieces), _row(window.word_starts))
            for window in words.windows()
        ]
        states, tag_scores = (np.concatenate(part, axis=1) for part in zip(*encoded, strict=True))
        units = best_units(tag_scores[0])
        return _structure(text, words, units, self._edges(states, units))

    def _edges(self, states: Scores, units: list[Unit]) -> list[Edge]:
        pairs = candidate_pairs(units)
        if not pairs or not any(unit.kind == CONNECTIVE for unit in units):
            return []
        spans = _row([(*unit.words, unit.kind) for unit in units])
        classes = np.exp(self.backend.relate(states, spans, _row(pairs))[0])
        edges = []
        for pair, probabilities in zip(pairs, classes, strict=True):
            if best := int(probabilities.argmax()):
                # An edge is right only if its relation and both of its spans are.
                spans_right = units[pair[0]].probability * units[pair[1]].probability
                edges.append(edge_of(pair, best, float(probabilities[best]) * spans_right))
        return without_cycles(edges)


def _structure(text: str, words: Words, units: list[Unit], edges: list[Edge]) -> Structure:
    """Keep the segments that have an edge, and number them from left to right."""
    if not edges:
        return Structure()
    linked = sorted({unit for edge in edges for unit in (edge.cause, edge.effect)})
    number = {unit: position for position, unit in enumerate(linked)}
    return Structure(
        tuple(_trimmed(text, words.to_characters(units[unit].words)) for unit in linked),
        tuple(words.to_characters(unit.words) for unit in units if unit.kind == CONNECTIVE),
        tuple(
            Edge(number[cause], number[effect], kind, round(score, 4))
            for cause, effect, kind, score in sorted(edges)
        ),
    )


def _trimmed(text: str, span: Span) -> Span:
    """The colon after a lead-in, or the comma before a connective, belongs to neither side."""
    inner = text[span.start : span.end].strip(" ,;:")
    start = text.index(inner, span.start)
    return Span(start, start + len(inner)) if inner else span


def _row(values: object) -> Indices:
    return np.array([values], dtype=np.int64)
