"""CDNet in int8 on ONNX Runtime. Nothing here imports torch."""

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from causeline.errors import UsageError
from causeline.models.cdnet.extractor import Extractor, Indices
from causeline.models.cdnet.tags import Scores
from causeline.models.folder import ModelFolder
from causeline.models.words import WordSplitter

BACKEND = "onnxruntime int8 cpu"


class OnnxBackend:
    """One sentence to a call: int8 takes one scale for each call, so a batch would couple them."""

    def __init__(self, folder: ModelFolder) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers run one sentence on each thread, which is faster
        self._segmenter, self._relations = (
            onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            for graph in (folder.segmenter, folder.relations)
        )
        table = load_file(folder.word_table)
        self._vectors, self._scales = table["vectors"], table["scales"].astype(np.float32)

    def segment(self, pieces: Indices, word_starts: Indices) -> tuple[Scores, Scores]:
        vectors = self._vectors[pieces] * self._scales[pieces]
        words, tags = self._segmenter.run(
            None, {"piece_vectors": vectors, "word_starts": word_starts}
        )
        return words, tags

    def relate(self, words: Scores, units: Indices, pairs: Indices) -> Scores:
        (classes,) = self._relations.run(None, {"words": words, "units": units, "pairs": pairs})
        return np.asarray(classes)


def load_extractor(folder: ModelFolder) -> Extractor:
    try:
        tokenizer, backend = Tokenizer.from_file(str(folder.tokenizer)), OnnxBackend(folder)
    except Exception as error:  # the three loaders share no narrower type
        raise UsageError(
            f"The model in {folder.path} is damaged ({error}). Install or train it again."
        ) from error
    return Extractor(WordSplitter(tokenizer), backend)
