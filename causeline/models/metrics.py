"""Scores of predicted structures against labels, as fractions of one."""

import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from causeline.records import CausalSentence, EdgeKind, Span, Structure

SpanEdge = tuple[Span, Span, EdgeKind]
_EDGE_PUNCTUATION = " ,;:."


@dataclass
class Matches:
    matched: int = 0
    labelled: int = 0
    predicted: int = 0

    def add(self, matched: int, labelled: int, predicted: int) -> None:
        self.matched += matched
        self.labelled += labelled
        self.predicted += predicted

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(1, self.labelled + self.predicted)

    def scores(self) -> dict[str, float]:
        """Under the names that every model logs."""
        return {
            "precision": self.matched / max(1, self.predicted),
            "recall": self.matched / max(1, self.labelled),
            "f1": self.f1,
        }


def score_structures(
    labels: Iterable[CausalSentence], predictions: Iterable[Structure]
) -> dict[str, float]:
    """`precision`, `recall` and `f1` count an edge only when its spans and kind are exact."""
    exact, overlap, nested, sentences, connectives = (Matches() for _ in range(5))
    complete = 0
    for label, prediction in zip(labels, predictions, strict=True):
        text = label.sentence.text
        gold, found = span_edges(text, label.structure), span_edges(text, prediction)
        counts = astuple(edge_matches(label, prediction))
        exact.add(*counts)
        overlap.add(_count_overlapping(gold, found), len(gold), len(found))
        if is_nested(label.structure):
            nested.add(*counts)
        sentences.add(bool(gold and found), bool(gold), bool(found))
        complete += bool(gold) and gold == found
        gold_words = _connective_words(text, label.structure)
        found_words = _connective_words(text, prediction)
        connectives.add(len(gold_words & found_words), len(gold_words), len(found_words))
    return {
        **exact.scores(),
        "f1_overlap": overlap.f1,
        "f1_nested": nested.f1,
        "f1_causal_sentence": sentences.f1,
        "f1_connective_word": connectives.f1,
        "complete_accuracy": complete / max(1, sentences.labelled),
    }


def edge_matches(label: CausalSentence, prediction: Structure) -> Matches:
    gold, found = (span_edges(label.sentence.text, each) for each in (label.structure, prediction))
    return Matches(len(gold & found), len(gold), len(found))


def is_nested(structure: Structure) -> bool:
    """Whether some effect is a cause in its turn."""
    return bool(
        {edge.cause for edge in structure.edges} & {edge.effect for edge in structure.edges}
    )


def span_edges(text: str, structure: Structure) -> set[SpanEdge]:
    spans = []
    for start, end in structure.segments:
        first = end - len(text[start:end].lstrip(_EDGE_PUNCTUATION))
        spans.append(Span(first, first + len(text[first:end].rstrip(_EDGE_PUNCTUATION))))
    return {(spans[edge.cause], spans[edge.effect], edge.kind) for edge in structure.edges}


def _connective_words(text: str, structure: Structure) -> set[int]:
    return {
        word.start()
        for word in re.finditer(r"\w+", text)
        if any(start <= word.start() < end for start, end in structure.connectives)
    }


def _count_overlapping(gold: set[SpanEdge], found: set[SpanEdge]) -> int:
    """One-to-one matches, best first, whose cause and effect each overlap by more than half."""
    candidates = [
        (min(_overlap(label[0], edge[0]), _overlap(label[1], edge[1])), label, edge)
        for label in gold
        for edge in found
        if label[2] == edge[2]
    ]
    matches: dict[SpanEdge, SpanEdge] = {}
    for overlap, label, edge in sorted(candidates, reverse=True):
        if overlap > 0.5 and label not in matches and edge not in matches.values():
            matches[label] = edge
    return len(matches)


def _overlap(one: Span, other: Span) -> float:
    shared = max(0, min(one.end, other.end) - max(one.start, other.start))
    return shared / max(1, max(one.end, other.end) - min(one.start, other.start))
