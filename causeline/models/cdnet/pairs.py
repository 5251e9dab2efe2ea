"""The pair classifier's classes, and the acyclic graph that its probabilities stand for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from causeline.models.cdnet.tags import SEGMENT, Unit
from causeline.records import Edge, EdgeKind

# Class 0 is "unrelated". Each other is a kind, and whether the earlier segment is the cause.
RELATIONS: tuple[tuple[EdgeKind, bool], ...] = (
    ("cause", True),
    ("cause", False),
    ("offset", True),
    ("offset", False),
)
CLASS_COUNT = 1 + len(RELATIONS)

# Segments further apart than this are not compared, so work grows linearly with length.
MAX_SEGMENTS_APART = 64


def candidate_pairs(units: Sequence[Unit]) -> list[tuple[int, int]]:
    """Pairs of segments, the earlier one first, as indices into `units`."""
    segments = [index for index, unit in enumerate(units) if unit.kind == SEGMENT]
    return [
        (earlier, later)
        for position, earlier in enumerate(segments, start=1)
        for later in segments[position : position + MAX_SEGMENTS_APART]
    ]


def class_of(edge: Edge) -> int:
    return 1 + RELATIONS.index((edge.kind, edge.cause < edge.effect))


def edge_of(pair: tuple[int, int], pair_class: int, score: float) -> Edge:
    kind, forward = RELATIONS[pair_class - 1]
    cause, effect = pair if forward else reversed(pair)
    return Edge(cause, effect, kind, score)


def without_cycles(edges: Iterable[Edge]) -> list[Edge]:
    """Keep edges from the surest down, leaving out each one that would close a cycle."""
    kept = []
    effects_of: dict[int, list[int]] = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: -edge.score):
        reached, frontier = {edge.effect}, {edge.effect}
        while frontier:
            frontier = {effect for cause in frontier for effect in effects_of[cause]} - reached
            reached |= frontier
        if edge.cause not in reached:
            effects_of[edge.cause].append(edge.effect)
            kept.append(edge)
    return kept
