"""Models on labelled sets, and two models beside each other."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from causeline.models.metrics import edge_matches, is_nested, score_structures, span_edges
from causeline.records import CausalSentence, Structure

_RESAMPLES = 2000
_DOUBT = 0.05


class Gain(NamedTuple):
    champion_f1: float
    challenger_f1: float
    at_least: float  # what the gain exceeds in 95% of the resamples


class Disagreement(NamedTuple):
    champion: CausalSentence
    challenger: CausalSentence


def score_set(labels: Sequence[CausalSentence], found: Sequence[Structure]) -> dict[str, float]:
    """All scores, then F1 for each section and for sentences with a chain or without."""
    groups: dict[str, list[tuple[CausalSentence, Structure]]] = {}
    for label, structure in zip(labels, found, strict=True):
        for name in (label.sentence.section, "nested" if is_nested(label.structure) else "flat"):
            groups.setdefault(name, []).append((label, structure))
    by_group = {
        f"f1_{name}": score_structures(*zip(*pairs, strict=True))["f1"]
        for name, pairs in groups.items()
        if any(label.structure.edges for label, _ in pairs)
    }
    return score_structures(labels, found) | by_group


def paired_bootstrap(
    labels: Sequence[CausalSentence], champion: Sequence[Structure], challenger: Sequence[Structure]
) -> Gain:
    """Both models are scored on the same resampled sentences, by exact edge F1."""
    counts = np.array(
        [
            [astuple(edge_matches(label, each)) for each in found]
            for label, *found in zip(labels, champion, challenger, strict=True)
        ]
    )
    chance = np.random.default_rng(0)
    resampled = (chance.choice(counts, len(counts)).sum(axis=0) for _ in range(_RESAMPLES))
    matched, labelled, predicted = np.array([counts.sum(axis=0), *resampled]).T
    old, new = 2 * matched / np.maximum(1, labelled + predicted)
    return Gain(float(old[0]), float(new[0]), float(np.quantile((new - old)[1:], _DOUBT)))


def disagreements(
    champion: Sequence[CausalSentence], challenger: Sequence[CausalSentence]
) -> list[Disagreement]:
    """Those on whether there is a cause at all come first."""
    differing = [
        Disagreement(old, new)
        for old, new in zip(champion, challenger, strict=True)
        if span_edges(old.sentence.text, old.structure)
        != span_edges(new.sentence.text, new.structure)
    ]
    return sorted(differing, key=lambda pair: all(each.structure.edges for each in pair))
