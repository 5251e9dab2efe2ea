"""A sentence's causal graph laid out for reading: final effects first, then what lies behind."""

from typing import Literal, NamedTuple

import networkx

from causeline.records import Structure

Role = Literal["effect", "cause", "offset"]


class Node(NamedTuple):
    segment: int
    role: Role
    depth: int  # 0 for a final effect, 1 for its causes, 2 for theirs


def nodes_of(structure: Structure) -> list[Node]:
    """One node for each segment. Every edge points to a smaller depth."""
    explained_by = networkx.DiGraph((edge.effect, edge.cause) for edge in structure.edges)
    offsets = {edge.cause for edge in structure.edges if edge.kind == "offset"}
    return sorted(
        Node(
            segment, "effect" if depth == 0 else "offset" if segment in offsets else "cause", depth
        )
        for depth, generation in enumerate(networkx.topological_generations(explained_by))
        for segment in generation
    )
