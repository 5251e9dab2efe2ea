"""What SemSIn reads from the graph: the event aggregator (3.2) and the path aggregator (3.3)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence
from torch_geometric.nn import GCNConv, MessagePassing, RGCNConv
from torch_geometric.utils import scatter, softmax

from causeline.models.amr.roles import GROUPS
from causeline.models.semsin.examples import CONCEPT_BUCKETS, PAD_ROLE, Graph
from causeline.models.semsin.recipes import Recipe


class PlainConv(GCNConv):  # type: ignore[misc]
    """A GCN layer, which is blind to roles."""

    def forward(self, nodes: Tensor, edges: Tensor, _: Tensor) -> Any:
        return super().forward(nodes, edges)


class CompGCNConv(MessagePassing):  # type: ignore[misc]
    """Vashishth et al. (2020): a neighbour times its role's vector, and a matrix each way."""

    def __init__(self, size: int, _: int) -> None:
        super().__init__(aggr="mean")
        self.along, self.against, self.loop = (nn.Linear(size, size) for _ in range(3))

    def forward(self, nodes: Tensor, edges: Tensor, types: Tensor, roles: Tensor) -> Any:
        return self.loop(nodes) + self.propagate(edges, x=nodes, types=types, roles=roles)

    def message(self, x_j: Tensor, types: Tensor, roles: Tensor) -> Tensor:
        composed = x_j * functional.embedding(types, roles)
        is_inverse = (types >= len(GROUPS) // 2).unsqueeze(-1)
        return torch.where(is_inverse, self.against(composed), self.along(composed))


class GraphEncoder(nn.Module):
    """Gives each node a vector of its L-hop neighbourhood."""

    def __init__(self, recipe: Recipe, piece_size: int, size: int) -> None:
        super().__init__()
        self.narrow = nn.Identity() if size == piece_size else nn.Linear(piece_size, size)
        self.concepts = nn.Embedding(CONCEPT_BUCKETS, size)
        nn.init.normal_(self.concepts.weight, std=0.3)
        self.dropout = nn.Dropout(recipe.dropout)
        count = recipe.graph_layers
        self.role_layers = nn.ModuleList()
        match recipe.graph_encoder:
            case "rgcn":
                layers = [RGCNConv(size, size, len(GROUPS)) for _ in range(count)]
            case "gcn":
                layers = [PlainConv(size, size) for _ in range(count)]
            case "compgcn":
                layers = [CompGCNConv(size, size) for _ in range(count)]
                self.roles = nn.Parameter(torch.randn(len(GROUPS), size))
                self.role_layers.extend(nn.Linear(size, size) for _ in range(count))
        self.layers = nn.ModuleList(layers)

    def forward(self, pieces: Tensor, graph: Graph) -> Tensor:
        nodes = self._initial(self.narrow(pieces), graph)
        roles = [self.roles] if self.role_layers else []
        for depth, layer in enumerate(self.layers):
            roles = [self.role_layers[depth](each) for each in roles]
            nodes = layer(self.dropout(nodes), graph.edges, graph.edge_roles, *roles).relu()  # 2
        return nodes

    def _initial(self, pieces: Tensor, graph: Graph) -> Tensor:
        """The mean of a node's pieces (equation 1), or its concept's vector if it has none."""
        sums = functional.pad(pieces.cumsum(dim=1), (0, 0, 1, 0))
        places = graph.node_spans + graph.node_rows.unsqueeze(-1) * sums.shape[1]
        before, after = functional.embedding(places, sums.flatten(0, 1)).unbind(dim=1)
        counts = graph.node_spans.diff(dim=-1)
        means = (after - before) / counts.clamp(min=1)
        return torch.where(counts > 0, means, self.concepts(graph.concepts))


class PathAggregator(nn.Module):
    """Gives each pair a vector of the shortest paths between its events, or zeros without one."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        super().__init__()
        self.roles = nn.Embedding(PAD_ROLE + 1, size) if recipe.path_relations else None
        step_size = 2 * size if recipe.path_relations else size
        self.lstm = nn.LSTM(step_size, size // 2, batch_first=True, bidirectional=True)
        self.attends = recipe.path_pooling == "attention"
        if self.attends:
            self.query, self.key, self.value = (nn.Linear(size, size, bias=False) for _ in range(3))

    def forward(self, nodes: Tensor, events: Tensor, graph: Graph) -> Tensor:
        if not len(graph.path_pairs):
            return torch.zeros_like(events)
        steps = functional.embedding(graph.path_nodes, nodes)
        if self.roles is not None:
            steps = torch.cat([steps, self.roles(graph.path_roles)], dim=-1)
        lengths = graph.path_lengths.cpu()
        _, (ends, _) = self.lstm(pack_padded_sequence(steps, lengths, True, enforce_sorted=False))
        paths = torch.cat(ends.unbind(), dim=-1)  # 4
        if self.attends:
            queries = self.query(events).index_select(0, graph.path_pairs)
            scores = (queries * self.key(paths)).sum(dim=-1) / paths.shape[-1] ** 0.5  # 5
            weights = softmax(scores, graph.path_pairs, num_nodes=len(events))
            paths = weights.unsqueeze(-1) * self.value(paths)  # 6
        pooled: Tensor = scatter(
            paths, graph.path_pairs, dim_size=len(events), reduce="sum" if self.attends else "mean"
        )
        return pooled
