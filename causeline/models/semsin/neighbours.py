"""Our addition: a pair is judged beside the other pairs of its two events."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import scatter

SIZE = 128


class Neighbours(nn.Module):
    """Links cluster on a few events of a sentence, and on events that follow one another."""

    def __init__(self, pair_size: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(pair_size, SIZE), nn.GELU())
        self.layout = nn.Linear(3, SIZE)
        self.combine = nn.Sequential(nn.Linear(3 * SIZE, SIZE), nn.GELU())

    def forward(self, pairs: Tensor, pair_events: Tensor) -> Tensor:
        ends = pair_events.flatten()
        events_apart = pair_events.diff(dim=-1).float()
        rivals = ends.bincount()[pair_events].amax(dim=-1, keepdim=True).float()
        layout = torch.cat([events_apart.log(), events_apart == 1, rivals.log() - 1], dim=-1)
        own = self.narrow(pairs) + self.layout(layout)
        events = scatter(own.repeat_interleave(2, dim=0), ends, reduce="max")
        around = functional.embedding(pair_events, events).flatten(1)
        combined: Tensor = self.combine(torch.cat([own, around], dim=-1))
        return combined
