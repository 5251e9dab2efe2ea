"""Training SemSIn by a recipe, and scoring pairs with it."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from causeline.models.cdnet.runtime import load_extractor
from causeline.models.encoders import decayed_rate, layers_above, load_encoder, load_tokenizer
from causeline.models.folder import ModelFolder
from causeline.models.semsin.examples import Batch, Example, batch_of, examples_of
from causeline.models.semsin.network import SemSIn
from causeline.models.semsin.recipes import Recipe
from causeline.models.training import Epoch, batches_by_length, fit, mixed_precision, moved
from causeline.models.words import WordSplitter
from causeline.records import ParsedSentence, Structure

# Attention grows with the square of a row, so a sentence with more pairs takes several rows.
_PACKED_PAIRS = 128
_INLINE_MARKERS = 4
_SCORING_BATCH = 16


class PairScore(NamedTuple):
    sentence: str
    first: int
    second: int
    score: float
    forward_score: float | None  # that the first event is the cause


class Trainer:
    def __init__(self, recipe: Recipe, seed: int, revision: str = "main") -> None:
        self.recipe, self._schedule = recipe, recipe.schedule(seed)
        tokenizer, self._mask_piece = load_tokenizer(recipe.encoder, revision)
        self._split = WordSplitter(tokenizer)
        self._cdnet = load_extractor(ModelFolder.open(None)) if recipe.stated_causes else None
        torch.manual_seed(seed)
        encoder = load_encoder(recipe.encoder, revision)
        self._config = encoder.config
        self.model = SemSIn(recipe, encoder)
        if recipe.frozen_layers:
            self._freeze()

    def examples(self, sentences: Iterable[ParsedSentence]) -> list[Example]:
        in_a_row = 1 if self.recipe.markers == "inline" else _PACKED_PAIRS
        # RoBERTa keeps two of its positions for itself.
        room = getattr(self._config, "max_position_embeddings", 512) - 2 - _INLINE_MARKERS
        rows: list[Example] = []
        for each in sentences:
            stated = self._cdnet(each.sentence.text) if self._cdnet else Structure()
            rows += examples_of(each, stated, self._split, in_a_row, room)
        return rows

    def train(
        self, examples: Sequence[Example], checkpoint: Path, after_epoch: Callable[[Epoch], None]
    ) -> None:
        def batches(chance: random.Random) -> list[Batch]:
            sample = self.sampled(examples, chance) or examples
            groups = batches_by_length(sample, self._length, self.recipe.batch_size, chance)
            return [self._masked(batch_of(group)) for group in groups]

        fit(self.model, self._rate, batches, self._schedule, checkpoint, after_epoch)

    def sampled(self, examples: Iterable[Example], chance: random.Random) -> list[Example]:
        """An epoch repeats the rows that hold a causal pair, and drops some of the others."""
        sample = []
        for example in examples:
            if example.batch.causal.any():
                sample += [example] * self.recipe.positive_repeats
            elif chance.random() >= self.recipe.negatives_dropped:
                sample.append(example)
        return sample

    def score(self, examples: Iterable[Example]) -> Iterator[PairScore]:
        device, ordered = next(self.model.parameters()).device, sorted(examples, key=self._length)
        groups = [
            ordered[at : at + _SCORING_BATCH] for at in range(0, len(ordered), _SCORING_BATCH)
        ]
        self.model.eval()
        with torch.no_grad(), mixed_precision(device):
            logits = [self.model.logits(moved(batch_of(group), device)) for group in groups]
        keys = (key for example in ordered for key in example.keys)
        for key, (causal, forward) in zip(keys, torch.cat(logits).sigmoid().tolist(), strict=True):
            yield PairScore(*key, causal, forward if self.recipe.direction else None)

    def _masked(self, batch: Batch) -> Batch:
        text = batch.text
        rows = text.pair_rows.repeat_interleave(2).unsqueeze(-1)
        events = torch.cat([rows, text.pair_spans.flatten(0, 1)], dim=-1).unique(dim=0)
        pieces = text.pieces.clone()
        for row, start, end in events[torch.rand(len(events)) < self.recipe.masked_events].tolist():
            pieces[row, start:end] = self._mask_piece
        return batch._replace(text=text._replace(pieces=pieces))

    def _freeze(self) -> None:
        """The markers too, so that the backward pass can stop above the frozen layers."""
        count = self._config.num_hidden_layers
        trained = count - int(count * self.recipe.frozen_layers)
        self.model.context.markers.requires_grad_(False)
        for name, weights in self.model.named_parameters():
            if "encoder." in name and layers_above(name, count) >= trained:
                weights.requires_grad_(False)

    def _length(self, example: Example) -> int:
        return example.length + 2 * len(example.keys)

    def _rate(self, parameter: str) -> float:
        rates = self.recipe.encoder_rate, self.recipe.layer_decay, self.recipe.head_rate
        return decayed_rate(parameter, self._config.num_hidden_layers, *rates)
