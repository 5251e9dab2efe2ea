"""A trained torch CDNet to a model folder: int8 ONNX graphs and an int8 word table."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import onnxscript.optimizer
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import save
from tokenizers import Tokenizer
from torch import Tensor, nn

from causeline.models.cdnet.network import CDNet
from causeline.models.folder import ModelFolder
from causeline.models.words import WINDOW_PIECES


def export(model: CDNet, tokenizer: Tokenizer, folder: ModelFolder) -> None:
    for file in folder.files:
        file.parent.mkdir(parents=True, exist_ok=True)
    model.cpu().eval()
    tokenizer.save(str(folder.tokenizer), pretty=False)
    table = model.word_table.get_parameter("weight").detach()
    scales = table.abs().amax(dim=1, keepdim=True).div(127).clamp(min=1e-4).half()
    folder.word_table.write_bytes(
        save(
            {"vectors": (table / scales).round().clamp(-127, 127).to(torch.int8), "scales": scales}
        )
    )

    # No window reaches the later positions, and this table is too sensitive to quantise.
    positions = model.segmenter.encoder.get_submodule("embeddings.position_embeddings")
    positions.weight = nn.Parameter(positions.get_parameter("weight")[: WINDOW_PIECES + 2].clone())
    vectors = table[None, :9].clone()
    _export_graph(
        model.segmenter,
        folder.segmenter,
        piece_vectors=vectors,
        word_starts=torch.tensor([[1, 2, 4]]),
    )
    _export_graph(
        model.relations,
        folder.relations,
        words=vectors,
        units=torch.tensor([[[0, 2, 0], [2, 3, 1], [3, 5, 0], [5, 9, 0]]]),
        pairs=torch.tensor([[[0, 2], [0, 3], [2, 3]]]),
    )


def _export_graph(module: nn.Module, target: Path, **example: Tensor) -> None:
    """Every input has one row, of any length."""
    with _quietly():
        torch.onnx.export(
            module,
            kwargs=example,
            f=target,
            input_names=list(example),
            dynamic_shapes={name: {1: torch.export.Dim.DYNAMIC} for name in example},
            external_data=False,
            verbose=False,
        )
    graph = onnx.load(target)
    # The LSTM's weights are quantised only once their reordering is folded into constants.
    graph = onnxscript.optimizer.optimize(graph, input_size_limit=2**22, output_size_limit=2**22)
    del graph.graph.value_info[:]
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with the training machine's paths
    # Seven bits of range: with eight, x86 processors that lack VNNI can saturate.
    with _quietly():
        quantize_dynamic(
            graph,
            target,
            op_types_to_quantize=["MatMul", "LSTM"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser warn about their own internals."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
