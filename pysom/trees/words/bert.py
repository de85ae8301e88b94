"""BERT's encoder (Devlin et al. 2019), for models that come without an ONNX file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import erf

from pysom.common.types import Array


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class Bert:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.n_layers, self.n_heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.weights = {
            _usual_name(name): values.astype(np.float32, copy=False)
            for name, values in weights.items()
        }

    def __call__(self, tokens: Array) -> Array:
        """From (texts, length) token numbers, none of them padding, to (texts, length, size)."""
        states = (
            self.weights["embeddings.word_embeddings.weight"][tokens]
            + self.weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalised(states.reshape(tokens.size, -1), "embeddings")
        for number in range(self.n_layers):
            layer = f"encoder.layer.{number}"
            mixed = self._attend(states, tokens.shape, f"{layer}.attention.self")
            states = self._added(states, mixed, f"{layer}.attention.output")
            wide = self._linear(states, f"{layer}.intermediate.dense")
            wide *= 0.5 + 0.5 * erf(wide * 0.5**0.5)
            states = self._added(states, wide, f"{layer}.output")
        return states.reshape(*tokens.shape, -1)

    def _attend(self, states: Array, shape: tuple[int, ...], name: str) -> Array:
        queries, keys, values = (
            self._linear(states, f"{name}.{role}").reshape(*shape, self.n_heads, -1).swapaxes(1, 2)
            for role in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(2, 3) / queries.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Array = shares / shares.sum(axis=-1, keepdims=True) @ values
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: Array, name: str) -> Array:
        result: Array = states @ self.weights[f"{name}.weight"].T
        result += self.weights[f"{name}.bias"]
        return result

    def _added(self, states: Array, change: Array, name: str) -> Array:
        return self._normalised(states + self._linear(change, f"{name}.dense"), name)

    def _normalised(self, states: Array, name: str) -> Array:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=1, keepdims=True) + self.epsilon)
        states *= self.weights[f"{name}.LayerNorm.weight"]
        states += self.weights[f"{name}.LayerNorm.bias"]
        return states


def _usual_name(name: str) -> str:
    """The first BERT models name their weights a little differently."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
