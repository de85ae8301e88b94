"""BERT's encoder on one text, in float64, as Devlin et al. 2019 describe it."""

import numpy as np
from scipy.special import erf, softmax


def bert_states(config, weights, tokens):
    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][tokens].astype(float)
    x += weights["embeddings.position_embeddings.weight"][: len(tokens)]
    x = normalised(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        roles = (linear(x, f"{layer}.attention.self.{role}") for role in ("query", "key", "value"))
        heads = zip(
            *(np.hsplit(each, config["num_attention_heads"]) for each in roles), strict=True
        )
        mixed = np.hstack([softmax(q @ k.T / q.shape[1] ** 0.5, axis=1) @ v for q, k, v in heads])
        name = f"{layer}.attention.output"
        x = normalised(x + linear(mixed, f"{name}.dense"), name)
        wide = linear(x, f"{layer}.intermediate.dense")
        wide *= (1 + erf(wide / 2**0.5)) / 2
        x = normalised(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x
