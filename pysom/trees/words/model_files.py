"""The files of a sentence-embedding model: what they ask for, and getting them from the hub."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pysom.common.errors import DataError
from pysom.common.extras import import_extra
from pysom.common.types import Array

BERT_FILE = "model.safetensors"
ONNX_FILES = ("onnx/model.onnx", "model.onnx")
POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}
_SETTING_FILES = (
    *("tokenizer.json", "config.json", "modules.json", "tokenizer_config.json"),
    *("sentence_bert_config.json", "config_sentence_transformers.json"),
)


@dataclass(frozen=True)
class ModelFiles:
    """Only the files named here are read, so their checksum stands for the model's vectors."""

    folder: Path
    weights: str
    settings: tuple[str, ...]

    def read(self, name: str) -> Any:
        return _read(self.folder, name) if name in self.settings else {}

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for name in [self.weights, f"{self.weights}_data", *self.settings]:
            if (self.folder / name).is_file():
                with open(self.folder / name, "rb") as stream:
                    while block := stream.read(1 << 20):
                        digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True)
class Usage:
    """How a model's own library, sentence-transformers, would use it."""

    pooling: str  # how the states of a text's tokens become one vector
    most_tokens: int | None
    lowers_case: bool
    prompt: str  # goes before each text
    size: int | None  # at which vectors are cut


def read_usage(files: ModelFiles) -> Usage:
    """What pysom cannot do alike is refused."""
    modules = files.read("modules.json")
    for module in modules:
        kind = module["type"].rpartition(".")[2]
        if kind not in ("Transformer", "Pooling", "Normalize"):
            raise cannot_run(files.folder, f"it has a {kind} layer")
        if kind == "Transformer" and module.get("path"):
            raise cannot_run(files.folder, "its network lies in a sub-folder")
    pooling = files.read(_pooling_file(modules))
    flags = [key for key, is_set in pooling.items() if is_set and key.startswith("pooling_mode_")]
    mode = flags[0].split("_")[2] if flags else pooling.get("pooling_mode", "mean")
    if len(flags) > 1 or mode not in POOLINGS:
        raise cannot_run(files.folder, f"its pooling is not one of {', '.join(POOLINGS)}")
    whole = files.read("config_sentence_transformers.json")
    prompt = whole.get("prompts", {}).get(whole.get("default_prompt_name")) or ""
    if prompt and not pooling.get("include_prompt", True):
        raise cannot_run(files.folder, "its pooling leaves out the prompt")
    own, tokenizer = files.read("sentence_bert_config.json"), files.read("tokenizer_config.json")
    limits = [
        own.get("max_seq_length") or tokenizer.get("model_max_length"),
        files.read("config.json").get("max_position_embeddings"),
    ]
    most_tokens = min(map(int, filter(None, limits)), default=None)
    lowers_case = bool(own.get("do_lower_case"))
    return Usage(mode, most_tokens, lowers_case, prompt, whole.get("truncate_dim"))


def cannot_run(folder: Path, reason: str) -> DataError:
    return DataError(
        folder,
        None,
        f"pysom cannot run this model, since {reason}. In Python, load it with its own library "
        "and pass that object, as in vectors=SentenceTransformer(name)",
    )


def find_model(folder: Path) -> ModelFiles:
    settings = _setting_files(folder)
    if not (folder / "tokenizer.json").is_file():
        raise DataError(folder, None, "a sentence-embedding model needs its tokenizer.json")
    for weights in _weight_files(folder):
        if (folder / weights).is_file():
            return ModelFiles(folder, weights, settings)
    if (folder / BERT_FILE).is_file():
        raise cannot_run(folder, "it is no plain BERT and has no ONNX file")
    raise DataError(folder, None, f"a model's folder has {BERT_FILE} or {ONNX_FILES[0]}")


@lru_cache
def fetch_model(name: str, revision: str | None, files: tuple[str, ...] | None = None) -> Path:
    """The folder of a model of the Hugging Face hub. One that is on this machine is not fetched.

    ``files`` names its weights and then its settings, if it is known which to take.
    """
    hub = import_extra("vectors", "huggingface_hub")
    import_extra("vectors", "tokenizers")  # before a long download, not after it

    def download(patterns: Sequence[str]) -> Path:
        try:
            return Path(hub.snapshot_download(name, revision=revision, allow_patterns=[*patterns]))
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            cause = f"there is no such file or folder, and the model hub says: {reason}"
            raise DataError(name, None, cause) from error

    cached = hub.try_to_load_from_cache(name, "tokenizer.json", revision=revision)
    if isinstance(cached, str):
        folder = Path(cached).parent
        # Another program may have fetched the weights without all the settings.
        wanted = files or [_weight_files(folder)[0], *_setting_files(folder)]
        if all((folder / file).is_file() for file in wanted):
            return folder
    if files:
        return download([*files, f"{files[0]}_data"])
    folder = download([*_SETTING_FILES, "*/config.json"])
    read_usage(ModelFiles(folder, "", _setting_files(folder)))  # refuses before the long download
    for weights in _weight_files(folder):
        if (download([weights, f"{weights}_data"]) / weights).is_file():
            return folder
    raise cannot_run(Path(name), f"it has none of {', '.join(_weight_files(folder))}")


def _read(folder: Path, name: str) -> Any:
    try:
        return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}
    except ValueError as error:
        raise DataError(folder / name, None, f"it is not JSON: {error}") from None


def _pooling_file(modules: Any) -> str:
    paths = (module["path"] for module in modules if module["type"].endswith(".Pooling"))
    return f"{next(paths, '1_Pooling')}/config.json"


def _setting_files(folder: Path) -> tuple[str, ...]:
    return (*_SETTING_FILES, _pooling_file(_read(folder, "modules.json")))


def _weight_files(folder: Path) -> tuple[str, ...]:
    """Those that pysom can run, the quickest first."""
    config = _read(folder, "config.json")
    is_plain_bert = (
        config.get("model_type") == "bert"
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
    return (BERT_FILE, *ONNX_FILES) if is_plain_bert else ONNX_FILES
