"""The files of a trained model. The shipped weights are one such folder."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from causeline.errors import UsageError

SHIPPED = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    # A hash of the weights themselves, so that a changed model never meets a stale result.
    id: str = ""

    @classmethod
    def open(cls, path: Path | None) -> "ModelFolder":
        folder = cls(path or SHIPPED)
        if missing := [file for file in folder.files if not file.is_file()]:
            raise UsageError(
                f"The model lacks {missing[0]}. Set CAUSELINE_MODEL to a folder that "
                "`causeline train` wrote, or unset it to use the shipped model."
            )
        return cls(
            folder.path, _identify(tuple((file, file.stat().st_mtime_ns) for file in folder.files))
        )

    @staticmethod
    def is_id(text: str) -> bool:
        return re.fullmatch(r"cdnet-[0-9a-f]{12}", text) is not None

    @property
    def tokenizer(self) -> Path:
        return self.path / "words" / "tokenizer.json"

    @property
    def word_table(self) -> Path:
        return self.path / "words" / "table.safetensors"

    @property
    def segmenter(self) -> Path:
        return self.path / "cdnet" / "segmenter.onnx"

    @property
    def relations(self) -> Path:
        return self.path / "cdnet" / "relations.onnx"

    @property
    def record(self) -> Path:
        """How the model was made."""
        return self.path / "cdnet" / "training.json"

    @property
    def files(self) -> list[Path]:
        return [self.tokenizer, self.word_table, self.segmenter, self.relations]


@lru_cache(maxsize=4)
def _identify(files: tuple[tuple[Path, int], ...]) -> str:
    """Each file comes with its time of change, so that an edit is hashed anew."""
    digest = hashlib.sha256()
    for file, _ in files:
        digest.update(file.read_bytes())
    return f"cdnet-{digest.hexdigest()[:12]}"
