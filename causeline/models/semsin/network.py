"""SemSIn's three parts joined (section 3.5), and its loss (3.6). Bare numbers are its equations."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from causeline.models.semsin import neighbours
from causeline.models.semsin.context import InlineMarkers, PackedMarkers
from causeline.models.semsin.examples import NO_DIRECTION, Batch
from causeline.models.semsin.recipes import Recipe
from causeline.models.semsin.stated import HINT_COUNT
from causeline.models.semsin.structure import GraphEncoder, PathAggregator


class SemSIn(nn.Module):
    def __init__(self, recipe: Recipe, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.recipe = recipe
        piece_size = encoder.config.hidden_size
        size = recipe.graph_size or piece_size
        self.context = (
            InlineMarkers(encoder, recipe.uses_graph)
            if recipe.markers == "inline"
            else PackedMarkers(encoder)
        )
        self.graph = GraphEncoder(recipe, piece_size, size) if recipe.uses_graph else None
        self.paths = PathAggregator(recipe, size) if recipe.paths else None
        self.dropout = nn.Dropout(recipe.dropout)
        self.hints = nn.Linear(HINT_COUNT, size, bias=False) if recipe.stated_causes else None
        width = self.context.size + size * (
            recipe.event_centric + recipe.paths + recipe.stated_causes
        )
        self.neighbours = neighbours.Neighbours(width) if recipe.neighbours else None
        width += neighbours.SIZE * recipe.neighbours
        # A softmax over two classes is a sigmoid of one number. The second is the direction.
        self.classifier = nn.Linear(width, 2)

    def logits(self, batch: Batch) -> Tensor:
        """For each pair: that it is causal, and that its first event is the cause if so."""
        context, pieces = self.context(batch.text)
        with torch.autocast(pieces.device.type, enabled=False):
            parts = [context.float()]
            if self.graph is not None:
                nodes = self.graph(pieces.float(), batch.graph)
                events = functional.embedding(batch.graph.pair_nodes, nodes).sum(dim=1)  # 3
                if self.recipe.event_centric:
                    parts.append(events)
                if self.paths is not None:
                    parts.append(self.paths(nodes, events, batch.graph))
            if self.hints is not None:
                parts.append(self.hints(batch.hints))
            pairs = self.dropout(torch.cat(parts, dim=-1))  # 9
            if self.neighbours is not None:
                pairs = torch.cat([pairs, self.neighbours(pairs, batch.pair_events)], dim=-1)
            logits: Tensor = self.classifier(pairs)  # 10
        return logits

    def forward(self, batch: Batch) -> Tensor:
        """The loss of a row."""
        causal, forward = self.logits(batch).unbind(dim=-1)
        loss = focal_loss(causal, batch.causal, self.recipe.focal_beta, self.recipe.focal_gamma)
        if self.recipe.direction:
            known = batch.forward != NO_DIRECTION
            loss = loss + known * focal_loss(forward, batch.forward, 0.5, self.recipe.focal_gamma)
        return loss.sum() / len(batch.text.pieces)


def focal_loss(logits: Tensor, labels: Tensor, beta: float, gamma: float) -> Tensor:
    """Equation 11: beta weighs the positives, and gamma spares what is already right."""
    positive = labels == 1
    right = torch.where(positive, logits, -logits)
    spared = (gamma * functional.logsigmoid(-right)).exp()
    return -torch.where(positive, beta, 1 - beta) * spared * functional.logsigmoid(right)
