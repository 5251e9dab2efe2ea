"""The segmenter's word tags, and the spans that a sentence's tag scores stand for.

A word is outside, or it begins, continues, ends or is the whole of a segment or a connective.
Scores are normalised over well-formed tag sequences only: a CRF whose transitions are fixed.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causeline.records import Span

SEGMENT, CONNECTIVE = 0, 1
OUTSIDE = 0
BEGIN, INSIDE, END, WHOLE = 1, 2, 3, 4
TAG_COUNT = 9

_POSITION = np.array([OUTSIDE, *[BEGIN, INSIDE, END, WHOLE] * 2])
_KIND = np.array([-1, *[SEGMENT] * 4, *[CONNECTIVE] * 4])
_OPENS = np.isin(_POSITION, [OUTSIDE, BEGIN, WHOLE])
_CLOSES = np.isin(_POSITION, [OUTSIDE, END, WHOLE])
_FOLLOWS = np.where(_CLOSES[:, None], _OPENS, ~_OPENS & (_KIND[:, None] == _KIND))

# Log-weights. The penalty is finite so that gradients stay so.
FIRST, LAST, TRANSITIONS = (np.where(legal, 0.0, -1e4) for legal in (_OPENS, _CLOSES, _FOLLOWS))

Scores = NDArray[np.float32]


class Unit(NamedTuple):
    """A segment or a connective, counted in words."""

    words: Span
    kind: int
    probability: float = 1.0


def tags_of(units: Iterable[Unit], word_count: int) -> list[int]:
    tags = [OUTSIDE] * word_count
    for (start, end), kind, _ in units:
        positions = [WHOLE] if end - start == 1 else [BEGIN, *[INSIDE] * (end - start - 2), END]
        tags[start:end] = [4 * kind + position for position in positions]
    return tags


def best_units(scores: Scores) -> list[Unit]:
    """The units of the likeliest tag sequence, each with the probability of its exact span."""
    if not scores.argmax(axis=1).any():
        return []
    tags = _best_tags(scores)
    before = _arriving(scores, FIRST, TRANSITIONS)
    after = _arriving(scores[::-1], LAST, TRANSITIONS.T)[::-1]
    total = np.logaddexp.reduce(before[0] + scores[0] + after[0])
    along = scores[np.arange(len(tags)), tags]
    firsts = np.flatnonzero(np.isin(_POSITION[tags], [BEGIN, WHOLE])).tolist()
    lasts = np.flatnonzero(np.isin(_POSITION[tags], [END, WHOLE])).tolist()
    units = []
    for first, last in zip(firsts, lasts, strict=True):
        weight = (
            before[first, tags[first]] + along[first : last + 1].sum() + after[last, tags[last]]
        )
        probability = min(1.0, float(np.exp(weight - total)))
        units.append(Unit(Span(first, last + 1), int(_KIND[tags[first]]), probability))
    return units


def _best_tags(scores: Scores) -> list[int]:
    best = FIRST + scores[0]
    origins = []
    for word_scores in scores[1:]:
        paths = best[:, None] + TRANSITIONS
        origins.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + word_scores
    tags = [int((best + LAST).argmax())]
    for origin in reversed(origins):
        tags.append(int(origin[tags[-1]]))
    return tags[::-1]


def _arriving(
    scores: Scores, first: NDArray[np.float64], transitions: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each word and tag, the log-weight of all the ways to get there."""
    weights = [first]
    for word_scores in scores[:-1]:
        weights.append(np.logaddexp.reduce((weights[-1] + word_scores)[:, None] + transitions))
    return np.array(weights)
