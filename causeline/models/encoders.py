"""Pretrained encoders, from the hub or from a folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, logging
from transformers.utils.hub import cached_file

from causeline.errors import UsageError

logging.set_verbosity_error()  # it reports each pretraining head that we leave out
logging.disable_progress_bar()
# Or it would ask a service on the web to convert a model that has no safetensors.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")


def load_encoder(name: str, revision: str = "main", **config: Any) -> PreTrainedModel:
    with _explained(name):
        encoder: PreTrainedModel = AutoModel.from_pretrained(
            name,
            revision=revision,
            dtype="float32",
            use_safetensors=True,
            attn_implementation="eager",  # the fused kernel's backward pass is slow on a CPU
            **config,
        )
    if hasattr(encoder, "pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def load_tokenizer(name: str, revision: str = "main") -> tuple[Tokenizer, int]:
    """With the id of its mask piece."""
    with _explained(name):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    return tokenizer.backend_tokenizer, tokenizer.mask_token_id or 0


def revision_of(name: str) -> str:
    """Its commit on the hub, or a hash of its folder: a changed encoder is another encoder."""
    with _explained(name):
        folder = Path(str(cached_file(name, "config.json"))).parent
    if not Path(name).is_dir():
        return folder.name
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, folder.iterdir())):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def layers_above(parameter: str, layer_count: int) -> int:
    """How far below the top of its encoder a parameter lies."""
    if layer := re.search(r"\.layers?\.(\d+)\.", parameter):
        return layer_count - int(layer[1]) - 1
    return layer_count if "embeddings" in parameter else 0


def decayed_rate(
    parameter: str, layer_count: int, encoder_rate: float, layer_decay: float, head_rate: float
) -> float:
    """Lower layers learn more slowly, and whatever is outside an encoder at its own rate."""
    if "encoder." not in parameter:
        return head_rate
    return encoder_rate * layer_decay ** layers_above(parameter, layer_count)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The encoder {name} could not be loaded. Name a folder or a model on huggingface.co "
            "with safetensors weights. Its first use needs to reach the hub."
        ) from error
