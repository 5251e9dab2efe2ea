"""Labelled sentences as the network's tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from causeline.models.cdnet.network import NO_LABEL, Batch
from causeline.models.cdnet.pairs import candidate_pairs, class_of
from causeline.models.cdnet.tags import CONNECTIVE, SEGMENT, Unit, tags_of
from causeline.models.words import Words
from causeline.records import Structure


class Example(NamedTuple):
    words: Words
    units: list[Unit]
    pairs: list[tuple[int, int]]
    pair_classes: list[int]


def example_of(words: Words, label: Structure) -> Example | None:
    """None when whole words cannot express the label: two spans share a word, or one has none."""
    segments = [Unit(words.to_words(span), SEGMENT) for span in label.segments]
    connectives = [Unit(words.to_words(span), CONNECTIVE) for span in label.connectives]
    units = sorted(segments + connectives)
    if not words:
        return None
    free_from = 0
    for (start, end), _, _ in units:
        if not free_from <= start < end:
            return None
        free_from = end
    classes = {}
    for edge in label.edges:
        cause, effect = units.index(segments[edge.cause]), units.index(segments[edge.effect])
        pair = min(cause, effect), max(cause, effect)
        classes[pair] = class_of(edge._replace(cause=cause, effect=effect))
    pairs = candidate_pairs(units)
    return Example(words, units, pairs, [classes.get(pair, 0) for pair in pairs])


def batch_of(examples: Sequence[Example]) -> Batch:
    causal_rows = [row for row, example in enumerate(examples) if example.pairs]
    causal = [examples[row] for row in causal_rows]
    return Batch(
        pieces=_padded([example.words.pieces for example in examples]),
        piece_mask=_padded([[1] * len(example.words.pieces) for example in examples]),
        word_starts=_padded([example.words.first_pieces for example in examples]),
        tags=_padded([tags_of(each.units, len(each.words)) for each in examples], NO_LABEL),
        causal_rows=torch.tensor(causal_rows),
        units=_padded([[(*unit.words, unit.kind) for unit in each.units] for each in causal]),
        unit_counts=torch.tensor([len(example.units) for example in causal]),
        pairs=_padded([example.pairs for example in causal]),
        pair_classes=_padded([example.pair_classes for example in causal], NO_LABEL),
    )


def _padded(rows: Sequence[Sequence[Any]], filler: int = 0) -> torch.Tensor:
    if not rows:
        return torch.empty(0)
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=filler)
