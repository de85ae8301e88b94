"""The networks of sentence-embedding models: BERT in the C++ core, and any other through ONNX.

A network takes the token numbers of several texts, and returns each text's (tokens, size) states.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeAlias

import numpy as np

from pysom import _core
from pysom.common.extras import import_extra
from pysom.common.types import Array
from pysom.trees.words.model_files import ModelFiles

Network: TypeAlias = Callable[[Sequence[Sequence[int]]], list[Array]]

_LAYER_PARTS = (
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)


def load_bert(files: ModelFiles, quantized: bool) -> Network:
    """See cpp/trees/words/linear.hpp for ``quantized``."""
    config = files.read("config.json")
    stored = import_extra("vectors", "safetensors.numpy").load_file(files.folder / files.weights)
    weights = {_usual_name(name): values for name, values in stored.items()}

    def pair(*names: str) -> tuple[Array, Array]:
        weight, bias = (
            [weights[f"{name}.{kind}"] for name in names] for kind in ("weight", "bias")
        )
        return np.concatenate(weight), np.concatenate(bias)

    layers = [
        [
            pair(*(f"{layer}.attention.self.{role}" for role in ("query", "key", "value"))),
            *(pair(f"{layer}.{part}") for part in _LAYER_PARTS),
        ]
        for layer in map("encoder.layer.{}".format, range(config["num_hidden_layers"]))
    ]
    n_heads, epsilon = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)
    bert = _core.Bert(pair("embeddings.LayerNorm"), layers, n_heads, epsilon, quantized)
    words, positions, kinds = (
        weights[f"embeddings.{name}_embeddings.weight"].astype(np.float32, copy=False)
        for name in ("word", "position", "token_type")
    )

    def run(texts: Sequence[Sequence[int]]) -> list[Array]:
        states = np.concatenate([words[tokens] + positions[: len(tokens)] for tokens in texts])
        states += kinds[0]
        offsets = np.cumsum([0, *map(len, texts)])
        bert.run(states, offsets)
        return np.split(states, offsets[1:-1])

    return run


def load_onnx(files: ModelFiles) -> Network:
    runtime = import_extra("vectors", "onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side, and so alike on any thread count
    path = str(files.folder / files.weights)
    session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]
    output = session.get_outputs()[0].name

    def run(texts: Sequence[Sequence[int]]) -> list[Array]:
        results: list[Array] = []
        for _, group in groupby(texts, len):  # of one length, so that none is padded
            tokens = np.array(list(group), np.int64)
            inputs = {
                "input_ids": tokens,
                "attention_mask": np.ones_like(tokens),
                "token_type_ids": np.zeros_like(tokens),
            }
            (states,) = session.run([output], {name: inputs[name] for name in wanted})
            # Some files do the pooling themselves.
            results.extend(states if states.ndim == 3 else states[:, None])
        return results

    return run


def _usual_name(name: str) -> str:
    """The first BERT models name their weights a little differently."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
