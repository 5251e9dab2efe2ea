"""Labelled corpora: a folder with `train.jsonl` and `dev.jsonl` in the record format."""

from pathlib import Path
from typing import NamedTuple

from causeline.errors import UsageError
from causeline.records import CausalSentence
from causeline.sources.files import hash_file
from causeline.sources.jsonl import read_labelled


class Corpus(NamedTuple):
    train_file: Path
    dev_file: Path

    @classmethod
    def find(cls, corpora: Path | None, name: str) -> "Corpus":
        corpus = corpora and cls(corpora / name / "train.jsonl", corpora / name / "dev.jsonl")
        if not corpus or not all(file.is_file() for file in corpus):
            raise UsageError(
                f"The corpus {name} was not found. Set CAUSELINE_CORPORA to a folder that holds "
                f"{name}/train.jsonl and {name}/dev.jsonl."
            )
        return corpus

    def hashes(self) -> dict[str, str | None]:
        return {file.name: hash_file(file) for file in self}

    def dev(self) -> list[CausalSentence]:
        return read_labelled(self.dev_file)

    def train(self) -> list[CausalSentence]:
        """Less any sentence that is also in the dev set: companies share boilerplate."""
        held_out = {each.sentence.text for each in self.dev()}
        return [
            each for each in read_labelled(self.train_file) if each.sentence.text not in held_out
        ]
