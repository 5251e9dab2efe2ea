"""The shortest paths between two events: SemSIn's event-associated structure (section 3.3)."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

import networkx

from causeline.models.amr.roles import inverse
from causeline.records import AmrGraph, AmrPath, EventPair


def paths_of(graph: AmrGraph, pairs: Iterable[EventPair]) -> tuple[tuple[AmrPath, ...], ...]:
    """For each pair, every shortest path and its reverse. Without two nodes, there is none."""
    network = networkx.MultiDiGraph()
    network.add_nodes_from(range(len(graph.nodes)))
    network.add_edges_from((*edge, {}) for edge in graph.edges)
    ends = ((graph.event_nodes[pair.first], graph.event_nodes[pair.second]) for pair in pairs)
    return tuple(tuple(_shortest(network, start, end)) for start, end in ends)


def describe(path: AmrPath, graph: AmrGraph) -> str:
    concepts = [graph.nodes[node].concept for node in path.nodes]
    steps = (f"{concept} {role} " for concept, role in zip(concepts, path.roles, strict=False))
    return "".join(steps) + concepts[-1]


def _shortest(
    network: networkx.MultiDiGraph, start: int | None, end: int | None
) -> Iterator[AmrPath]:
    if start is None or end is None or not networkx.has_path(network, start, end):
        return
    for nodes in sorted(map(tuple, networkx.all_shortest_paths(network, start, end))):
        # Two nodes may be joined by several roles.
        for roles in product(*(network[one][other] for one, other in pairwise(nodes))):
            yield AmrPath(nodes, roles)
            yield AmrPath(nodes[::-1], tuple(map(inverse, reversed(roles))))
