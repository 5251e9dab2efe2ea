"""The context encoder (section 3.4), in the paper's form and in ours.

Each gives a vector for every pair, and one for every word piece, which graph nodes start from.
"""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from causeline.errors import UsageError
from causeline.models.semsin.examples import Text
from causeline.models.tensors import vectors_at

_DISTANCE_BUCKETS = 16


class InlineMarkers(nn.Module):
    """The paper: <e1> </e1> <e2> </e2> in the text, so a row holds one pair.

    A second encoder reads the plain text for the graph.
    """

    def __init__(self, encoder: PreTrainedModel, uses_graph: bool) -> None:
        super().__init__()
        self.size: int = encoder.config.hidden_size
        self.encoder = encoder
        self.node_encoder = copy.deepcopy(encoder) if uses_graph else None
        self.markers = _new_markers(4, encoder)
        self.with_sentence = nn.Linear(2 * self.size, self.size)

    def forward(self, text: Text) -> tuple[Tensor, Tensor]:
        rows, length = text.pieces.shape
        vectors = self.encoder.get_input_embeddings()(text.pieces)
        vectors = torch.cat([vectors, self.markers.expand(rows, -1, -1)], dim=1)
        # Sorting by place moves each marker to just before its piece, a closing one first.
        piece_places = torch.arange(length, device=vectors.device).expand(rows, -1)
        marker_places = text.pair_spans.flatten(1) - vectors.new_tensor([0.25, 0.5, 0.25, 0.5])
        order = torch.cat([piece_places, marker_places], dim=1).argsort(dim=1, stable=True)
        mask = functional.pad(text.mask, (0, 4), value=True).gather(1, order)
        states = self.encoder(inputs_embeds=vectors_at(vectors, order), attention_mask=mask)[0]
        events = vectors_at(states, order.argsort(dim=1)[:, [length, length + 2]])
        sentence = states[:, :1].expand_as(events)
        pairs = self.with_sentence(torch.cat([sentence, events], dim=-1)).tanh().sum(dim=1)  # 7, 8
        if self.node_encoder is None:
            return pairs, states
        return pairs, self.node_encoder(text.pieces, attention_mask=text.mask)[0]


class PackedMarkers(nn.Module):
    """One pass for all pairs, as in PL-Marker (Ye et al., 2022).

    Each pair appends two markers, which take the positions of its events. They see the text and
    each other, and nothing sees them, so no pair changes another's result.
    """

    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        width: int = encoder.config.hidden_size
        self.size = width
        self.encoder = encoder
        encoder.get_input_embeddings().requires_grad_(False)
        self.markers = _new_markers(2, encoder)
        self.distances = nn.Embedding(_DISTANCE_BUCKETS, 32)
        self.combine = nn.Sequential(nn.Linear(3 * width + 32, self.size), nn.GELU())
        # RoBERTa counts positions from just after its padding id.
        embeddings = getattr(encoder, "embeddings", None)
        self._first_position: int = getattr(embeddings, "padding_idx", -1) + 1
        if not self._keeps_pairs_apart():
            raise UsageError(
                f"A {encoder.config.model_type} encoder cannot read packed markers. "
                "Choose another encoder, or the setting markers=inline."
            )

    def forward(self, text: Text) -> tuple[Tensor, Tensor]:
        lengths = text.mask.sum(dim=1, keepdim=True)
        marker_counts = 2 * text.pair_rows.bincount(minlength=len(lengths)).unsqueeze(-1)
        places = torch.arange(int((lengths + marker_counts).max()), device=lengths.device)
        marker_numbers = places - lengths  # negative within the text
        is_piece = marker_numbers < 0
        is_marker = ~is_piece & (marker_numbers < marker_counts)
        positions = (places * is_piece).masked_scatter(is_marker, text.pair_spans[..., 0])
        # A marker starts out as its event's first piece, which the encoder already understands.
        vectors = self.encoder.get_input_embeddings()(text.pieces.gather(1, positions))
        markers = functional.embedding(marker_numbers % 2, self.markers) * is_marker.unsqueeze(-1)
        owners = marker_numbers // 2
        sees = is_piece.unsqueeze(1) | (owners.unsqueeze(1) == owners.unsqueeze(2))
        states = self.encoder(
            inputs_embeds=vectors + markers,
            position_ids=positions + self._first_position,
            attention_mask=self._attention_mask(sees, positions),
        )[0]
        first, second = states[is_marker].unflatten(0, (-1, 2)).unbind(dim=1)
        gaps = (text.pair_spans[:, 1, 0] - text.pair_spans[:, 0, 1]).clamp(min=0)
        distance = self.distances((2 * (gaps + 1).log2()).long().clamp(max=_DISTANCE_BUCKETS - 1))
        pairs = self.combine(torch.cat([first, second, first * second, distance], dim=-1))
        return pairs, states[:, : text.pieces.shape[1]]

    def _attention_mask(self, sees: Tensor, positions: Tensor) -> Tensor | dict[str, Tensor]:
        """What to add to the attention scores. Some of ModernBERT's layers see only a window."""
        full = torch.where(sees, 0.0, -1e9).unsqueeze(1)
        if "sliding_attention" not in getattr(self.encoder.config, "layer_types", ()):
            return full
        gaps = (positions.unsqueeze(1) - positions.unsqueeze(2)).abs().unsqueeze(1)
        near = full.masked_fill(gaps > self.encoder.config.sliding_window, -1e9)
        return {"full_attention": full, "sliding_attention": near}

    @torch.no_grad()
    def _keeps_pairs_apart(self) -> bool:
        """An encoder with relative positions, such as MPNet, takes no notice of those we give."""
        pieces, spans = torch.arange(5, 11)[None], torch.tensor([[1, 2], [2, 3], [4, 5]])
        pairs, rows = spans[torch.tensor([[0, 1], [1, 2]])], torch.tensor([0, 0])
        try:
            together = self(Text(pieces, pieces > 0, rows, pairs))[0][1:]
            alone = self(Text(pieces, pieces > 0, rows[1:], pairs[1:]))[0]
        except (RuntimeError, TypeError, ValueError):  # it cannot take the mask
            return False
        return torch.allclose(together, alone, atol=1e-4)


def _new_markers(count: int, encoder: PreTrainedModel) -> nn.Parameter:
    width = encoder.get_input_embeddings().get_parameter("weight").shape[1]
    return nn.Parameter(0.02 * torch.randn(count, width))
