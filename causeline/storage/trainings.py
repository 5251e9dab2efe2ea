"""One fold and seed of a benchmark: its key, and its predictions after each epoch."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas

from causeline.keys import key_of
from causeline.models.folder import ModelFolder
from causeline.models.semsin.recipes import Recipe
from causeline.sources.corpora.splits import fold_of
from causeline.storage.corpora import CorpusCache
from causeline.storage.tables import Table
from causeline.versions import DECODER_VERSION, SEMSIN_VERSION

_PRODUCER = f"semsin{SEMSIN_VERSION}"


@dataclass(frozen=True)
class Training:
    recipe: Recipe
    corpus: CorpusCache
    encoder_revision: str
    fold: int
    seed: int

    @property
    def key(self) -> str:
        data = self.corpus.key, self.corpus.producers, self.fold
        settings = self.recipe.settings() | {"threshold": None}  # it only reads the scores
        if self.recipe.stated_causes:
            settings["stated_causes"] = ModelFolder.open(None).id, DECODER_VERSION
        return key_of(_PRODUCER, settings, self.encoder_revision, data, self.seed)

    @property
    def name(self) -> str:
        return f"fold {self.fold}" + f", seed {self.seed}" * (len(self.recipe.seeds) > 1)

    @property
    def checkpoint(self) -> Path:
        return self.corpus.home.checkpoint(self.key)

    def examples(self) -> pandas.DataFrame:
        split = self.corpus.read_split(self.recipe.split, self.recipe.split_seed)
        return fold_of(self.corpus.examples(), split, self.fold, self.recipe.max_sentences)

    def is_finished(self) -> bool:
        return self._table.find(_PRODUCER, self.key) is not None

    def write_epoch(self, number: int, predictions: pandas.DataFrame) -> None:
        """Beside the checkpoint: until the last one is there, they are no result."""
        keyed = predictions.assign(training=self.key, fold=self.fold, seed=self.seed, epoch=number)
        self._table.write_file(self._epoch_file(number), keyed.to_dict("records"))

    def read_epoch(self, number: int) -> pandas.DataFrame | None:
        """None until the epoch is over, and again once the training is finished."""
        try:
            return pandas.read_parquet(self._epoch_file(number))
        except FileNotFoundError:
            return None

    def finish(self) -> None:
        files = map(self._epoch_file, range(1, self.recipe.epochs + 1))
        self._table.point_at(_PRODUCER)
        self._table.write(_PRODUCER, self.key, self._table.read(files).to_pylist())

    def remove_checkpoint(self) -> None:
        shutil.rmtree(self.checkpoint.parent, ignore_errors=True)

    def predictions(self) -> pandas.DataFrame:
        frame: pandas.DataFrame = self._table.read_key(_PRODUCER, self.key).to_pandas()
        return frame

    @property
    def _table(self) -> Table:
        return Table(self.corpus.home.tables, "predictions")

    def _epoch_file(self, number: int) -> Path:
        return self.checkpoint.with_name(f"epoch-{number}.parquet")
