"""A sentence-embedding model, applied to each word alone."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pysom.common.errors import DataError
from pysom.common.extras import import_extra
from pysom.common.threads import ordered_map, serial_blas
from pysom.common.types import Array
from pysom.trees.words.bert import Bert, is_plain_bert

WEIGHT_FILES = ("onnx/model.onnx", "model.onnx", "model.safetensors")  # the quickest first
_POOLING_FILE = "1_Pooling/config.json"
_SETTING_FILES = ("tokenizer.json", "config.json", "modules.json", _POOLING_FILE)
_MAX_TOKENS = 32  # no word is longer; this bounds the cost of a URL or a hash
_TOKENS_AT_ONCE = 512  # enough for fast matrix products, and still within the processor's cache
_POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda states: states.mean(axis=1),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}


def find_weights(folder: Path, names: Sequence[str]) -> str | None:
    return next((name for name in names if (folder / name).is_file()), None)


def fetch_model(name: str, revision: str | None, weight_files: Sequence[str]) -> Path:
    """The folder of a model of the Hugging Face hub. One that is on this machine is not fetched."""
    hub = import_extra("vectors", "huggingface_hub")
    import_extra("vectors", "tokenizers")  # before a long download, not after it
    cached = hub.try_to_load_from_cache(name, "tokenizer.json", revision=revision)
    if isinstance(cached, str):
        folder = Path(cached).parent
        # Another program may have fetched the weights without the settings of the pooling.
        has_settings = all((folder / file).is_file() for file in _SETTING_FILES)
        if has_settings and find_weights(folder, weight_files):
            return folder
    for weights in weight_files:
        wanted = [*_SETTING_FILES, weights, f"{weights}_data"]
        try:
            folder = Path(hub.snapshot_download(name, revision=revision, allow_patterns=wanted))
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            cause = f"there is no such file or folder, and the model hub says: {reason}"
            raise DataError(name, None, cause) from error
        if find_weights(folder, [weights]):
            return folder
    raise DataError(name, None, f"this model has none of {', '.join(weight_files)}")


class Encoder:
    """Keeps the vector of every word that it has seen."""

    def __init__(self, folder: Path, weights: str) -> None:
        if not (folder / "tokenizer.json").is_file():
            raise DataError(folder, None, "a sentence-embedding model needs its tokenizer.json")
        tokenizers = import_extra("vectors", "tokenizers")
        self.checksum = _checksum(folder, [weights, f"{weights}_data", *_SETTING_FILES])
        self._known: dict[str, Array] = {}
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._pool = _pooling(folder)
            is_onnx = weights.endswith(".onnx")
            self._network = _onnx(folder / weights) if is_onnx else _bert(folder / weights)
            self.size: int = self._run([self._tokenizer.encode("a").ids]).shape[1]
        except (DataError, ImportError):
            raise
        except Exception as error:  # these libraries raise plain Exception
            raise DataError(folder, None, f"this model cannot be run: {error}") from error

    def embed(self, words: Sequence[str], threads: int) -> Array:
        # Words of equal length share a batch, so no work goes into padding.
        by_length: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        for word in sorted(set(words) - self._known.keys()):
            tokens = self._tokenizer.encode(word).ids
            if self._tokenizer.decode(tokens, skip_special_tokens=True).strip():
                by_length[len(tokens)].append((word, tokens))
            else:  # words in a script that the model lacks would otherwise all be alike
                self._known[word] = np.zeros(self.size, np.float32)
        batches = [
            dict(group[at : at + _TOKENS_AT_ONCE // length])
            for length, group in by_length.items()
            for at in range(0, len(group), _TOKENS_AT_ONCE // length)
        ]
        with serial_blas():
            results = ordered_map(self._run, (list(each.values()) for each in batches), threads)
            for batch, vectors in zip(batches, results, strict=True):
                self._known.update(zip(batch, vectors, strict=True))
        return np.array([self._known[word] for word in words], np.float32).reshape(-1, self.size)

    def _run(self, tokens: list[list[int]]) -> Array:
        states = self._network(np.array(tokens, np.int64))
        return self._pool(states) if states.ndim == 3 else states


def _checksum(folder: Path, names: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        if (folder / name).is_file():
            with open(folder / name, "rb") as stream:
                while block := stream.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling(folder: Path) -> Callable[[Array], Array]:
    """How the model makes one vector of its tokens' vectors; the mean, unless it says."""
    for module in _settings(folder / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind not in ("Transformer", "Pooling", "Normalize"):
            raise DataError(folder, None, f"this model has a {kind} layer, which pysom cannot run")
    settings = _settings(folder / _POOLING_FILE)
    flags = [key for key, is_set in settings.items() if is_set and key.startswith("pooling_mode_")]
    mode = flags[0].split("_")[2] if flags else settings.get("pooling_mode", "mean")
    if len(flags) > 1 or mode not in _POOLINGS:
        raise DataError(folder, None, f"its pooling is not one of {', '.join(_POOLINGS)}")
    return _POOLINGS[mode]


def _onnx(path: Path) -> Callable[[Array], Array]:
    runtime = import_extra("vectors", "onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side, and so alike on any thread count
    session = runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]
    output = session.get_outputs()[0].name

    def run(tokens: Array) -> Array:
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states: Array = session.run([output], {name: inputs[name] for name in wanted})[0]
        return states

    return run


def _bert(path: Path) -> Callable[[Array], Array]:
    config = _settings(path.with_name("config.json"))
    if not is_plain_bert(config):
        cause = f"only BERT models run without an ONNX file; export this one as {WEIGHT_FILES[0]}"
        raise DataError(path.parent, None, cause)
    return Bert(config, import_extra("vectors", "safetensors.numpy").load_file(path))
