"""CDNet's two modules and their joint loss, after section 4 of the paper.

A pretrained encoder stands in for the paper's word BiLSTM. The segmenter tags segments as well as
connectives, and a pair may be an offset as well as a cause.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import PreTrainedModel

from causeline.models.cdnet import tags
from causeline.models.cdnet.pairs import CLASS_COUNT
from causeline.models.tensors import vectors_at

NO_LABEL = -100


class Batch(NamedTuple):
    """Padded rows, one for each sentence. From `units` on, only sentences with a pair have one."""

    pieces: Tensor
    piece_mask: Tensor
    word_starts: Tensor
    tags: Tensor
    causal_rows: Tensor
    units: Tensor  # first word, end word, kind
    unit_counts: Tensor
    pairs: Tensor  # earlier unit, later unit
    pair_classes: Tensor


class Segmenter(nn.Module):
    """Encodes a sentence and scores each word's tags (section 4.1)."""

    def __init__(self, encoder: PreTrainedModel, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.tagger = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(encoder.config.hidden_size, tags.TAG_COUNT)
        )

    def forward(
        self, piece_vectors: Tensor, word_starts: Tensor, piece_mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        pieces = self.encoder(inputs_embeds=piece_vectors, attention_mask=piece_mask)[0]
        words = vectors_at(pieces, word_starts)
        return words, self.tagger(words)


class RelationClassifier(nn.Module):
    """Pools words into units, reads them with a BiLSTM and classifies pairs (section 4.2)."""

    def __init__(self, word_size: int, lstm_size: int, dropout: float) -> None:
        super().__init__()
        self.kinds = nn.Embedding(2, word_size)
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(word_size, lstm_size, batch_first=True, bidirectional=True)
        self.classifier = nn.Sequential(
            nn.Linear(3 * 2 * lstm_size, 2 * lstm_size),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(2 * lstm_size, CLASS_COUNT),
        )

    def forward(
        self, words: Tensor, units: Tensor, pairs: Tensor, unit_counts: Tensor | None = None
    ) -> Tensor:
        starts, ends, kinds = units.unbind(dim=-1)
        lengths = (ends - starts).clamp(min=1)  # padding has no words
        sums = functional.pad(words.cumsum(dim=1), (0, 0, 1, 0))
        means = (vectors_at(sums, ends) - vectors_at(sums, starts)) / lengths.unsqueeze(-1)
        states = self._read(self.dropout(means + self.kinds(kinds)), unit_counts)
        earlier, later = vectors_at(states, pairs[..., 0]), vectors_at(states, pairs[..., 1])
        logits: Tensor = self.classifier(torch.cat([earlier, later, later - earlier], dim=-1))
        return logits.log_softmax(dim=-1)

    def _read(self, units: Tensor, unit_counts: Tensor | None) -> Tensor:
        states: Tensor
        if unit_counts is None:
            states, _ = self.lstm(units)
        else:
            packed = pack_padded_sequence(
                units, unit_counts.cpu(), batch_first=True, enforce_sorted=False
            )
            states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        return states


class CDNet(nn.Module):
    def __init__(
        self, encoder: PreTrainedModel, lstm_size: int, dropout: float, alpha: float
    ) -> None:
        super().__init__()
        self.alpha = alpha
        self.segmenter = Segmenter(encoder, dropout)
        self.relations = RelationClassifier(encoder.config.hidden_size, lstm_size, dropout)
        # Frozen, so that every model on this encoder can share one copy of the table.
        self.word_table.requires_grad_(False)

    @property
    def word_table(self) -> nn.Module:
        return self.segmenter.encoder.get_input_embeddings()

    def forward(self, batch: Batch) -> Tensor:
        """The joint loss of a sentence, with labelled segments given: the guided mode (4.3)."""
        words, tag_scores = self.segmenter(
            self.word_table(batch.pieces), batch.word_starts, batch.piece_mask
        )
        with torch.autocast(words.device.type, enabled=False):
            loss = self.alpha * tag_loss(tag_scores.float(), batch.tags)
            if len(batch.causal_rows):
                classes = self.relations(
                    words[batch.causal_rows].float(), batch.units, batch.pairs, batch.unit_counts
                )
                loss += functional.nll_loss(
                    classes.transpose(1, 2),
                    batch.pair_classes,
                    ignore_index=NO_LABEL,
                    reduction="sum",
                )
        return loss / len(words)


def tag_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Negative log-likelihood of the labelled tags among all well-formed sequences."""
    first, last, transitions = map(scores.new_tensor, (tags.FIRST, tags.LAST, tags.TRANSITIONS))
    is_word = (labels != NO_LABEL).unsqueeze(-1)
    by_word = scores.unbind(dim=1)
    weights = first + by_word[0]
    for word in range(1, len(by_word)):
        extended = (weights.unsqueeze(-1) + transitions).logsumexp(dim=1) + by_word[word]
        weights = torch.where(is_word[:, word], extended, weights)
    labelled = scores.gather(-1, labels.clamp(min=0).unsqueeze(-1)) * is_word
    return (weights + last).logsumexp(dim=-1).sum() - labelled.sum()
