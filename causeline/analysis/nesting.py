"""Pairwise structures as nested relations and back: Algorithms 2 and 1 of CDNet's paper."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from typing import Any, Literal, NamedTuple

from causeline.records import Edge, EdgeKind


class Operand(NamedTuple):
    """What causes or offsets a relation's effect: a segment, or a whole earlier relation."""

    kind: EdgeKind
    level: Literal["segment", "relation"]
    number: int
    score: float


class Relation(NamedTuple):
    effect: int
    operands: tuple[Operand, ...]

    def to_dict(self) -> dict[str, Any]:
        operands = [
            {"kind": kind, level: number, "score": score}
            for kind, level, number, score in self.operands
        ]
        return {"effect": self.effect, "operands": operands}


def nested(edges: Iterable[Edge]) -> list[Relation]:
    """One relation for each effect, the innermost first. Two relations may share an operand."""
    into: dict[int, list[Edge]] = defaultdict(list)
    for edge in sorted(edges):
        into[edge.effect].append(edge)
    causes = {effect: [edge.cause for edge in own] for effect, own in into.items()}
    effects = [each for each in TopologicalSorter(causes).static_order() if each in into]
    relation_of = {effect: number for number, effect in enumerate(effects)}

    def operand(edge: Edge) -> Operand:
        if edge.cause in relation_of:
            return Operand(edge.kind, "relation", relation_of[edge.cause], edge.score)
        return Operand(edge.kind, "segment", edge.cause, edge.score)

    return [Relation(effect, tuple(map(operand, into[effect]))) for effect in effects]


def pairwise(relations: Sequence[Relation]) -> list[Edge]:
    """A relation is represented by its effect."""
    return sorted(
        Edge(relations[number].effect if level == "relation" else number, effect, kind, score)
        for effect, operands in relations
        for kind, level, number, score in operands
    )
