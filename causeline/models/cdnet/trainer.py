"""Training CDNet by a recipe."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save

from causeline.errors import InputError
from causeline.models.cdnet.examples import Example, batch_of, example_of
from causeline.models.cdnet.export import export
from causeline.models.cdnet.extractor import Extractor, Indices
from causeline.models.cdnet.network import Batch, CDNet
from causeline.models.cdnet.recipes import Recipe
from causeline.models.cdnet.tags import Scores
from causeline.models.encoders import decayed_rate, load_encoder, load_tokenizer
from causeline.models.folder import ModelFolder
from causeline.models.training import Epoch, batches_by_length, fit
from causeline.models.words import WordSplitter
from causeline.records import CausalSentence


@dataclass(frozen=True)
class TorchBackend:
    """Scores a model while it trains. Stored results come from the exported one."""

    model: CDNet

    @torch.inference_mode()
    def segment(self, pieces: Indices, word_starts: Indices) -> tuple[Scores, Scores]:
        vectors = self.model.word_table(self._tensor(pieces))
        words, tags = self.model.segmenter(vectors, self._tensor(word_starts))
        return words.numpy(force=True), tags.numpy(force=True)

    @torch.inference_mode()
    def relate(self, words: Scores, units: Indices, pairs: Indices) -> Scores:
        inputs = self._tensor(words), self._tensor(units), self._tensor(pairs)
        classes: torch.Tensor = self.model.relations(*inputs)
        return classes.numpy(force=True)

    def _tensor(self, array: Indices | Scores) -> torch.Tensor:
        return torch.as_tensor(array, device=next(self.model.parameters()).device)


class Trainer:
    def __init__(self, recipe: Recipe, labels: Sequence[CausalSentence]) -> None:
        self.recipe = recipe
        torch.manual_seed(recipe.schedule.seed)
        tokenizer, self._mask_piece = load_tokenizer(recipe.encoder)
        encoder = load_encoder(
            recipe.encoder,
            add_pooling_layer=False,
            # A few channels reach ten times the others, which would take most of int8's range.
            hidden_act="gelu_10",
            hidden_dropout_prob=recipe.encoder_dropout,
            attention_probs_dropout_prob=0.0,
        )
        self.model = CDNet(encoder, recipe.lstm_size, recipe.head_dropout, recipe.alpha)
        self.extractor = Extractor(WordSplitter(tokenizer), TorchBackend(self.model))
        self.encoder_hash = hashlib.sha256(save(encoder.state_dict())).hexdigest()
        self._layer_count: int = encoder.config.num_hidden_layers
        examples = (
            example_of(self.extractor.split(each.sentence.text), each.structure) for each in labels
        )
        longest = encoder.config.max_position_embeddings
        self.examples = [each for each in examples if each and len(each.words.pieces) <= longest]
        if not self.examples:
            raise InputError("The training set has no usable sentence. Check its file.")

    def train(self, checkpoint: Path, after_epoch: Callable[[Epoch], None]) -> None:
        fit(self.model, self._rate, self._batches, self.recipe.schedule, checkpoint, after_epoch)

    def export(self, folder: ModelFolder) -> None:
        export(self.model, self.extractor.split.tokenizer, folder)

    def _rate(self, parameter: str) -> float:
        rates = self.recipe.encoder_rate, self.recipe.layer_decay, self.recipe.head_rate
        return decayed_rate(parameter, self._layer_count, *rates)

    def _batches(self, chance: random.Random) -> list[Batch]:
        def length(example: Example) -> int:
            return len(example.words.pieces)

        groups = batches_by_length(self.examples, length, self.recipe.schedule.batch_size, chance)
        return [self._masked(batch_of(group)) for group in groups]

    def _masked(self, batch: Batch) -> Batch:
        hidden = torch.rand(batch.pieces.shape) < self.recipe.masked_share
        return batch._replace(pieces=batch.pieces.masked_fill(hidden, self._mask_piece))
